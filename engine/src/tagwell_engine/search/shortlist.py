"""The first of search's two stages: choosing, by BM25 alone, the records that get a full score."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagwell_engine.search.neighbours import lending
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.store.indexes.terms.columns import Columns
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Floats, Ints, Mask, distinct

# If the filters allow no more records than this, all are scored.
FEW_RECORDS = 1000
# Otherwise this many of the best by BM25, beyond those asked for, are scored with their neighbours.
EXTRA_SEEDS = 150
SMALLEST_SCORE = float(np.finfo(np.float32).smallest_normal)


def shortlist(scorer: Scorer, allowed: Mask, depth: int) -> Ints:
    """The `allowed` docs that are likely to include the best `depth`."""
    if not scorer.clauses:
        return NO_INTS
    count, view, k = np.count_nonzero(allowed), scorer.view, depth + EXTRA_SEEDS
    if count <= FEW_RECORDS:
        return np.flatnonzero(allowed)
    seeds = top_k(view.columns, scorer.own_scores, k)
    if not allowed.take(seeds).all():
        # Those that the filters leave out stay, because they lend words to those that pass.
        seeds = np.append(seeds, top_k(view.columns, scorer.own_scores * allowed, k))
    borrowers = view.threads.around(seeds, [-offset for offset in lending(scorer.ranking)])
    docs = distinct(np.append(seeds, borrowers[borrowers >= 0]))
    passing: Ints = docs[allowed.take(docs)]
    return passing


def best_namespaces(
    scorers: Sequence[Scorer], allowed: Sequence[Mask], depth: int
) -> Container[int]:
    """The places of the namespaces that get a shortlist: of very many, the best by BM25."""
    if len(scorers) <= (k := depth + EXTRA_SEEDS):
        return range(len(scorers))
    best = [
        (each.own_scores.max(initial=0, where=passing), passing.any())
        for each, passing in zip(scorers, allowed, strict=True)
    ]
    return set(sorted(range(len(scorers)), key=best.__getitem__, reverse=True)[:k])


def top_k(columns: Columns, scores: Floats, k: int) -> Ints:
    """The docs of the `k` highest positive scores, in no order."""
    docs = np.flatnonzero(scores >= max(_floor(scores, k), SMALLEST_SCORE))
    if len(docs) > k:
        docs = docs[scores.take(docs) >= np.partition(scores.take(docs), -k)[-k]]
    return docs if len(docs) <= k else docs[best_first(columns, docs, scores.take(docs))[:k]]


def best_first(columns: Columns, docs: Ints, scores: NDArray[Any]) -> Ints:
    """The indexes that rank `docs`. Of equal scores, the one written last comes first."""
    return columns.time_order(docs, scores)[::-1]


def _floor(scores: Floats, k: int) -> float:
    """A score that at least `k` reach: the k-th largest of the maxima of 8k buckets, or 0."""
    buckets = 8 * k
    if (rows := len(scores) // buckets) < 2:
        return 0
    maxima = scores[: rows * buckets].reshape(rows, buckets).max(axis=0)
    return float(np.partition(maxima, -k)[-k])
