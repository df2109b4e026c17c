"""Which postings are dead: those made before their record's tags were last replaced."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.postings import INT, NO_INTS, Ints, Mask, slots_of


class Tombstones(NamedTuple):
    slots: Ints = NO_INTS
    """Sorted and distinct."""
    stamps: Ints = NO_INTS
    """The stamp of each slot's latest tombstone."""

    @classmethod
    def load(cls, session: Session, ns: int, after: int = -1) -> "Tombstones":
        sql = "SELECT stamp, slots FROM tw_tombstones WHERE ns = ? AND stamp > ? ORDER BY stamp"
        return cls().plus(session.execute(sql, ns, after))

    def plus(self, newer: Iterable[tuple[int, bytes]]) -> "Tombstones":
        """These and more, given as (stamp, packed slots) from oldest to newest."""
        rows = [(stamp, np.frombuffer(slots, INT)) for stamp, slots in newer if slots][::-1]
        if not rows:
            return self
        slots = np.concatenate([*(slots for _, slots in rows), self.slots])
        stamps = np.concatenate([*(np.full(len(each), stamp) for stamp, each in rows), self.stamps])
        distinct, newest = np.unique(slots, return_index=True)
        return Tombstones(distinct, stamps[newest])

    def alive(self, postings: Ints, made_at: Ints | int) -> Mask:
        """One write's tombstones never hide its own postings."""
        if not len(self.slots):
            return np.ones(len(postings), bool)
        slots = slots_of(postings)
        places = np.minimum(self.slots.searchsorted(slots), len(self.slots) - 1)
        alive: Mask = (self.slots[places] != slots) | (self.stamps[places] <= made_at)
        return alive

    def without_dead(self, postings: Ints, made_at: Ints | int) -> Ints:
        return postings[self.alive(postings, made_at)] if len(self.slots) else postings
