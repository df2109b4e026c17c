"""Priors that suit dialogue: which turns tend to hold facts, whatever is asked."""

import math
from collections.abc import Iterator

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.search.boosts import holding
from tagwell.search.clues import Floats
from tagwell.search.context import Strip
from tagwell.store.index.postings import MENTIONS_A_TIME
from tagwell.store.index.view import IndexView


def prior_factors(view: IndexView, ranking: Ranking, strip: Strip) -> Iterator[tuple[str, Floats]]:
    if ranking.opening:  # News comes first.
        yield "opening", _factors(ranking.opening, 1 / (1 + strip.places.astype(np.float32)))
    if ranking.asking:  # A question names a topic, and leaves the facts to its answer.
        yield "asking", _factors(-ranking.asking / 101, strip.asks)
    if ranking.replying:
        yield "replying", _factors(ranking.replying, strip.replies)
    if ranking.naming:
        yield "naming", _factors(ranking.naming, view.columns.names[strip.docs])
    if ranking.dating:
        yield "dating", _factors(ranking.dating, holding(view, (MENTIONS_A_TIME,))[strip.docs])


def prior_ceiling(ranking: Ranking) -> float:
    # A thread's first turn replies to nothing.
    place = max(1 + ranking.opening, (1 + ranking.opening / 2) * (1 + ranking.replying))
    return math.prod((place, 1 + ranking.naming, 1 + ranking.dating))


def _factors(weight: float, fits: np.ndarray) -> Floats:
    return 1 + np.float32(weight) * fits.astype(np.float32, copy=False)
