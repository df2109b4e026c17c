"""Each thread's records in order, worked out by readers so that a write touches no neighbour."""

import numpy as np
from numpy.typing import NDArray

from tagwell.store.index.columns import ORDERING, Columns
from tagwell.store.index.postings import Ints

# A process that searches once sorts only the threads it needs; one that stays sorts them all.
PARTIAL_SORTS = 8
UNSORTED = -1

Docs = NDArray[np.int32]


class Threads:
    def __init__(self, columns: Columns, sizes: Ints, records: int) -> None:
        self._columns = columns
        self.sizes = sizes
        """Live records by thread number. Number 0 counts those that have no thread."""
        sizes[0] = records - sizes[1:].sum()
        self.count = int(np.count_nonzero(sizes[1:]))
        """How many threads have a live record."""
        self.nbytes = 2 * sizes.nbytes + 8 * records
        self._sorts = 0
        # Where each thread starts, and the sorted threads end to end. The pair is replaced
        # whole, because several searches may share it.
        self._sorted: tuple[Ints, Docs] = np.full(len(sizes), UNSORTED), np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def of(cls, columns: Columns, last_thread: int, records: int) -> "Threads":
        return cls(columns, np.bincount(columns.thread, minlength=last_thread + 1), records)

    def after(self, columns: Columns, docs: Ints, last_thread: int, records: int) -> "Threads":
        """The next state, in which only `docs` may differ. Other threads keep their order."""
        old, moved = self._columns, docs[docs < len(self._columns)]
        if len(moved):
            differs = [getattr(old, key)[moved] != getattr(columns, key)[moved] for key in ORDERING]
            moved = moved[np.any(differs, axis=0)]
        left = old.thread[moved]
        joined = columns.thread[np.append(moved, docs[docs >= len(old)])]
        sizes = np.bincount(joined, minlength=last_thread + 1)
        sizes[: len(self)] += self.sizes
        np.subtract.at(sizes, left, 1)
        threads = Threads(columns, sizes, records)
        threads._sorts = self._sorts
        old_starts, ordered = self._sorted
        # A thread that is sorted again is appended, so start afresh once half is waste.
        if len(ordered) <= 2 * records:
            starts = threads._sorted[0]
            starts[: len(self)] = old_starts
            starts[left] = starts[joined] = UNSORTED
            threads._sorted = starts, ordered
        return threads

    def members(self, threads: Ints) -> tuple[Ints, Ints]:
        """The docs of `threads`, one thread after another, and each doc's place in its thread."""
        starts, ordered = self._sorted
        if (starts[threads] == UNSORTED).any():
            starts, ordered = self._sorted = self._sort(threads, starts.copy(), ordered)
        sizes = self.sizes[threads]
        places = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        return ordered[starts[threads].repeat(sizes) + places].astype(np.int64), places

    def neighbours(self, docs: Ints) -> tuple[Ints, Ints]:
        """The doc before each of `docs` in its thread, and the doc after. -1 where none is."""
        threads = self._columns.thread[docs]
        threaded = threads > 0
        members, places = self.members(np.unique(threads[threaded]))
        by_doc = members.argsort()
        own = by_doc[members.searchsorted(docs[threaded], sorter=by_doc)]
        follows, padded = np.append(places > 0, False), np.append(members, -1)
        before, after = np.full((2, len(docs)), -1)
        before[threaded] = np.where(follows[own], padded[own - 1], -1)
        after[threaded] = np.where(follows[own + 1], padded[own + 1], -1)
        return before, after

    def _sort(self, threads: Ints, starts: Ints, ordered: Docs) -> tuple[Ints, Docs]:
        self._sorts += 1
        wanted = np.full(len(self), self._sorts > PARTIAL_SORTS)
        wanted[threads] = True
        wanted &= starts == UNSORTED
        wanted[0] = False
        docs = self._columns.in_time_order(np.flatnonzero(wanted.take(self._columns.thread)))
        docs = docs[np.argsort(self._columns.thread[docs], kind="stable")]
        sizes = self.sizes[wanted]
        starts[wanted] = len(ordered) + sizes.cumsum() - sizes
        return starts, np.concatenate([ordered, docs], dtype=np.int32)
