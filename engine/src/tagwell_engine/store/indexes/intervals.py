"""The interval index: a btree on (length class, start), with lengths classed by powers of four.

Within a class, whatever overlaps a window starts at most one class-length before it, so an
overlap query is one short range scan for each class in use.
"""

import heapq
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from tagwell.contracts.derivations import Tags
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.records.current import Live

if TYPE_CHECKING:
    from tagwell_engine.store.tables import Tables

ORDER = ("starts", "ends", "first_origin", "first_sequence", "doc")
COLUMNS = ", ".join(ORDER)
OVERLAPPING = "FROM tw_intervals WHERE ns = ? AND length_class = ? AND ends > ? AND plugin IN (?*)"
CURRENT = (
    "NOT EXISTS (SELECT 1 FROM tw_records r WHERE r.ns = tw_intervals.ns AND "
    "r.doc = tw_intervals.doc AND (r.superseded_by IS NOT NULL OR r.expires_at <= ?))"
)
# Each class and the longest interval in it. The last holds all of the years 1 to 9999.
CLASSES = ", ".join(f"({size}, {4**size})" for size in range(1, 31))
LONGEST_READ = 4096


class Mention(NamedTuple):
    """A record's mention of a time. Mentions sort as the timeline does."""

    starts: int
    ends: int
    first_origin: str
    first_sequence: int
    doc: int


def length_class(length: int) -> int:
    return (length.bit_length() + 1) // 2


class Intervals:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def overlapping(self, start: int, end: int, plugins: list[int]) -> list[tuple[int, int, int]]:
        """(doc, starts, ends) of every mention that overlaps the window, in no order."""
        # CROSS JOIN keeps SQLite from reordering this into a scan of the namespace's mentions.
        return self._session.rows(
            f"WITH classes (size, longest) AS (VALUES {CLASSES}) "
            "SELECT doc, starts, ends FROM classes CROSS JOIN tw_intervals "
            "WHERE ns = ? AND length_class = size AND starts > ? - longest AND starts < ? "
            "AND ends > ? AND plugin IN (?*)",
            *(self._ns, start, end, start, plugins),
        )

    def in_order(
        self,
        start: int,
        end: int,
        plugins: list[int],
        classes: list[int],
        after: Mention | None,
        *,
        reverse: bool,
        current_at: int | None = None,
    ) -> Iterator[Mention]:
        """The mentions of these length classes that overlap the window, read as they are used.

        With `current_at`, those of records that are past by then are left out.
        """
        current, moment = ("", ()) if current_at is None else (f"AND {CURRENT}", (current_at,))

        def of_class(size: int) -> Iterator[Mention]:
            low, high = Mention(start - 4**size, 0, "", 0, 0), Mention(end, -(2**62), "", 0, 0)
            last, limit = after, 32
            order = ", ".join(f"{name} DESC" if reverse else name for name in ORDER)
            while True:
                if last:
                    low, high = (low, min(high, last)) if reverse else (max(low, last), high)
                rows = self._session.rows(
                    f"SELECT {COLUMNS} {OVERLAPPING} AND ({COLUMNS}) > (?, ?, ?, ?, ?) "
                    f"AND ({COLUMNS}) < (?, ?, ?, ?, ?) {current} ORDER BY {order} LIMIT ?",
                    *(self._ns, size, start, plugins, *low, *high, *moment, limit),
                )
                yield from map(Mention._make, rows)
                if len(rows) < limit:
                    return
                last, limit = Mention._make(rows[-1]), min(4 * limit, LONGEST_READ)

        return heapq.merge(*map(of_class, classes), reverse=reverse)

    def of(self, docs: Iterable[int], plugins: list[int]) -> list[Mention]:
        # Without the order, SQLite prefers to scan the whole of the index that covers the columns.
        chosen = "ns = ? AND doc IN (?*) AND plugin + 0 IN (?*) ORDER BY doc, plugin"
        sql = f"SELECT {COLUMNS} FROM tw_intervals WHERE {chosen}"
        return list(map(Mention._make, self._session.execute(sql, self._ns, list(docs), plugins)))

    def classes(self) -> list[int]:
        next_class = "SELECT min(length_class) FROM tw_intervals WHERE ns = ?"
        return self._session.column(
            f"WITH RECURSIVE used (size) AS (SELECT ({next_class}) UNION ALL "
            f"SELECT ({next_class} AND length_class > size) FROM used WHERE size IS NOT NULL) "
            "SELECT size FROM used WHERE size IS NOT NULL",
            *(self._ns, self._ns),
        )


class IntervalWriter(IndexWriter):
    TABLES = ("tw_intervals",)
    FIELDS = ("intervals", "property_intervals")

    def __init__(self, tables: "Tables") -> None:
        super().__init__(tables)
        self._ns = tables.namespace.ns
        self._removed: list[tuple[int, int, int]] = []
        self._added: list[tuple[object, ...]] = []
        self._reordered: list[tuple[str, int, int, int]] = []
        self._checksum = 0

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        """A merge can change which version of a record was its first."""
        if old and new and old.position[1:] != new.position[1:]:
            self._reordered.append((*new.position[1:3], self._ns, new.doc))

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        if old and (old.intervals or old.property_intervals):
            self._removed.append((self._ns, live.doc, plugin))
        if new and (new.intervals or new.property_intervals):
            key, first = (self._ns, live.doc, plugin), live.position[1:3]
            for start, end in {(e.start, e.end) for e in new.intervals + new.property_intervals}:
                self._added.append((*key, length_class(end - start), start, end, *first))

    def save(self, *, purge: bool) -> None:
        session = self.tables.session
        sql = "DELETE FROM tw_intervals WHERE ns = ? AND doc = ? AND plugin = ?"
        session.execute_many(sql, self._removed)
        session.insert("tw_intervals", self._added)
        session.execute_many(
            "UPDATE tw_intervals SET first_origin = ?, first_sequence = ? WHERE ns = ? AND doc = ?",
            self._reordered,
        )

    def tally(self) -> None:
        self._checksum += _checksum(self._added)
        self._added = []

    def problems(self) -> Iterator[str]:
        rows = self.tables.session.stream("SELECT * FROM tw_intervals WHERE ns = ?", self._ns)
        if _checksum(rows) != self._checksum:
            yield "the interval index does not match the records' tags"


def _checksum(rows: Iterable[tuple[object, ...]]) -> int:
    return sum(hash(repr(row)) for row in rows)
