"""Each record's neighbours in its thread, worked out by readers so that writes never touch them."""

import numpy as np

from tagwell.store.index.columns import Columns

NOBODY = -1


class Threads:
    """`before`, `after` and `place` are indexed by doc, and hold for docs given to `link`."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._linked = np.zeros(1, bool)
        self._warm = False
        self.before = np.zeros(0, np.int32)
        self.after = np.zeros(0, np.int32)
        self.place = np.zeros(0, np.int32)

    def forget(self, changed: np.ndarray, last_thread: int) -> None:
        self._linked = np.pad(self._linked, (0, last_thread + 1 - len(self._linked)))
        self._linked[changed] = False
        self._linked[0] = True
        if missing := len(self._columns) - len(self.before):
            self.before, self.after, self.place = (
                np.pad(array, (0, missing)) for array in (self.before, self.after, self.place)
            )

    def link(self, docs: np.ndarray) -> None:
        """Make the arrays right for `docs`, and for every other record of their threads."""
        threads = self._columns.thread[docs]
        alone = docs[threads == 0]
        self.before[alone] = self.after[alone] = NOBODY
        self.place[alone] = 0
        if self._linked[threads].all():
            return
        # A process that searches once sorts only the threads it needs; one that stays sorts all.
        wanted = np.full(len(self._linked), self._warm)
        wanted[threads] = True
        wanted &= ~self._linked
        self._link_members(np.flatnonzero(wanted.take(self._columns.thread)))
        self._linked |= wanted
        self._warm = True

    def _link_members(self, members: np.ndarray) -> None:
        members = self._columns.in_time_order(members)
        members = members[np.argsort(self._columns.thread[members], kind="stable")]
        threads = self._columns.thread[members]
        opens = np.append(True, threads[1:] != threads[:-1])
        self.before[members] = np.where(opens, NOBODY, np.roll(members, 1))
        self.after[members] = np.where(np.roll(opens, -1), NOBODY, np.roll(members, -1))
        counted = np.arange(len(members))
        self.place[members] = counted - np.maximum.accumulate(counted * opens)
