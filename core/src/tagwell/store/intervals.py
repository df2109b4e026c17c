"""The interval index: a btree on (length class, start), with lengths classed by powers of four.

Within a class, whatever overlaps a window starts at most one class-length before it, so an
overlap query is one short range scan for each class in use.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tagwell.store.database import Session
from tagwell.store.records import Live

ORDER = ("starts", "ends", "first_origin", "first_sequence", "doc")
COLUMNS = ", ".join(ORDER)
OVERLAPPING = "FROM tw_intervals WHERE ns = ? AND length_class = ? AND ends > ? AND plugin IN (?*)"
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
        sql = f"SELECT doc, starts, ends {OVERLAPPING} AND starts > ? AND starts < ?"
        return [
            mention
            for size in self._classes()
            for mention in self._session.execute(
                sql, self._ns, size, start, plugins, start - 4**size, end
            )
        ]

    def in_order(
        self, start: int, end: int, plugins: list[int], after: Mention | None, *, reverse: bool
    ) -> Iterator[Mention]:
        """The mentions that overlap the window, read only as far as they are consumed."""

        def of_class(size: int) -> Iterator[Mention]:
            low, high = Mention(start - 4**size, 0, "", 0, 0), Mention(end, -(2**62), "", 0, 0)
            last, limit = after, 32
            order = ", ".join(f"{name} DESC" if reverse else name for name in ORDER)
            while True:
                if last:
                    low, high = (low, min(high, last)) if reverse else (max(low, last), high)
                rows = self._session.rows(
                    f"SELECT {COLUMNS} {OVERLAPPING} AND ({COLUMNS}) > (?, ?, ?, ?, ?) "
                    f"AND ({COLUMNS}) < (?, ?, ?, ?, ?) ORDER BY {order} LIMIT ?",
                    *(self._ns, size, start, plugins, *low, *high, limit),
                )
                yield from map(Mention._make, rows)
                if len(rows) < limit:
                    return
                last, limit = Mention._make(rows[-1]), min(4 * limit, LONGEST_READ)

        return heapq.merge(*map(of_class, self._classes()), reverse=reverse)

    def of(self, docs: Iterable[int], plugins: list[int]) -> list[Mention]:
        # Without the order, SQLite prefers to scan the whole of the index that covers the columns.
        chosen = "ns = ? AND doc IN (?*) AND plugin + 0 IN (?*) ORDER BY doc, plugin"
        sql = f"SELECT {COLUMNS} FROM tw_intervals WHERE {chosen}"
        return list(map(Mention._make, self._session.execute(sql, self._ns, list(docs), plugins)))

    def row(self, live: Live, plugin: int, starts: int, ends: int) -> tuple[object, ...]:
        first = live.row.first_origin, live.row.first_sequence
        return self._ns, live.doc, plugin, length_class(ends - starts), starts, ends, *first

    def all_rows(self) -> Iterator[tuple[object, ...]]:
        return self._session.stream("SELECT * FROM tw_intervals WHERE ns = ?", self._ns)

    def replace(
        self, removed: Sequence[tuple[int, int]], added: Sequence[Sequence[object]]
    ) -> None:
        """Remove the rows of each (doc, plugin), then add rows."""
        self._session.execute_many(
            "DELETE FROM tw_intervals WHERE ns = ? AND doc = ? AND plugin = ?",
            [(self._ns, doc, plugin) for doc, plugin in removed],
        )
        self._session.insert("tw_intervals", added)

    def reorder(self, records: Sequence[Live]) -> None:
        """Follow records whose first version a merge has changed."""
        self._session.execute_many(
            "UPDATE tw_intervals SET first_origin = ?, first_sequence = ? WHERE ns = ? AND doc = ?",
            [(row.first_origin, row.first_sequence, self._ns, doc) for doc, _, row in records],
        )

    def _classes(self) -> list[int]:
        next_class = "SELECT min(length_class) FROM tw_intervals WHERE ns = ?"
        return self._session.column(
            f"WITH RECURSIVE used (size) AS (SELECT ({next_class}) UNION ALL "
            f"SELECT ({next_class} AND length_class > size) FROM used WHERE size IS NOT NULL) "
            "SELECT size FROM used WHERE size IS NOT NULL",
            *(self._ns, self._ns),
        )
