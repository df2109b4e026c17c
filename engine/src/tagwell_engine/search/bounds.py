"""Upper bounds on the scores of records in threads, in one pass over the query's postings.

BM25's saturation is concave, so a record gains no more from a word than the sum of what each
neighbour's occurrences would give alone. A neighbour that passes on the share s of tf
occurrences gives sat(s × tf), where sat(x) = x / (x + k1). That is at most sat(s) × m, if m is the
largest ratio of the two over all shares. So the sum is a convolution, over the threads' layout, of
each posting's m with a kernel of sat(s).
"""

from functools import lru_cache

import numpy as np

from tagwell_engine.search.clauses import MIN_WEIGHT
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, Mask

# A tiny share would make m large for every repeated word, so it is counted as this.
MIN_SHARE = 0.1
# Keeps an upper bound above the score, whatever float32 rounds.
ROUNDING = 1.0001


def upper_bounds(scorer: Scorer, threads: Mask | None) -> Floats:
    """By position, a score that the record cannot pass before its boosts.

    If `threads` is given, the bounds hold only in those threads.
    """
    view, ranking, layout = scorer.view, scorer.ranking, scorer.view.threads.layout

    def add(sums: Floats, docs: Ints, values: Floats) -> None:
        if threads is not None:
            values = values * threads.take(view.columns.thread.take(docs))
        np.add.at(sums, layout.positions.take(docs), values)
        sums[0] = 0

    bounds = np.zeros(len(layout.docs), np.float32)
    if lists := [clause.postings for clause in scorer.shared]:
        k1 = ranking.k1 or MIN_WEIGHT
        kernel, low, high = _kernel(k1, ranking.before, ranking.after, ranking.question)
        docs = np.concatenate([each.docs for each in lists])
        tf = np.concatenate([each.tf for each in lists])
        tf /= scorer.length_norm(np.concatenate([each.lengths for each in lists]), ranking.thread_b)
        # The ratio is monotonic in the share, so it is largest at the lowest or the highest.
        multiples = np.maximum((1 + k1 / low) / (tf + k1 / low), (1 + k1 / high) / (tf + k1 / high))
        multiples *= tf
        multiples *= scorer.weights.repeat([len(each.docs) for each in lists])
        add(bounds, docs, multiples)
        bounds = np.convolve(bounds, kernel)[len(ranking.after) :][: len(bounds)]
    for clause in scorer.unshared:
        add(bounds, clause.postings.docs, scorer.own_scores(clause, ranking.thread_b) * ROUNDING)
    bounds[0] = 0
    return bounds


@lru_cache(maxsize=16)
def _kernel(
    k1: float, before: tuple[float, ...], after: tuple[float, ...], question: float
) -> tuple[Floats, float, float]:
    """The most that one occurrence gives to each record around it; the extreme shares."""
    # In thread order: the records before, whose `after` it is; itself; then those that follow.
    given = [*reversed(after), 1, sum(before[:1]) + question, *before[1:]]
    shares = np.array([share and max(share, MIN_SHARE) for share in given])
    kernel = (ROUNDING * shares / (shares + k1)).astype(np.float32)
    return kernel, float(shares[shares > 0].min()), float(shares.max())
