"""Saying what a record's relative dates meant: "last Friday" was "5 June 2026"."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import combinations, islice

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.derivations import StoredInterval
from tagwell.contracts.tags import Interval
from tagwell.contracts.times import EPOCH
from tagwell_engine.pipeline.query_parser import QueryParser

MAX_DATES = 100
MOST_OF_A_YEAR = timedelta(days=300)
HALF_DAY = timedelta(hours=12)
# A day is an hour short when the clocks go forward.
SHORTEST_DAY = timedelta(hours=23)


class DateResolver:
    def __init__(self, parser: QueryParser) -> None:
        self._parser = parser
        self.is_needed = any(plugin.version.reads_written_at for plugin in parser.plugins)
        """Whether the profile can tag a relative date at all."""
        self._zone_on = lru_cache(4096)(self._read_zone)

    def resolve(
        self, mentions: Iterable[StoredInterval], written_at: datetime = EPOCH
    ) -> list[ResolvedDate]:
        """Each by the clock of whoever wrote the record. One whose year is a guess is left out."""
        relative = (each for each in mentions if each.relative and each.text)
        tags = [each.to_tag() for each in islice(relative, MAX_DATES)]
        guesses = {
            one.text
            for one, other in combinations((tag for tag in tags if tag.ambiguous), 2)
            if one.text == other.text and abs(one.start - other.start) > MOST_OF_A_YEAR
        }
        return [
            ResolvedDate(tag.text, self._describe(tag, written_at.tzinfo), tag.start, tag.end)
            for tag in tags
            if tag.text not in guesses
        ]

    def local(self, moment: datetime, zone: tzinfo | None = None) -> datetime:
        """The moment in the profile's zone if it has one, else in `zone` or its own."""
        try:
            return moment.astimezone(self._zone_on(moment.date(), zone or moment.tzinfo))
        except OverflowError:
            return moment

    def _read_zone(self, day: date, zone: tzinfo | None) -> tzinfo | None:
        """Only a plugin knows the profile's zone, so ask it when the day starts."""
        interval = next(
            self._parser.times(day.isoformat(), datetime.combine(day, time(), zone)), None
        )
        return timezone(datetime.combine(day, time(), UTC) - interval.start) if interval else zone

    def _describe(self, interval: Interval, zone: tzinfo | None) -> str:
        if interval.end - interval.start < SHORTEST_DAY:
            start = self.local(interval.start, zone)
            return f"{spelled(start)}, {start:%H:%M}"
        # From noon to noon, so that an offset that is an hour out changes no date.
        first = self.local(interval.start + HALF_DAY, zone).date()
        last = self.local(interval.end - HALF_DAY, zone).date()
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


@lru_cache(maxsize=1024)
def spelled(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"
