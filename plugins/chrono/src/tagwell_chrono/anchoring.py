"""Places a point that is not complete in itself, given the time that it is counted from."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from tagwell_chrono.points import (
    DAY,
    WEEK,
    ImpossibleError,
    Point,
    Stretch,
    add_months,
    in_year,
    midnight,
    on_day,
)

SHORT_UNITS = {
    "now": timedelta(microseconds=1),
    "second": timedelta(seconds=1),
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
}
_UNITS_IN_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_UNITS_IN_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_CYCLES = {"year": 365 * DAY, "month": 30 * DAY, "week": WEEK, "day": DAY}


def occurrence(point: Point, near: datetime, cycles: int = 0) -> Stretch:
    """Place a recurring point in the year, month, week or day of `near`, or `cycles` later."""
    cycle = point.recurs_every
    if cycle == "year":
        return in_year(point, near.year + cycles)
    start = _unit_start(cycle or "day", near, cycles)
    if point.day is not None:
        return on_day(point, midnight(start.year, start.month, point.day))
    return on_day(point, start + (point.weekday or 0) * DAY)


def first_from(point: Point, moment: datetime) -> Stretch:
    """The first occurrence that is not over by `moment`."""
    return next(found for found in _around(point, moment, (-1, 0, 1)) if found.end > moment)


def last_until(point: Point, moment: datetime) -> Stretch:
    """The last occurrence that has begun by `moment`."""
    return next(found for found in _around(point, moment, (0, -1)) if found.start <= moment)


def listed_with(point: Point, neighbour: datetime, side: int) -> Stretch:
    """In the neighbour's cycle, unless it lies just over the edge: "December and January 2027"."""
    found = occurrence(point, neighbour)
    is_far_off = (neighbour - found.start) * side > _CYCLES[point.recurs_every or "day"] * 3 / 4
    return occurrence(point, neighbour, side) if is_far_off else found


def likeliest(point: Point, now: datetime) -> Stretch:
    """This cycle's occurrence, unless a neighbour's is close: on 2 January, "28 December"."""
    return listed_with(point, now, -1 if occurrence(point, now).start > now else 1)


def from_now(point: Point, now: datetime, tense: int) -> Stretch:
    """Place any point with no year. `tense` is -1 for the past, 1 for the future, or 0."""
    if point.unit is not None:
        return (
            _rolling(point, point.unit, now) if point.rolling else _counted(point, point.unit, now)
        )
    today = _unit_start("day", now, 0)
    if point.direction == -1:
        latest = last_until(point, today)
        cycles = point.count - (latest.end <= today)
        return occurrence(point, latest.start, -cycles)
    if point.direction == 1:
        coming = first_from(point, today)
        return coming if coming.start >= today + DAY else occurrence(point, coming.start, 1)
    if point.recurs_every == "day":
        return occurrence(point, now)
    if tense < 0:
        return last_until(point, today + DAY - SHORT_UNITS["now"])
    if tense > 0:
        return first_from(point, today)
    return occurrence(point, now) if point.recurs_every == "week" else likeliest(point, now)


def time_into(unit: str, now: datetime) -> timedelta:
    """How much of the present hour, week, month, ... has gone."""
    return now - _unit_start(unit, now, 0)


def _around(point: Point, near: datetime, cycles: tuple[int, ...]) -> Iterator[Stretch]:
    """Yield the occurrences that exist, for a caller that stops at the one it wants."""
    for cycle in cycles:
        try:
            yield occurrence(point, near, cycle)
        except ImpossibleError:
            if cycle == 0 and point.recurs_every != "month":
                raise
    raise ImpossibleError("there is no such date nearby")


def _unit_start(unit: str, moment: datetime, shift: int) -> datetime:
    """The start of the hour, week, month, ... that is `shift` away from the one at `moment`."""
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if length := SHORT_UNITS.get(unit):
        return day + ((moment - day) // length + shift) * length
    if days := _UNITS_IN_DAYS.get(unit):
        return day + (shift * days - (day.weekday() if days > 1 else 0)) * DAY
    months = _UNITS_IN_MONTHS[unit]
    elapsed = (day.year * 12 + day.month - 1) % months
    return add_months(day.replace(day=1), shift * months - elapsed)


def _counted(point: Point, unit: str, now: datetime) -> Stretch:
    """A whole unit, as "two weeks ago" is, or a part of one: "Tuesday of last week"."""
    shifts = [(point.direction or 0) * count for count in (point.count, point.up_to or point.count)]
    start = _unit_start(unit, now, min(shifts))
    inner = replace(point, unit=None)
    if inner.recurs_every != "day" or inner.hour is not None:
        return occurrence(inner, start)
    return Stretch(start, _unit_start(unit, now, max(shifts) + 1))


def _rolling(point: Point, unit: str, now: datetime) -> Stretch:
    """A stretch with now at one end: "the last three days" are today and the three before."""
    grain = "now" if unit in SHORT_UNITS else "day"
    start, end = _unit_start(grain, now, 0), _unit_start(grain, now, 1)
    if not point.direction:
        return Stretch(_unit_start(unit, now, 0), end)
    count = point.direction * (point.up_to or point.count)
    if unit in _UNITS_IN_MONTHS:
        from dateutil.relativedelta import relativedelta

        far = start + relativedelta(months=count * _UNITS_IN_MONTHS[unit])
    else:
        far = start + count * (SHORT_UNITS.get(unit) or _UNITS_IN_DAYS[unit] * DAY)
    return Stretch(far, end) if count < 0 else Stretch(start, far + (end - start))
