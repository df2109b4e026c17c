"""The tail: one row for each write since the last flush, so that a small write is one insert."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from struct import iter_unpack

import msgspec
import numpy as np

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.columns import CELL_WIDTH
from tagwell_engine.store.indexes.terms.postings import INT, NO_INTS, Ints, PostingLists
from tagwell_engine.store.indexes.terms.terms import Lookup
from tagwell_engine.store.indexes.terms.tombstones import Tombstones


class Write(msgspec.Struct, array_like=True, gc=False):
    """What one transaction changed. Each of the `bytes` is an array of int64."""

    stamp: int
    terms: list[str]
    """The term of each posting."""
    postings: bytes
    tombstones: bytes
    cells: bytes


decode_write = msgspec.msgpack.Decoder(Write).decode


def read_tail(session: Session, ns: int) -> list[Write]:
    sql = "SELECT data FROM tw_tail WHERE ns = ? ORDER BY stamp"
    return list(map(decode_write, session.column(sql, ns)))


def cells_in(writes: Sequence[Write]) -> Ints:
    """The latest cell of each doc."""
    cells = np.frombuffer(b"".join(write.cells for write in writes), INT).reshape(-1, CELL_WIDTH)
    if len(writes) == 1:
        return cells
    newest_first = cells[::-1]
    latest: Ints = newest_first[np.unique(newest_first[:, 0], return_index=True)[1]]
    return latest


def postings_in(writes: Sequence[Write]) -> tuple[PostingLists, Ints]:
    """The postings grouped by term, dead ones included, and the stamp of each."""
    terms = list(chain.from_iterable(write.terms for write in writes))
    postings = np.frombuffer(b"".join(write.postings for write in writes), INT)
    stamps = np.array([write.stamp for write in writes], INT)
    stamps = stamps.repeat(np.array([len(write.terms) for write in writes], INT))
    terms, sizes, order = PostingLists.of(terms, np.arange(len(terms)))
    return PostingLists(terms, sizes, postings[order]), stamps[order]


class Tail(msgspec.Struct, frozen=True):
    """A reader's copy of the tail. It never changes: `plus` makes the next one."""

    lists: Mapping[str, bytes] = {}
    """Each term's (posting, stamp) pairs."""
    tombstones: Tombstones = msgspec.field(default_factory=Tombstones)
    size: int = 0

    @property
    def nbytes(self) -> int:
        return 16 * (self.size + len(self.tombstones.slots)) + 150 * len(self.lists)

    def plus(self, writes: Sequence[Write]) -> "Tail":
        lists, size = dict(self.lists), self.size
        for write in writes:
            stamp, size = write.stamp.to_bytes(INT.itemsize, "little"), size + len(write.terms)
            postings = iter_unpack(f"{INT.itemsize}s", write.postings)
            for term, (posting,) in zip(write.terms, postings, strict=True):
                lists[term] = lists.get(term, b"") + posting + stamp
        tombstones = self.tombstones.plus((write.stamp, write.tombstones) for write in writes)
        return Tail(lists, tombstones, size)

    def postings(self, lookups: Iterable[Lookup]) -> Ints:
        """The live postings of any of `lookups`."""
        packed = b"".join(map(self._packed, lookups))
        if not packed:
            return NO_INTS
        pairs = np.frombuffer(packed, INT)
        return self.tombstones.without_dead(pairs[::2], pairs[1::2])

    def _packed(self, lookup: Lookup) -> bytes:
        if isinstance(lookup, str):
            return self.lists.get(lookup, b"")
        low, high = lookup
        return b"".join([pairs for term, pairs in self.lists.items() if low <= term < high])
