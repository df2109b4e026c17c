"""Each thread's records in order, worked out by readers so that a write touches no neighbour."""

import numpy as np

from tagwell.store.index.columns import Columns
from tagwell.store.index.postings import Ints

# A process that searches once sorts only the threads it needs; one that stays sorts them all.
PARTIAL_SORTS = 8
UNSORTED = -1


class Threads:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._sorts = 0
        # Sorted threads lie end to end in `_docs`. One that changes is appended again.
        self._docs = np.zeros(0, np.int32)
        self._starts = np.zeros(1, np.int64)
        self.sizes = np.zeros(1, np.int64)
        """Live records by thread number. Number 0 counts those that have no thread."""
        self.count = 0
        """How many threads have a live record."""

    def __len__(self) -> int:
        return len(self.sizes)

    def refresh(self, changed: Ints, last_thread: int, records: int) -> None:
        if not len(changed) and (len(self), self.sizes.sum()) == (last_thread + 1, records):
            return  # Only tags or contents changed.
        self.sizes = np.zeros(last_thread + 1, np.int64)
        np.add.at(self.sizes, self._columns.thread, 1)  # bincount would copy the whole column.
        self.sizes[0] = records - self.sizes[1:].sum()
        self.count = int(np.count_nonzero(self.sizes[1:]))
        new = len(self) - len(self._starts)
        self._starts = np.append(self._starts, np.full(new, UNSORTED))
        self._starts[changed] = UNSORTED
        if len(self._docs) > 2 * records:
            self._docs = self._docs[:0]
            self._starts[:] = UNSORTED

    def members(self, threads: Ints) -> tuple[Ints, Ints]:
        """The docs of `threads`, one thread after another, and each doc's place in its thread."""
        if (self._starts[threads] == UNSORTED).any():
            self._sort(threads)
        sizes = self.sizes[threads]
        places = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
        return self._docs[np.repeat(self._starts[threads], sizes) + places].astype(np.int64), places

    def _sort(self, threads: Ints) -> None:
        self._sorts += 1
        wanted = np.full(len(self), self._sorts > PARTIAL_SORTS)
        wanted[threads] = True
        wanted &= self._starts == UNSORTED
        wanted[0] = False
        docs = self._columns.in_time_order(np.flatnonzero(wanted[self._columns.thread]))
        docs = docs[np.argsort(self._columns.thread[docs], kind="stable")]
        sizes = self.sizes[wanted]
        self._starts[wanted] = len(self._docs) + sizes.cumsum() - sizes
        self._docs = np.concatenate([self._docs, docs], dtype=np.int32)
