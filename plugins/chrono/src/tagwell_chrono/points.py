"""A point in time as the words gave it, and the stretch of the calendar that it covers."""

from calendar import THURSDAY
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from tagwell_chrono.vocabulary import month_name

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


class ImpossibleError(ValueError):
    """The words have the form of a date, but there is no such date."""


class MisreadError(ValueError):
    """The words do not belong together, though some of them may still be a date."""


class Stretch(NamedTuple):
    """Half-open, in the time that a wall clock shows."""

    start: datetime
    end: datetime


@dataclass(slots=True)
class Point:
    """The fields that the grammar fills in."""

    year: int | None = None
    year_ending: int | None = None  # the 45 of "1939-45"
    month: int | None = None
    months: int | None = None  # the length of a quarter, season, decade, ...
    week: int | None = None
    day_of_week: int | None = None  # of an ISO week, from 1
    day: int | None = None
    days: int = 1
    weekday: int | None = None  # Monday is 0
    nth: int | None = None  # which weekday or week of the month; -1 is the last
    whole_week: bool = False
    holiday: bool = False
    days_later: int = 0
    either_order: bool = False  # day and month may be the other way round
    short_year: bool = False  # and the year may come first
    guessed: bool = False  # the century went unsaid

    hour: int | None = None
    minute: int | None = None
    second: int | None = None
    fraction: str = ""
    meridiem: int | None = None  # 0 or 12
    zone: str | None = None
    offset: int | None = None  # minutes from UTC
    west: bool = False

    direction: int | None = None  # last, this or next: -1, 0 or 1
    unit: str | None = None
    count: int = 1
    up_to: int | None = None  # "a few" is a count of 2 up to 5
    rolling: bool = False

    @property
    def recurs_every(self) -> str | None:
        """The cycle in which a point with no year comes round, as "3 June" does every year."""
        if self.year is not None or self.unit is not None:
            return None
        if self.month is not None or self.holiday or self.week is not None or self.whole_week:
            return "year"
        if self.day is not None:
            return "month"
        return "day" if self.weekday is None else "week"


def full_year(two_digits: int) -> int:
    """A fixed pivot, so that a tag never depends on when it was derived."""
    return two_digits + (2000 if two_digits < 50 else 1900)


def midnight(year: int, month: int, day: int) -> datetime:
    if not 1 <= month <= 12:
        raise ImpossibleError(f"there is no month {month}")
    try:
        return datetime(year, month, day)  # noqa: DTZ001 (the zone is applied last)
    except ValueError:
        raise ImpossibleError(f"{month_name(month)} {year} has no day {day}") from None


def add_months(first_of_month: datetime, months: int) -> datetime:
    years, month = divmod(first_of_month.month - 1 + months, 12)
    return first_of_month.replace(year=first_of_month.year + years, month=month + 1)


def in_year(point: Point, year: int) -> Stretch:
    """Place a point that needs nothing but a year."""
    if point.week is not None:
        return _iso_week(point, year, point.week)
    if point.month is not None and point.day is not None:
        day = midnight(year, point.month, point.day)
    elif point.nth is not None:
        day = _nth_day(point, year, point.nth)
    elif point.holiday:
        from dateutil.easter import easter

        day = midnight(*easter(year).timetuple()[:3])
    else:
        start = midnight(year, point.month or 1, 1)
        return Stretch(start, add_months(start, point.months or (1 if point.month else 12)))
    return on_day(point, day + point.days_later * DAY if point.days_later else day)


def on_day(point: Point, day: datetime) -> Stretch:
    """Place a point whose day is known."""
    if point.whole_week:
        monday = day - day.weekday() * DAY
        return Stretch(monday, monday + WEEK)
    if point.hour is None:
        return Stretch(day, day + point.days * DAY)
    start = day + time_of_day(point)
    return Stretch(start, start + _last_unit_named(point))


def time_of_day(point: Point) -> timedelta:
    hour, minute, second = point.hour or 0, point.minute or 0, point.second or 0
    if point.meridiem is not None and hour <= 12:
        hour = hour % 12 + point.meridiem
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 60:
        raise ImpossibleError(f"a day has no time {hour:02}:{minute:02}:{second:02}")
    microseconds = int(point.fraction[:6].ljust(6, "0")) if point.fraction else 0
    # A leap second counts as the one before it.
    return timedelta(0, hour * 3600 + minute * 60 + min(second, 59), microseconds)


def _last_unit_named(point: Point) -> timedelta:
    if point.fraction:
        return timedelta(microseconds=10 ** max(6 - len(point.fraction), 0))
    return timedelta(0, 3600 if point.minute is None else 60 if point.second is None else 1)


def _iso_week(point: Point, year: int, week: int) -> Stretch:
    try:
        start = datetime.fromisocalendar(year, week, point.day_of_week or 1)
    except ValueError:
        missing = f"day {point.day_of_week} of week" if point.day_of_week else "week"
        raise ImpossibleError(f"{year} has no {missing} {week}") from None
    return on_day(point, start) if point.day_of_week else Stretch(start, start + WEEK)


def _nth_day(point: Point, year: int, nth: int) -> datetime:
    """As in ISO 8601, a week belongs to the month or year that holds its Thursday."""
    weekday = THURSDAY if point.whole_week else point.weekday
    first = midnight(year, point.month or 1, 1)
    last = add_months(first, 1 if point.month else 12) - DAY
    if weekday is None:
        return last
    if nth < 0:
        return last - (last.weekday() - weekday) % 7 * DAY
    day = first + (weekday - first.weekday()) % 7 * DAY + (nth - 1) * WEEK
    if not first <= day <= last:
        raise ImpossibleError(f"there is no week {nth} in it")
    return day
