"""Columns: the few numbers per record that ranking and filters need, stored in pages.

A *cell* is one doc followed by its value for each column.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.msgpack import Decoder, encode
from numpy.typing import NDArray

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.growing import Growing, with_room
from tagwell_engine.store.indexes.terms.postings import INT, Ints, Mask, distinct
from tagwell_engine.store.namespaces import Namespace
from tagwell_engine.store.records.current import FIRST, LAST, Live, Position

PAGE = 4096
# Fewer docs than this are sorted sooner than their keys are checked for order.
WORTH_CHECKING = 1000
DTYPES = {
    "written_at": np.int64,
    "first_origin": np.int64,
    "first_sequence": np.int64,
    "thread": np.int32,
    "length": np.int32,
    "past_at": np.int64,
}
CELL_WIDTH = 1 + len(DTYPES)
_BYTES_PER_DOC = sum(np.dtype(dtype).itemsize for dtype in DTYPES.values())
# The columns that decide a record's place in its thread.
ORDERING = ("written_at", "first_origin", "first_sequence", "thread")

Cell = tuple[int, ...]
_decode_page = Decoder(tuple[int, list[tuple[int, int, bytes]]]).decode


def cell_of(live: Live) -> Cell:
    doc, thread, row = live
    origin = _origin_number(row.first_origin)
    return doc, row.written_at, origin, row.first_sequence, thread, len(row.content), live.past_at


def empty_cell(doc: int) -> Cell:
    """Content is never empty, so a length of 0 marks a doc that has no record."""
    return doc, *[0] * len(DTYPES)


@lru_cache(maxsize=64)
def _origin_number(origin: str) -> int:
    """An int64 that sorts as the 16 hexadecimal digits do."""
    return int(origin or "0", 16) - 2**63


def _pack_page(page: Ints) -> bytes:
    """Each column as its minimum and the offsets from that, in as few bytes as they need."""
    columns = []
    for values in page:
        least, most = int(values.min()), int(values.max())
        width = np.min_scalar_type(most - least).itemsize
        offsets = (values - least).astype(f"<u{width}").tobytes() if most > least else b""
        columns.append((least, width, offsets))
    return encode((page.shape[1], columns))


def _unpack_page(data: bytes, columns: Iterable[Ints]) -> int:
    """Fill the start of each of `columns`, and give the page's number of docs."""
    size, packed = _decode_page(data)
    for column, (least, width, offsets) in zip(columns, packed, strict=True):
        column[:size] = np.frombuffer(offsets, f"<u{width}") if offsets else 0
        column[:size] += least
    return size


def write_cells(session: Session, namespace: Namespace, cells: Ints) -> None:
    page_of_cell = cells[:, 0] // PAGE
    numbers = distinct(page_of_cell).tolist()
    sql = "SELECT page, data FROM tw_columns WHERE ns = ? AND page IN (?*)"
    stored = dict(session.execute(sql, namespace.ns, numbers)) if numbers else {}
    rows = []
    for number in numbers:
        page = np.zeros((len(DTYPES), PAGE), INT)
        size = _unpack_page(stored[number], page) if number in stored else 0
        own = cells[page_of_cell == number]
        places = own[:, 0] % PAGE
        page[:, places] = own[:, 1:].T
        data = _pack_page(page[:, : max(size, places.max() + 1)])
        rows.append((namespace.ns, number, namespace.stamp, data))
    session.execute_many(
        "INSERT INTO tw_columns VALUES (?, ?, ?, ?) "
        "ON CONFLICT (ns, page) DO UPDATE SET stamp = excluded.stamp, data = excluded.data",
        rows,
    )


class Columns:
    """A reader's copy: one array for each column, indexed by doc. It never changes."""

    written_at: Ints
    first_origin: Ints
    first_sequence: Ints
    thread: Ints
    """0 for a record that has no thread."""
    length: Ints
    past_at: Ints
    """From when a record is superseded or expired."""

    def __init__(self, arrays: dict[str, Growing], ending: Ints) -> None:
        self._arrays = arrays
        self._size, self.capacity = len(arrays["length"].values), arrays["length"].capacity
        self.ending = ending
        """The docs that are deleted, past or due to expire, and some that once were."""
        self.nbytes = self.capacity * _BYTES_PER_DOC + ending.nbytes
        vars(self).update({name: array.values for name, array in arrays.items()})

    def __len__(self) -> int:
        """The number of docs ever given out."""
        return self._size

    @classmethod
    def load(cls, session: Session, namespace: Namespace) -> "Columns":
        """The columns as of the last flush."""
        room, size = with_room(namespace.next_doc), 0
        buffers = {name: np.zeros(room, dtype) for name, dtype in DTYPES.items()}
        sql = "SELECT page, data FROM tw_columns WHERE ns = ?"
        for number, data in session.execute(sql, namespace.ns):
            start = number * PAGE
            size = max(size, start + _unpack_page(data, (b[start:] for b in buffers.values())))
        ending = np.flatnonzero(buffers["past_at"][:size] != LAST[0])
        return cls({name: Growing(buffer, size) for name, buffer in buffers.items()}, ending)

    def plus(self, cells: Ints, size: int) -> "Columns":
        """The next state. It shares memory with this one, so adding a record copies nothing."""
        (docs, *columns), arrays = cells.T, {}
        existing = (docs < self._size).nonzero()[0]
        for (name, array), values in zip(self._arrays.items(), columns, strict=True):
            differs = len(existing) and (array.values[docs[existing]] != values[existing]).any()
            arrays[name] = array.extended(size, copy=bool(differs))
            arrays[name].values[docs] = values
        ending = docs[arrays["past_at"].values[docs] != LAST[0]]
        ending = distinct(np.append(self.ending, ending)) if len(ending) else self.ending
        return Columns(arrays, ending)

    def current(self, moment: int | None) -> Mask:
        """By doc, the records that are not past at `moment`; with None, every record."""
        column, above = (self.length, 0) if moment is None else (self.past_at, moment)
        if len(self.ending) > self._size // 8:
            return column > above
        current = np.ones(self._size, bool)
        current[self.ending] = column[self.ending] > above
        return current

    def in_time_order(self, docs: Ints) -> Ints:
        """`docs` sorted by time written, then by the order in which they were first written."""
        return docs[self.time_order(docs)]

    def time_order(self, docs: Ints, *groups: NDArray[Any]) -> Ints:
        """The indexes that would sort `docs` so, within equal values of any key in `groups`."""
        keys = [docs, self.first_sequence[docs], self.first_origin[docs], self.written_at[docs]]
        keys += groups
        # Most records arrive in order, and sorting first by a key that is in order changes nothing.
        while len(docs) > WORTH_CHECKING and keys[1:] and (keys[0][1:] >= keys[0][:-1]).all():
            del keys[0]
        order: Ints = np.lexsort(keys)
        return order

    def compare(self, docs: Ints, position: Position) -> Ints:
        """For each of `docs`, a number whose sign says on which side of `position` it lies."""
        written_at, origin, sequence, doc = position
        signs: Ints = np.sign(self.written_at[docs] - min(max(written_at, FIRST[0]), LAST[0]))
        if not len(tied := np.flatnonzero(signs == 0)):
            return signs
        # Least significant first, so that each overrules the one before.
        for values, own in (
            (docs[tied], doc),
            (self.first_sequence[docs[tied]], sequence),
            (self.first_origin[docs[tied]], _origin_number(origin)),
        ):
            signs[tied[values > own]] = 1
            signs[tied[values < own]] = -1
        return signs
