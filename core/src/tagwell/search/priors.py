"""Priors that suit dialogue: which turns tend to hold facts, whatever is asked."""

from collections.abc import Iterator

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.search.clues import Floats
from tagwell.search.context import Strip


def prior_factors(ranking: Ranking, strip: Strip) -> Iterator[tuple[str, Floats]]:
    if ranking.opening:  # News comes first.
        yield "opening", _factors(ranking.opening, 1 / (1 + strip.places.astype(np.float32)))
    if ranking.asking:  # A question names a topic, and leaves the facts to its answer.
        yield "asking", _factors(-ranking.asking / 101, strip.asks)
    if ranking.replying:
        yield "replying", _factors(ranking.replying, strip.replies)


def prior_ceiling(ranking: Ranking) -> float:
    # A thread's first turn replies to nothing.
    return max(1 + ranking.opening, (1 + ranking.opening / 2) * (1 + ranking.replying))


def _factors(weight: float, fits: np.ndarray) -> Floats:
    return 1 + np.float32(weight) * fits.astype(np.float32, copy=False)
