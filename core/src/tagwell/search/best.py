"""Finding the best records exactly, while scoring only the threads that could hold one."""

import numpy as np

from tagwell.search.clues import Floats
from tagwell.search.context import Strip
from tagwell.search.scoring import Scorer
from tagwell.store.index.columns import Columns
from tagwell.store.index.postings import Ints, Mask

# Records scored at once. The first round is small: it only has to set a bar for the others.
FIRST_ROUND = 2_000
LATER_ROUNDS = 32_000
# Below this share of records, finding the threads that a filter leaves costs less than it saves.
NARROW = 0.1


class Leaders:
    """The best `count` so far. Of equal scores, the one written last is ahead."""

    def __init__(self, columns: Columns, count: int) -> None:
        self._columns = columns
        self._count = count
        self._docs: Ints = np.zeros(0, np.int64)
        self._scores: Floats = np.zeros(0, np.float32)
        self.bar = np.finfo(np.float32).smallest_normal
        """A record that scores less cannot be among them."""

    def offer(self, docs: Ints, scores: Floats, allowed: Mask) -> None:
        chosen = np.flatnonzero(scores >= self.bar)
        chosen = chosen[allowed[docs[chosen]]]
        docs, scores = np.append(self._docs, docs[chosen]), np.append(self._scores, scores[chosen])
        if len(docs) >= self._count:
            self.bar = np.partition(scores, -self._count)[-self._count]
            kept = scores >= self.bar
            docs, scores = docs[kept], scores[kept]
        self._docs, self._scores = docs, scores

    def ranked(self) -> dict[int, float]:
        order = self._columns.time_order(self._docs)[::-1]
        order = order[np.argsort(-self._scores[order], kind="stable")[: self._count]]
        return dict(zip(self._docs[order].tolist(), self._scores[order].tolist(), strict=True))


def best(scorer: Scorer, allowed: Mask, count: int) -> dict[int, float]:
    """The `count` best of the `allowed` docs with their scores, best first."""
    view = scorer.view
    leaders, sizes = Leaders(view.columns, count), view.threads.sizes
    if sizes[0]:
        docs = np.flatnonzero(scorer.matches & allowed & (view.columns.thread == 0))
        leaders.offer(docs, scorer.alone(docs), allowed)
    ceilings = scorer.ceilings()
    if np.count_nonzero(allowed) < NARROW * view.records:
        wanted = np.zeros(len(sizes), bool)
        wanted[view.columns.thread[allowed]] = True
        ceilings *= wanted
    room = FIRST_ROUND
    while len(waiting := np.flatnonzero(ceilings >= leaders.bar)):
        threads = _most_promising(waiting, ceilings[waiting], sizes[waiting], room)
        strip = Strip(view, scorer.ranking, threads)
        leaders.offer(strip.docs, scorer.in_threads(strip), allowed)
        ceilings[threads], room = 0, LATER_ROUNDS
    return leaders.ranked()


def _most_promising(threads: Ints, ceilings: Floats, sizes: Ints, room: int) -> Ints:
    """Those with the highest ceilings: at least one, and about `room` records in all."""
    count = room * len(threads) // int(sizes.sum()) + 1
    if count >= len(threads):
        return threads
    chosen = np.argpartition(-ceilings, count)[:count]
    chosen = chosen[np.argsort(-ceilings[chosen])]
    return np.sort(threads[chosen[: sizes[chosen].cumsum().searchsorted(room) + 1]])
