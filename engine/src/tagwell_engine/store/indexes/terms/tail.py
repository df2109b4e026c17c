"""The tail: one row for each write since the last flush, so that a small write is one insert."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.columns import CELL_WIDTH
from tagwell_engine.store.indexes.terms.postings import INT, NO_INTS, Ints, PostingLists
from tagwell_engine.store.indexes.terms.terms import Lookup
from tagwell_engine.store.indexes.terms.tombstones import Tombstones

_NO_NUMBERS = np.zeros(0, np.int32)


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
    terms, postings, stamps = _flattened(writes)
    terms, sizes, order = PostingLists.of(terms, np.arange(len(terms)))
    return PostingLists(terms, sizes, postings[order]), stamps[order]


def _flattened(writes: Sequence[Write]) -> tuple[list[str], Ints, Ints]:
    """Each posting's term, the postings, and the stamp of each."""
    terms = list(chain.from_iterable(write.terms for write in writes))
    postings = np.frombuffer(b"".join(write.postings for write in writes), INT)
    stamps = np.array([write.stamp for write in writes], INT)
    return terms, postings, stamps.repeat(np.array([len(write.terms) for write in writes], INT))


class Tail(msgspec.Struct, frozen=True):
    """A reader's copy of the tail. It never changes: `plus` makes the next one.

    Its postings stay in the order written. A tail is small, so scanning it for a query's terms
    costs less than grouping all of it would.
    """

    terms: Mapping[str, int] = {}
    """Each term's number."""
    counts: Sequence[int] = ()
    """By number, how many postings a term has."""
    numbers: NDArray[np.int32] = _NO_NUMBERS
    """The term of each of `entries`."""
    entries: Ints = NO_INTS
    stamps: Ints = NO_INTS
    tombstones: Tombstones = msgspec.field(default_factory=Tombstones)

    @property
    def nbytes(self) -> int:
        return 20 * len(self.entries) + 16 * len(self.tombstones.slots) + 110 * len(self.terms)

    def plus(self, writes: Sequence[Write]) -> "Tail":
        terms = defaultdict(count(len(self.terms)).__next__, self.terms)
        added, postings, stamps = _flattened(writes)
        numbers = np.append(self.numbers, np.fromiter(map(terms.__getitem__, added), np.int32))
        return Tail(
            terms=dict(terms),
            counts=np.bincount(numbers).tolist(),
            numbers=numbers,
            entries=np.append(self.entries, postings),
            stamps=np.append(self.stamps, stamps),
            tombstones=self.tombstones.plus((write.stamp, write.tombstones) for write in writes),
        )

    def count(self, term: str) -> int:
        """Of its postings, dead ones included."""
        return self.counts[self.terms[term]] if term in self.terms else 0

    def postings(self, lookups: Iterable[Lookup]) -> Ints:
        """The live postings of any of `lookups`."""
        wanted = [number for lookup in lookups for number in self._numbers(lookup)]
        if not wanted:
            return NO_INTS
        held = self.numbers == wanted[0] if len(wanted) == 1 else np.isin(self.numbers, wanted)
        places = held.nonzero()[0]
        return self.tombstones.without_dead(self.entries.take(places), self.stamps.take(places))

    def _numbers(self, lookup: Lookup) -> list[int]:
        if isinstance(lookup, str):
            return [self.terms[lookup]] if lookup in self.terms else []
        low, high = lookup
        return [number for term, number in self.terms.items() if low <= term < high]
