"""The many spellings of a time in a file."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import lru_cache

from tagwell import InputError, Interval
from tagwell_importers.identity import ASSUMED_ZONE, EPOCH
from tagwell_importers.problems import quoted
from tagwell_importers.settings import Settings

NUMBER = re.compile(r"(\d+)(\.\d*)?([eE]\+?\d\d?)?", re.ASCII)
# Microseconds in a unit of Unix time, by its digits: the years 1973 to 2286 for seconds.
UNIX_UNITS = {9: "1e6", 10: "1e6", 13: "1e3", 16: "1", 19: "1e-3"}
# YAML's timestamps are looser than ISO 8601: 2001-12-14 2:59:43.10 -5.
YAML_TIME = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|\s+)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)"
    r"\s*([+-])(\d\d?)(?::?(\d\d))?",
    re.ASCII,
)
YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?![\d/.-])", re.ASCII)
NAMED_ZONE = re.compile(r"(?::\d\d|\d ?[apAP][mM]).*(?:Z\b|\b[A-Z]{1,4}T\b|\bUTC|[+-]\d|\w/\w)")
ZONE_AT_END = re.compile(
    r" ?(?:(?:GMT|UTC)? ?[+-]\d\d?:?(?:\d\d)?|\b[A-Z]{1,4}T|\b\w+/\w+)(?: \([^()]*\))?$"
)
DAY = timedelta(days=1)


def order_shown(texts: Iterable[str]) -> str | None:
    """The day order that a column's dates show, unless they show none or both."""
    orders = set()
    for text in texts:
        if found := YEAR_LAST.match(text):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > second else "mdy")
    return orders.pop() if len(orders) == 1 else None


class TimeReader:
    """`when` is the profile's reading of a time, which knows its zone and its order of dates."""

    def __init__(self, when: Callable[[str], Interval], settings: Settings) -> None:
        self._when, self._settings = when, settings
        self._in_words = lru_cache(maxsize=4096)(self._read_words)
        self._day = lru_cache(maxsize=16384)(lambda day: when(date.isoformat(day)))

    def read(self, text: str, column_order: Callable[[], str | None] = lambda: None) -> datetime:
        """`column_order` is asked only for a date such as 03/04/2027."""
        if (pattern := self._settings.time_format) is not None:
            try:
                return self.place(datetime.strptime(text, pattern))  # noqa: DTZ007
            except (ValueError, re.error):
                raise InputError(f"{quoted(text)} does not fit {pattern!r}") from None
        return self.read_any(text, column_order)

    def read_any(
        self, text: str, column_order: Callable[[], str | None] = lambda: None
    ) -> datetime:
        """As `read`, whatever pattern the user gave."""
        if text[4:5] == "-":
            if (moment := _iso(text)) is not None:
                return self.place(moment)
        elif len(text) < 40 and (number := NUMBER.fullmatch(text)):
            return self._read_number(Decimal(number[0]))
        elif (found := YEAR_LAST.match(text)) and (
            order := self._settings.date_order or column_order()
        ):
            return self.read_any(_year_first(found, order) + text[found.end() :].lstrip(","))
        return self._in_words(text)

    def place(self, moment: datetime) -> datetime:
        """The moment with its offset. One without is in the import's zone, or else the default one.

        UTC says nothing of the writer's clock, so it too gives way to the import's zone.
        """
        zone = self._settings.timezone
        try:
            if moment.tzinfo is None and zone is None:
                return _at_offset(moment, self._in_profile_zone(moment), ASSUMED_ZONE)
            if moment.tzinfo is None:
                return _at_offset(moment, moment.replace(tzinfo=zone))
            return moment.astimezone(zone) if zone and moment.tzinfo is UTC else moment
        except OverflowError:
            raise InputError(f"{moment.isoformat()} is outside the years 1 to 9999") from None

    def on_the_clock(self, moment: datetime) -> datetime:
        """A moment as local time, in the import's zone or else the profile's."""
        zone = self._settings.timezone
        return moment.astimezone(zone) if zone else self._on_profile_clock(moment)

    def _in_profile_zone(self, moment: datetime) -> datetime:
        day: Interval = self._day(moment.date())
        if day.end - day.start != DAY:
            # The clocks change on this day.
            exact = self._when(moment.isoformat(timespec="seconds")).start
            return exact.replace(microsecond=moment.microsecond)
        return day.start + (moment - datetime.combine(moment, time()))

    def _read_number(self, number: Decimal) -> datetime:
        digits = str(int(number))
        if len(digits) in UNIX_UNITS:
            microseconds = int(number * Decimal(UNIX_UNITS[len(digits)]))
            return self.place(EPOCH + timedelta(microseconds=microseconds))
        if len(digits) in (4, 8, 14) and number == int(number):
            return self._in_words(f"{digits[:8]}T{digits[8:]}".removesuffix("T"))
        raise InputError(
            f"the number {number} is ambiguous as a time; write a date such as 2027-03-01 "
            "(in a spreadsheet, format the column as dates), or Unix seconds or milliseconds"
        )

    def _read_words(self, text: str) -> datetime:
        if ".." in text:
            raise InputError(f"{quoted(text)} is a range, not one time")
        try:
            interval = self._when(text)
        except InputError as error:
            if YEAR_LAST.match(text) and not order_shown([text]):
                raise InputError(
                    f"the order of day and month in {quoted(text)} is not clear; "
                    "give --date-order dmy or mdy, or a pattern with --time-format"
                ) from None
            raise InputError(f"{error}; or give its pattern with --time-format") from None
        if interval.relative:
            raise InputError(f"{quoted(text)} depends on the day of the import; give a whole date")
        if not NAMED_ZONE.search(text):
            # The profile placed it in its own zone. Go back to the time on the clock.
            return self.place(self._on_profile_clock(interval.start))
        # Its offset is how far it lies from the same time without the zone.
        with suppress(InputError, ValueError):
            if (bare := ZONE_AT_END.sub("", text)) != text:
                return _at_offset(self._on_profile_clock(self._when(bare).start), interval.start)
        return interval.start

    def _on_profile_clock(self, moment: datetime) -> datetime:
        # The second round corrects a first guess that lay across a change of the clocks.
        naive = moment.replace(tzinfo=None)
        for _ in range(2):
            naive += moment - self._in_profile_zone(naive)
        return naive


def _at_offset(clock: datetime, moment: datetime, name: str = "") -> datetime:
    """`moment`, at the offset at which a clock shows the naive time `clock`."""
    offset = clock.replace(tzinfo=UTC) - moment
    return clock.replace(tzinfo=timezone(offset, name) if offset else UTC)


def _iso(text: str) -> datetime | None:
    if text[-1] != "Z" and (found := YAML_TIME.fullmatch(text)):
        year, month, day, hour, rest, sign, hours, minutes = found.groups("00")
        text = f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{sign}{hours:0>2}:{minutes}"
    try:
        return datetime.fromisoformat(text) if text[7:8] == "-" and text[10:11] in "Tt " else None
    except ValueError:
        return None


def _year_first(found: re.Match[str], order: str) -> str:
    day, month = found.group(1, 3) if order == "dmy" else found.group(3, 1)
    pattern = "%d %m %Y" if len(found[4]) == 4 else "%d %m %y"
    try:
        return datetime.strptime(f"{day} {month} {found[4]}", pattern).date().isoformat()  # noqa: DTZ007
    except ValueError:
        raise InputError(f"{quoted(found[0])} is not a date in the order {order}") from None
