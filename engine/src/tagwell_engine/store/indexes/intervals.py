"""The interval index: a btree on (length class, start), with lengths classed by powers of four.

Within a class, whatever overlaps a window starts at most one class-length before it, so an
overlap query is one short range scan for each class in use.
"""

import heapq
from collections.abc import Iterable, Iterator
from datetime import timedelta, tzinfo
from typing import Any, NamedTuple

from tagwell.contracts.derivations import Tags
from tagwell.contracts.times import EARLIEST, LATEST, MICROSECOND, from_micros, to_micros
from tagwell_engine.store.indexes.fields.rows import RowWriter, Values
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

HOUR = timedelta(hours=1) // MICROSECOND
DAY = 24 * HOUR
FIRST_MOMENT, LAST_MOMENT = to_micros(EARLIEST), to_micros(LATEST)
# Midnight in a zone lies this far before midnight in UTC, or less. Only Kiritimati's is earlier.
FARTHEST_EAST = 13 * HOUR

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


def is_days(starts: Any, ends: Any) -> Any:
    """Whether a mention runs from one midnight to another, in some zone. Takes arrays too."""
    length = ends - starts
    clock_change = (length + HOUR) % DAY
    on_the_hour = (starts % (HOUR // 4) == 0) & (length % HOUR == 0)
    return on_the_hour & (length >= DAY - HOUR) & (clock_change <= 2 * HOUR)


def wall_clock(moment: int, zone: tzinfo) -> int:
    """What clocks in `zone` show at a moment, as if it were a time in UTC."""
    safe = min(max(moment, FIRST_MOMENT + DAY), LAST_MOMENT - DAY)
    offset = from_micros(safe).astimezone(zone).utcoffset() or timedelta()
    return min(max(moment + offset // MICROSECOND, FIRST_MOMENT), LAST_MOMENT)


class Window(NamedTuple):
    """A time that is asked about, and which mentions lie in it.

    Whole days are compared by their dates, so that "3 March", written in London, is not also
    2 March in New York. For such mentions the window has a second pair of bounds.
    """

    start: int
    end: int
    days_start: int
    days_end: int

    @classmethod
    def of(cls, start: int, end: int, zone: tzinfo) -> "Window":
        edges = {
            edge: wall_clock(edge, zone) for edge in {start, end} - {FIRST_MOMENT, LAST_MOMENT}
        }
        # Where the clocks go forward at midnight, the day starts at one.
        if any(
            clock % DAY and (wall_clock(edge - 1, zone) + 1) % DAY for edge, clock in edges.items()
        ):
            return cls(start, end, start, end)
        first, last = (edges[edge] // DAY * DAY if edge in edges else edge for edge in (start, end))
        # A midnight could be that of two dates, in zones a day apart: take the one that is meant.
        offset = first - start if start in edges else last - end
        east = min(max(FARTHEST_EAST, offset), offset + DAY - 1)
        return cls(start, end, first + DAY - east - 1, last - east)

    @property
    def outer(self) -> tuple[int, int]:
        """Every mention that it holds overlaps this."""
        return min(self.start, self.days_start), max(self.end, self.days_end)

    def holds(self, starts: Any, ends: Any) -> Any:
        """Takes one mention's times, or arrays of them."""
        days = is_days(starts, ends)
        start = self.start + days * (self.days_start - self.start)
        end = self.end + days * (self.days_end - self.end)
        return (starts < end) & (ends > start)


class Intervals:
    def __init__(self, tables: Tables) -> None:
        self._session = tables.session
        self._ns = tables.namespace.ns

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


class IntervalWriter(RowWriter):
    NAME = "interval"
    TABLES = ("tw_intervals",)
    FIELDS = ("intervals", "property_intervals")

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._reordered: list[tuple[str, int, int, int]] = []

    def rows(self, live: Live, tags: Tags) -> Iterable[Values]:
        spans = {(each.start, each.end) for each in tags.intervals + tags.property_intervals}
        return [
            (length_class(end - start), start, end, *live.position[1:3]) for start, end in spans
        ]

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        """A merge can change which version of a record was its first."""
        if old and new and old.position[1:] != new.position[1:]:
            self._reordered.append((*new.position[1:3], self.tables.namespace.ns, new.doc))

    def save(self, *, purge: bool) -> None:
        super().save(purge=purge)
        self.tables.session.execute_many(
            "UPDATE tw_intervals SET first_origin = ?, first_sequence = ? WHERE ns = ? AND doc = ?",
            self._reordered,
        )
