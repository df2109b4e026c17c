"""Finding the best records exactly, while scoring only the threads that could hold one."""

import numpy as np

from tagwell.search.neighbours import ThreadBatch
from tagwell.search.scoring import Scorer
from tagwell.store.index.columns import Columns
from tagwell.store.index.postings import NO_INTS, Floats, Ints, Mask

# Records scored at once. The first round is small: it only has to set a threshold for the others.
FIRST_ROUND = 2_000
LATER_ROUNDS = 16_000
# Below this share of records, finding the threads that a filter leaves costs less than it saves.
NARROW = 0.1
SMALLEST_SCORE = np.finfo(np.float32).smallest_normal


def top_k(scorer: Scorer, allowed: Mask, k: int) -> tuple[Ints, Floats]:
    """The `k` best of the `allowed` docs and their scores, best first."""
    view, sizes = scorer.view, scorer.view.threads.sizes
    top = _Collector(allowed, k)
    if sizes[0]:
        docs = np.flatnonzero(scorer.matches & allowed & (view.columns.thread == 0))
        top.offer(docs, scorer.score_alone(docs))
    bounds = scorer.upper_bounds()
    if np.count_nonzero(allowed) < NARROW * view.records:
        wanted = np.zeros(len(sizes), bool)
        wanted[view.columns.thread[allowed]] = True
        bounds *= wanted
    room = FIRST_ROUND
    while len(waiting := (bounds >= top.threshold).nonzero()[0]):
        threads = _most_promising(waiting, bounds[waiting], sizes[waiting], room)
        batch = ThreadBatch(view, scorer.ranking, threads)
        top.offer(batch.docs, scorer.score_threads(batch))
        bounds[threads], room = 0, LATER_ROUNDS
    order = best_first(view.columns, top.docs, top.scores)[:k]
    return top.docs[order], top.scores[order]


def best_first(columns: Columns, docs: Ints, scores: np.ndarray) -> Ints:
    """The indexes that rank `docs`. Of equal scores, the one written last comes first."""
    order = columns.time_order(docs)[::-1]
    return order[np.argsort(-scores[order], kind="stable")]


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
        chosen = ((scores >= self.threshold) & self._allowed[docs]).nonzero()[0]
        docs = np.concatenate([self.docs, docs[chosen]])
        scores = np.concatenate([self.scores, scores[chosen]])
        if len(docs) >= self._k:
            self.threshold = np.partition(scores, -self._k)[-self._k]
            kept = scores >= self.threshold
            docs, scores = docs[kept], scores[kept]
        self.docs, self.scores = docs, scores


def _most_promising(threads: Ints, bounds: Floats, sizes: Ints, room: int) -> Ints:
    """Those with the highest bounds: at least one, and about `room` records in all."""
    count = room * len(threads) // int(sizes.sum()) + 1
    if count >= len(threads):
        return threads
    chosen = np.argpartition(-bounds, count)[:count]
    chosen = chosen[np.argsort(-bounds[chosen])]
    return np.sort(threads[chosen[: sizes[chosen].cumsum().searchsorted(room) + 1]])
