"""Finding the best records exactly, while scoring only the threads that could hold one."""

import numpy as np

from tagwell_engine.search.bounds import upper_bounds
from tagwell_engine.search.neighbours import ThreadBatch
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.store.indexes.terms.columns import Columns
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Floats, Ints, Mask, distinct

# The first round only has to set a threshold. It takes the threads of so many records for each hit.
FIRST_ROUND = 4
# Near ties are commoner in a large namespace, so each doubling past this size takes one more.
SMALL = 8000
# Each later round takes those of this many times more.
GROWTH = 4
RECORDS_PER_BATCH = 16_000
# Below this share of records, finding the threads that a filter leaves costs less than it saves.
NARROW = 0.1
SMALLEST_SCORE = np.finfo(np.float32).smallest_normal


def top_k(scorer: Scorer, allowed: Mask, k: int) -> tuple[Ints, Floats]:
    """The `k` best of the `allowed` docs and their scores, best first."""
    view, top = scorer.view, _Collector(allowed, k)
    if view.threads.sizes[0] and scorer.clauses:
        docs = (scorer.matches & allowed & (view.columns.thread == 0)).nonzero()[0]
        top.offer(docs, scorer.score_alone(docs))
    if view.threads.count and scorer.clauses:
        per_hit = FIRST_ROUND + (view.records // SMALL).bit_length()
        _offer_threads(scorer, allowed, per_hit * k, top)
    order = best_first(view.columns, top.docs, top.scores)[:k]
    return top.docs[order], top.scores[order]


def best_first(columns: Columns, docs: Ints, scores: np.ndarray) -> Ints:
    """The indexes that rank `docs`. Of equal scores, the one written last comes first."""
    return columns.time_order(docs, scores)[::-1]


class _Collector:
    """The best `k` so far, and any that tie with the last."""

    def __init__(self, allowed: Mask, k: int) -> None:
        self._allowed = allowed
        self._k = k
        self.docs = NO_INTS
        self.scores: Floats = np.zeros(0, np.float32)
        self.threshold = SMALLEST_SCORE
        """A record that scores less cannot be among them."""

    def offer(self, docs: Ints, scores: Floats) -> None:
        scores = scores * self._allowed.take(docs)
        if len(self.docs):
            docs, scores = np.concatenate([self.docs, docs]), np.concatenate([self.scores, scores])
        self.threshold = max(self.threshold, _kth_largest(scores, self._k))
        kept = (scores >= self.threshold).nonzero()[0]
        self.docs, self.scores = docs.take(kept), scores.take(kept)


def _offer_threads(scorer: Scorer, allowed: Mask, count: int, top: _Collector) -> None:
    """Score threads in rounds, by their best bound, until no bound reaches the threshold."""
    view = scorer.view
    thread_of, doc_at, sizes = view.columns.thread, view.threads.layout.docs, view.threads.sizes
    narrow = np.count_nonzero(allowed) < NARROW * view.records
    waiting = np.full(len(sizes), not narrow)
    if narrow:
        waiting[thread_of[allowed]] = True
    waiting[0] = False

    def score(docs: Ints) -> None:
        threads = distinct(thread_of.take(docs))
        threads = threads[waiting.take(threads)]
        waiting[threads] = False
        ends, first = sizes.take(threads).cumsum(), 0
        while first < len(threads):
            stop = ends.searchsorted(ends[first] + RECORDS_PER_BATCH)
            batch = ThreadBatch(view, scorer.ranking, threads[first:stop])
            top.offer(batch.docs, scorer.score_threads(batch))
            first = stop

    bounds = upper_bounds(scorer, waiting if narrow else None)
    cutoff = max(_about_kth_largest(bounds, count), SMALLEST_SCORE)
    score(doc_at[(bounds >= cutoff).nonzero()[0]].astype(np.int64))
    if cutoff <= (floor := max(top.threshold / scorer.max_boost, SMALLEST_SCORE)):
        return
    positions = (bounds >= floor).nonzero()[0]
    positions = positions[waiting.take(thread_of.take(doc_at.take(positions)))]
    docs = doc_at.take(positions).astype(np.int64)
    boosted = scorer.boosted_bounds(docs, bounds.take(positions))
    while len(left := ((boosted >= top.threshold) & waiting[thread_of[docs]]).nonzero()[0]):
        docs, boosted, count = docs.take(left), boosted.take(left), GROWTH * count
        score(docs[boosted >= _kth_largest(boosted, count)])


def _kth_largest(values: Floats, k: int) -> np.float32:
    """0 if there are fewer."""
    return np.sort(values)[-k] if len(values) >= k else np.float32(0)


def _about_kth_largest(values: Floats, k: int) -> np.float32:
    """Never above the true one. Few of the largest share a bucket, so only each best is sorted."""
    depth = len(values) // (buckets := 8 * k)
    if depth > 1:
        values = values[: depth * buckets].reshape(depth, buckets).max(axis=0)
    return _kth_largest(values, k)
