"""Each thread's records in order, worked out by readers so that a write touches no neighbour."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwell.store.index.columns import ORDERING, Columns
from tagwell.store.index.postings import Ints


class Layout(NamedTuple):
    """The threads end to end, so that a record's neighbours are at the positions beside its own.

    A thread that changes is laid out again at the end, and its old positions are left unused.
    """

    docs: NDArray[np.int32]
    """By position."""
    positions: NDArray[np.int32]
    """By doc. Position 0 stands for all docs that have no thread."""
    starts: Ints
    """By thread, its first position."""

    def plus(self, columns: Columns, docs: Ints, threads: int) -> "Layout":
        """With `docs` laid out again. They must be distinct, and make up whole threads."""
        positions = _extended(self.positions, len(columns))
        positions[docs] = 0
        docs = docs[columns.thread[docs] > 0]
        docs = docs[columns.time_order(docs, columns.thread[docs])]
        positions[docs] = np.arange(len(self.docs), len(self.docs) + len(docs))
        own, starts = columns.thread[docs], _extended(self.starts, threads)
        first = np.concatenate([own[:1] > 0, own[1:] != own[:-1]]).nonzero()[0]
        starts[own[first]] = len(self.docs) + first
        return Layout(np.concatenate([self.docs, docs], dtype=np.int32), positions, starts)


_EMPTY = Layout(np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0, np.int64))


class Threads:
    def __init__(self, columns: Columns, sizes: Ints, records: int) -> None:
        self._columns = columns
        self.sizes = sizes
        """Live records by thread number. Number 0 counts those that have no thread."""
        sizes[0] = records - sizes[1:].sum()
        self.count = int(np.count_nonzero(sizes[1:]))
        """How many threads have a live record."""
        self.nbytes = 2 * sizes.nbytes + 8 * records + 4 * len(columns)
        self._layout: Layout | None = None

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def of(cls, columns: Columns, last_thread: int, records: int) -> "Threads":
        return cls(columns, np.bincount(columns.thread, minlength=last_thread + 1), records)

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            self._layout = _EMPTY.plus(self._columns, self._columns.thread.nonzero()[0], len(self))
        return self._layout

    def after(self, columns: Columns, docs: Ints, last_thread: int, records: int) -> "Threads":
        """The next state, in which only `docs` may differ. Other threads keep their order."""
        old, sizes = self._columns, _extended(self.sizes, last_thread + 1)
        changed, touched = docs[docs >= len(old)], set()
        if len(changed) < len(docs):
            moved = docs[docs < len(old)]
            differs = [getattr(old, key)[moved] != getattr(columns, key)[moved] for key in ORDERING]
            moved = moved[np.any(differs, axis=0)]
            np.subtract.at(sizes, old.thread[moved], 1)
            changed, touched = np.append(moved, changed), set(old.thread[moved].tolist())
        np.add.at(sizes, joined := columns.thread[changed], 1)
        threads = Threads(columns, sizes, records)
        # Once half of the positions are unused, it is better to start afresh.
        if (layout := self._layout) and len(layout.docs) <= 2 * records:
            again = set(changed.tolist())
            for thread in touched.union(joined.tolist()):
                if 0 < thread < len(self):
                    start = layout.starts[thread]
                    again.update(layout.docs[start : start + self.sizes[thread]].tolist())
            threads._layout = layout.plus(columns, np.fromiter(again, np.int64), len(sizes))
        return threads

    def members(self, threads: Ints) -> tuple[Ints, Ints]:
        """The docs of `threads`, one thread after another, and each doc's place in its thread."""
        sizes, layout = self.sizes[threads], self.layout
        offsets = (sizes.cumsum() - sizes).repeat(sizes)
        places = np.arange(len(offsets)) - offsets
        positions = layout.starts[threads].repeat(sizes) + places
        return layout.docs.take(positions).astype(np.int64), places

    def places(self, docs: Ints) -> Ints:
        """How many records come before each of `docs` in its thread."""
        return self.layout.positions.take(docs) - self.layout.starts[self._columns.thread[docs]]

    def previous(self, docs: Ints) -> NDArray[np.int32]:
        """The doc before each of `docs`. For the first of a thread, it is any doc."""
        return self.layout.docs.take(self.layout.positions.take(docs) - 1)

    def neighbours(self, docs: Ints) -> tuple[Ints, Ints]:
        """The doc before each of `docs` in its thread, and the doc after. -1 where none is."""
        threads, places = self._columns.thread[docs], self.places(docs)
        following = self.layout.docs.take(self.layout.positions[docs] + 1, mode="clip")
        return (
            np.where((threads > 0) & (places > 0), self.previous(docs), -1),
            np.where((threads > 0) & (places + 1 < self.sizes[threads]), following, -1),
        )


def _extended(array: NDArray[Any], size: int) -> NDArray[Any]:
    """A copy, with zeros at its end."""
    return np.concatenate([array, np.zeros(size - len(array), array.dtype)])
