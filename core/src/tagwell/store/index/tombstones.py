"""Which postings are dead: those made before their record's tags were last replaced."""

import numpy as np

from tagwell.store.database import Session
from tagwell.store.index.postings import INT, Ints, Mask, docs_of, plugins_of


class Tombstones:
    def __init__(self) -> None:
        # The stamp of the latest tombstone, by doc and plugin. Its last row and column stay zero.
        self._stamps = np.zeros((1, 1), INT)

    def __bool__(self) -> bool:
        return self._stamps.size > 1

    def load(self, session: Session, ns: int, after: int) -> None:
        sql = "SELECT stamp, slots FROM tw_tombstones WHERE ns = ? AND stamp > ? ORDER BY stamp"
        for stamp, slots in session.execute(sql, ns, after):
            self.add(np.frombuffer(slots, INT), stamp)

    def add(self, slots: Ints, stamp: int) -> None:
        if not len(slots):
            return
        docs, plugins = docs_of(slots), plugins_of(slots)
        height, width = self._stamps.shape
        needed = int(docs.max()) + 2, int(plugins.max()) + 2
        if needed[0] > height or needed[1] > width:
            grown = np.zeros((max(height, needed[0] * 5 // 4), max(width, needed[1])), INT)
            grown[:height, :width] = self._stamps
            self._stamps = grown
        self._stamps[docs, plugins] = np.maximum(self._stamps[docs, plugins], stamp)

    def spares(self, postings: Ints, made_at: Ints | int) -> Mask:
        """Which of `postings` are alive. One write's tombstones never hide its own postings."""
        if not self:
            return np.ones(len(postings), bool)
        height, width = self._stamps.shape
        docs = np.minimum(docs_of(postings), height - 1)
        plugins = np.minimum(plugins_of(postings), width - 1)
        alive: Mask = self._stamps.ravel().take(docs * width + plugins) <= made_at
        return alive
