"""The many spellings of `written_at`."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import Interval
from tagwell.contracts.times import as_utc, from_micros
from tagwell_importers.problems import quoted

NUMBER = re.compile(r"(\d+)(\.\d*)?([eE]\+?\d\d?)?", re.ASCII)
# Microseconds in a unit of Unix time, by its digits: the years 1973 to 2286 for seconds.
UNIX_UNITS = {9: "1e6", 10: "1e6", 13: "1e3", 16: "1", 19: "1e-3"}
DAY = timedelta(days=1)


class TimeReader:
    """`when` is the profile's reading of a time, which knows its zone and its order of dates."""

    def __init__(self, when: Callable[[str], Interval], pattern: str | None) -> None:
        self._when, self._pattern = when, pattern
        self._in_words = lru_cache(maxsize=4096)(self._read_words)
        self._day = lru_cache(maxsize=16384)(lambda day: when(date.isoformat(day)))

    def read(self, text: str) -> datetime:
        if self._pattern is not None:
            try:
                return self._placed(datetime.strptime(text, self._pattern))  # noqa: DTZ007
            except (ValueError, re.error):
                raise InputError(f"{quoted(text)} does not fit {self._pattern!r}") from None
        if text[4:5] == "-" and text[7:8] == "-" and text[10:11] in "T ":
            try:
                return self._placed(datetime.fromisoformat(text))
            except ValueError:
                pass
        elif len(text) < 40 and (number := NUMBER.fullmatch(text)):
            return self._read_number(Decimal(number[0]))
        return self._in_words(text)

    def _placed(self, moment: datetime) -> datetime:
        """Give a time without a zone the profile's."""
        if moment.tzinfo is not None:
            return moment if moment.tzinfo is UTC else as_utc(moment)
        day: Interval = self._day(moment.date())
        if day.end - day.start != DAY:
            # The clocks change on this day.
            exact = self._when(moment.isoformat(timespec="seconds")).start
            return exact.replace(microsecond=moment.microsecond)
        return day.start + (moment - datetime.combine(moment, time()))

    def _read_number(self, number: Decimal) -> datetime:
        digits = str(int(number))
        if len(digits) in UNIX_UNITS:
            return from_micros(int(number * Decimal(UNIX_UNITS[len(digits)])))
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
            raise InputError(f"{error}; or give its pattern with --time-format") from None
        if interval.relative:
            raise InputError(f"{quoted(text)} depends on the day of the import; give a whole date")
        return interval.start
