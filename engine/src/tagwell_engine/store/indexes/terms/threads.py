"""Each thread's records in order, worked out by readers so that a write touches no neighbour."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tagwell_engine.store.indexes.terms.columns import ORDERING, Columns
from tagwell_engine.store.indexes.terms.growing import Growing
from tagwell_engine.store.indexes.terms.postings import Ints


class Layout:
    """The threads end to end, so that a record's neighbours are at the positions beside its own.

    The last thread grows in place. Any other that changes is laid out again at the end, and its
    old positions are left unused.
    """

    def __init__(self, docs: Growing, positions: Growing, starts: Growing) -> None:
        self._arrays = docs, positions, starts
        self.docs: NDArray[np.int32] = docs.values
        """By position."""
        self.positions: NDArray[np.int32] = positions.values
        """By doc. Position 0 stands for all docs that have no thread."""
        self.starts: Ints = starts.values
        """By thread, its first position."""

    @classmethod
    def empty(cls) -> "Layout":
        arrays = np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0, np.int64)
        return cls(*(Growing(array, len(array)) for array in arrays))

    def plus(self, columns: Columns, docs: Ints, threads: int) -> "Layout":
        """With `docs` laid out again. They must be distinct, and make up whole threads."""
        threaded = docs[columns.thread[docs] > 0]
        threaded = threaded[columns.time_order(threaded, columns.thread[threaded])]
        own, end = columns.thread[threaded], len(self.docs)
        new = self._extended(end + len(threaded), len(columns), threads, copy=True)
        new.docs[end:] = threaded
        new.positions[docs] = 0
        new.positions[threaded] = np.arange(end, len(new.docs))
        first = np.concatenate([own[:1] > 0, own[1:] != own[:-1]]).nonzero()[0]
        new.starts[own[first]] = end + first
        return new

    def appended(self, columns: Columns, threads: int) -> "Layout | None":
        """With the one doc that `columns` adds, unless that would move others."""
        doc, end = len(self.positions), len(self.docs)
        thread, last = columns.thread[doc], self.docs[-1]
        is_first = thread >= len(self.starts)
        if thread and not is_first:
            in_use = end > 1 and self.positions[last] == end - 1
            if not (in_use and columns.thread[last] == thread):
                return None
            if columns.in_time_order(np.array([last, doc]))[-1] != doc:
                return None
        new = self._extended(end + bool(thread), doc + 1, threads, copy=False)
        if thread:
            new.docs[end], new.positions[doc] = doc, end
            if is_first:
                new.starts[thread] = end
        return new

    def _extended(self, *sizes: int, copy: bool) -> "Layout":
        pairs = zip(self._arrays, sizes, strict=True)
        return Layout(*(array.extended(size, copy=copy) for array, size in pairs))


class Threads:
    def __init__(
        self, columns: Columns, sizes: Ints, records: int, layout: Layout | None = None
    ) -> None:
        self._columns = columns
        self.sizes = sizes
        """Live records by thread number. Number 0 counts those that have no thread."""
        sizes[0] = records - sizes[1:].sum()
        self.count = int(np.count_nonzero(sizes[1:]))
        """How many threads have a live record."""
        self.nbytes = 2 * sizes.nbytes + 8 * records + 4 * len(columns)
        self._layout = layout

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def of(cls, columns: Columns, last_thread: int, records: int) -> "Threads":
        return cls(columns, np.bincount(columns.thread, minlength=last_thread + 1), records)

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            docs = self._columns.thread.nonzero()[0]
            self._layout = Layout.empty().plus(self._columns, docs, len(self))
        return self._layout

    def after(self, columns: Columns, docs: Ints, last_thread: int, records: int) -> "Threads":
        """The next state, in which only `docs` may differ. Other threads keep their order."""
        old, sizes = self._columns, np.zeros(last_thread + 1, np.int64)
        sizes[: len(self)] = self.sizes
        adds_one = len(docs) == 1 and docs[0] == len(old) == len(columns) - 1
        if adds_one and self._layout and (layout := self._layout.appended(columns, len(sizes))):
            sizes[columns.thread[-1]] += 1
            return Threads(columns, sizes, records, layout)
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

    def places(self, docs: Ints) -> Ints:
        """How many records come before each of `docs` in its thread."""
        return self.layout.positions.take(docs) - self.layout.starts[self._columns.thread[docs]]

    def around(self, docs: Ints, offsets: Sequence[int]) -> Ints:
        """For each offset, the doc that far from each of `docs` in its thread, or -1."""
        threads, layout, steps = (
            self._columns.thread.take(docs),
            self.layout,
            np.array(offsets, int),
        )
        positions = layout.positions.take(docs) + steps[:, None]
        places = positions - layout.starts.take(threads)
        inside = (threads > 0) & (places >= 0) & (places < self.sizes.take(threads))
        return np.where(inside, layout.docs.take(positions, mode="clip"), np.int64(-1))

    def neighbours(self, docs: Ints) -> tuple[Ints, Ints]:
        """The doc before each of `docs` in its thread, and the doc after. -1 where none is."""
        before, after = self.around(docs, (-1, 1))
        return before, after
