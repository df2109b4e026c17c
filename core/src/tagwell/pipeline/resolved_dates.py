"""Saying what a record's relative dates meant: "last Friday" was "5 June 2026"."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import islice

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.derivations import StoredInterval
from tagwell.contracts.tags import Interval
from tagwell.pipeline.query_parser import QueryParser

MAX_DATES = 100
HALF_DAY = timedelta(hours=12)
# A day is an hour short when the clocks go forward.
SHORTEST_DAY = timedelta(hours=23)


class DateResolver:
    def __init__(self, parser: QueryParser) -> None:
        self._parser = parser
        self.is_needed = any(plugin.version.reads_written_at for plugin in parser.plugins)
        """Whether the profile can tag a relative date at all."""
        self._offset_on = lru_cache(4096)(self._read_offset)

    def resolve(self, mentions: Iterable[StoredInterval]) -> list[ResolvedDate]:
        relative = (each.to_tag() for each in mentions if each.relative and each.text)
        return [
            ResolvedDate(tag.text, self._describe(tag), tag.start, tag.end)
            for tag in islice(relative, MAX_DATES)
        ]

    def local(self, moment: datetime) -> datetime:
        """The wall-clock time in the profile's zone."""
        try:
            return moment + self._offset_on(moment.date())
        except OverflowError:
            return moment

    def _read_offset(self, day: date) -> timedelta:
        """Only a plugin knows the zone, so ask it when the day starts."""
        midnight = datetime.combine(day, time(), UTC)
        interval = next(self._parser.times(day.isoformat(), midnight), None)
        return midnight - interval.start if interval else timedelta()

    def _describe(self, interval: Interval) -> str:
        if interval.end - interval.start < SHORTEST_DAY:
            start = self.local(interval.start)
            return f"{spelled(start)}, {start:%H:%M}"
        # From noon to noon, so that an offset that is an hour out changes no date.
        first = self.local(interval.start + HALF_DAY).date()
        last = self.local(interval.end - HALF_DAY).date()
        if first >= last:
            return spelled(first)
        if first.year != last.year:
            return f"{spelled(first)} to {spelled(last)}"
        if (first.month, first.day, last.month, last.day) == (1, 1, 12, 31):
            return str(first.year)
        if first.month != last.month:
            return f"{first.day} {first:%B} to {spelled(last)}"
        if first.day == 1 and last.day == monthrange(last.year, last.month)[1]:
            return f"{first:%B} {first.year}"
        return f"{first.day} to {spelled(last)}"


def spelled(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"
