"""Columns: the few numbers per record that ranking and filters need, stored 256 records a page."""

import re
from collections.abc import Mapping
from itertools import islice

import numpy as np

from tagwell.store.database import Session
from tagwell.store.namespaces import Namespace
from tagwell.store.records import FIRST, LAST, Live, Position

PAGE = 256
PAGES_PER_COPY = 64
CELL = np.dtype(
    [
        ("written_at", "<i8"),
        ("first_origin", "<u8"),
        ("first_sequence", "<i8"),
        ("thread", "<i4"),
        ("length", "<i4"),
        ("asks", "u1"),
        ("names", "?"),
    ]
)
Cell = tuple[int, int, int, int, int, int, bool]
# Content is never empty, so a length of zero marks a doc that is not live.
NO_RECORD: Cell = (0, 0, 0, 0, 0, 0, False)
# Only a turn's worth of a long record is read for `asks` and `names`.
TURN_LENGTH = 2000
_CAPITAL_IN_MID_SENTENCE = re.compile(" [A-Z][a-z](?<=[a-z]...)")


def cell_of(live: Live) -> Cell:
    row = live.row
    order = row.written_at, int(row.first_origin, 16), row.first_sequence
    if not live.thread_number:
        return *order, 0, len(row.content), 0, False
    turn = row.content[-TURN_LENGTH:]
    names = _CAPITAL_IN_MID_SENTENCE.search(turn) is not None
    return *order, live.thread_number, len(row.content), _percent_asked(turn), names


def _percent_asked(text: str) -> int:
    """How much of the text is in sentences that end with a question mark, rounded up."""
    asked = 0
    for part in text.replace("？", "?").split("?")[:-1]:
        asked += len(part) - max(map(part.rfind, ".!\n。"))
    return -(-100 * asked // len(text))


def write_cells(session: Session, namespace: Namespace, cells: Mapping[int, Cell]) -> None:
    if not cells:
        return
    docs = np.fromiter(cells, np.int64)
    numbers, page_of_doc = np.unique(docs // PAGE, return_inverse=True)
    sql = "SELECT page, data FROM tw_columns WHERE ns = ? AND page IN (?*)"
    stored = dict(session.execute(sql, namespace.ns, numbers.tolist()))
    blank = bytes(PAGE * CELL.itemsize)
    data = bytearray().join(stored.get(number, blank) for number in numbers.tolist())
    pages = np.frombuffer(data, CELL).reshape(-1, PAGE)
    pages[page_of_doc, docs % PAGE] = np.array(list(cells.values()), CELL)
    session.execute_many(
        "INSERT INTO tw_columns VALUES (?, ?, ?, ?) "
        "ON CONFLICT (ns, page) DO UPDATE SET stamp = excluded.stamp, data = excluded.data",
        [
            (namespace.ns, number, namespace.stamp, page.tobytes())
            for number, page in zip(numbers.tolist(), pages, strict=True)
        ],
    )


class Columns:
    """A reader's copy, one array per column, indexed by doc. Thread 0 means none."""

    def __init__(self) -> None:
        self.written_at = np.zeros(0, np.int64)
        self.first_origin = np.zeros(0, np.uint64)
        self.first_sequence = np.zeros(0, np.int64)
        self.thread = np.zeros(0, np.int32)
        self.length = np.zeros(0, np.int32)
        self.asks = np.zeros(0, np.uint8)
        self.names = np.zeros(0, bool)

    def __len__(self) -> int:
        """The arrays' length, which is at least the number of docs ever given out."""
        return len(self.length)

    def load(self, session: Session, namespace: Namespace, after: int) -> np.ndarray:
        """Read the pages written since a stamp. Returns the threads that may have changed."""
        self._make_room(namespace.next_doc)
        changed = np.zeros(namespace.last_thread + 1, bool)
        sql = "SELECT page, data FROM tw_columns WHERE ns = ? AND stamp > ?"
        read = session.stream if after < 0 else session.execute
        rows = iter(read(sql, namespace.ns, after))
        while batch := dict(islice(rows, PAGES_PER_COPY)):
            numbers = np.fromiter(batch, np.int64)
            cells = np.frombuffer(b"".join(batch.values()), CELL).reshape(len(batch), PAGE)
            if after >= 0:
                moved = np.zeros(cells.shape, bool)
                for name in ("thread", "written_at", "first_origin", "first_sequence"):
                    moved |= self._pages(name)[numbers] != cells[name]
                changed[self._pages("thread")[numbers][moved]] = True
                changed[cells["thread"][moved]] = True
            for name in CELL.names or ():
                self._pages(name)[numbers] = cells[name]
        return np.flatnonzero(changed)

    def in_time_order(self, docs: np.ndarray) -> np.ndarray:
        """`docs` sorted by time written, then by the order in which they were first written."""
        ordered: np.ndarray = docs[self.time_order(docs)]
        return ordered

    def time_order(self, docs: np.ndarray) -> np.ndarray:
        """The indexes that would sort `docs` so."""
        keys = docs, self.first_sequence[docs], self.first_origin[docs], self.written_at[docs]
        order: np.ndarray = np.lexsort(keys)
        return order

    def compare(self, docs: np.ndarray, position: Position) -> np.ndarray:
        """For each of `docs`, a number whose sign says on which side of `position` it lies."""
        written_at, origin, sequence, doc = position
        signs: np.ndarray = np.sign(self.written_at[docs] - np.clip(written_at, FIRST[0], LAST[0]))
        tied = np.flatnonzero(signs == 0)
        # Least significant first, so that each overrules the one before.
        for values, own in (
            (docs[tied], doc),
            (self.first_sequence[docs[tied]], sequence),
            (self.first_origin[docs[tied]], np.uint64(int(origin or "0", 16))),
        ):
            signs[tied[values > own]] = 1
            signs[tied[values < own]] = -1
        return signs

    def _pages(self, name: str) -> np.ndarray:
        pages: np.ndarray = getattr(self, name).reshape(-1, PAGE)
        return pages

    def _make_room(self, docs: int) -> None:
        if docs > len(self):
            size = (docs + docs // 32) // PAGE * PAGE + PAGE
            for name in CELL.names or ():
                old = getattr(self, name)
                setattr(self, name, np.zeros(size, old.dtype))
                getattr(self, name)[: len(old)] = old
