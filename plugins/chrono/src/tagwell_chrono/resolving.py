"""From the points of one mention to intervals: shared parts, the order of digits, and zones."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from typing import NamedTuple

import tagwell
from tagwell_chrono import anchoring
from tagwell_chrono.points import (
    DAY,
    ImpossibleError,
    MisreadError,
    Point,
    Stretch,
    full_year,
    in_year,
    time_of_day,
)
from tagwell_chrono.zones import zone_named

_Bounds = tuple[datetime, datetime]
# Past these, "12 - 9 April" and "2015-32" are more likely two numbers than a range.
_LONGEST_WRAP = 14 * DAY
_MOST_YEARS_ELIDED = 12


class Assumptions(NamedTuple):
    """What a mention leaves unsaid."""

    zone: tzinfo
    date_order: str | None
    now: datetime | None
    tense: int = 0


def resolve(
    points: list[Point], is_range: bool, text: str, assumed: Assumptions
) -> list[tagwell.Interval]:
    """Return the intervals of a mention, or raise ImpossibleError or MisreadError."""
    try:
        if len(points) > 1:
            _share_parts(points, is_range)
        readings = _readings(points, is_range, assumed)
        relative = _needs_now(points)
        return [
            tagwell.Interval(start, end, text, len(readings) > 1, relative)
            for reading in readings
            for start, end in reading
        ]
    except (ImpossibleError, MisreadError):
        raise
    except (ValueError, OverflowError):
        raise ImpossibleError("it is outside the years 1 to 9999") from None


def iso_day(text: str, zone: tzinfo) -> tagwell.Interval:
    """Return the day that YYYY-MM-DD names in `zone`, or raise ImpossibleError."""
    year, month, day = map(int, text.split("-"))
    return resolve(
        [Point(year=year, month=month, day=day)], False, text, Assumptions(zone, None, None)
    )[0]


def _needs_now(points: list[Point]) -> bool:
    dated = False
    for point in points:
        if point.direction is not None or point.guessed:
            return True
        dated = dated or point.year is not None
    return not dated


def _share_parts(points: list[Point], is_range: bool) -> None:
    for before, point in pairwise(points):
        if point.day is not None and point.month is None and point.unit is None and before.month:
            if is_range and point.day < (before.day or 0):
                raise MisreadError("it ends before it starts")
            point.month = before.month
        if point.year_ending is not None and before.year is not None:
            years = (point.year_ending - before.year) % 100
            if not 0 < years <= _MOST_YEARS_ELIDED:
                raise MisreadError(f"there is no month {point.year_ending}")
            point.year = before.year + years
    first, last = points[0], points[-1]
    for point, other in ((first, last), (last, first)):
        if point.hour is not None and point.zone is None and point.offset is None:
            point.zone, point.offset, point.west = other.zone, other.offset, other.west
    if is_range and "day" in (first.recurs_every, last.recurs_every):
        _share_meridiem(first, last)


def _share_meridiem(first: Point, last: Point) -> None:
    """Choose the half of the day that makes the shorter range: "11-1pm", "9:00-5:00"."""
    open_ends = [end for end in (first, last) if end.meridiem is None and 0 < (end.hour or 0) <= 12]
    if not open_ends or (len(open_ends) == 1 and first.meridiem is last.meridiem is None):
        return
    point = open_ends[-1]
    point.meridiem = 0
    if not timedelta(0) < (time_of_day(last) - time_of_day(first)) % DAY <= DAY / 2:
        point.meridiem = 12


def _readings(points: list[Point], is_range: bool, assumed: Assumptions) -> list[list[_Bounds]]:
    """Try each order of day and month. The profile's, or a weekday beside it, settles a tie."""
    if not any(point.either_order for point in points):
        return _place(points, is_range, assumed)
    orders = _possible_orders(points, assumed.date_order)
    possible: dict[str, list[list[_Bounds]]] = {}
    on_named_weekday, problems = [], []
    for order in orders:
        ordered = [_in_order(point, order) for point in points]
        try:
            possible[order] = _place(ordered, is_range, assumed)
        except (ImpossibleError, MisreadError) as problem:
            problems.append(problem)
        else:
            if all(map(_weekday_fits, ordered)):
                on_named_weekday.append(order)
    if not possible:
        raise problems[0]
    if assumed.date_order in possible:
        return possible[assumed.date_order]
    readings = [reading for order in on_named_weekday or possible for reading in possible[order]]
    return [reading for at, reading in enumerate(readings) if reading not in readings[:at]]


def _possible_orders(points: list[Point], preferred: str | None) -> list[str]:
    """Leave out an order that makes a month of more than 12, unless both do."""
    unordered = [point for point in points if point.either_order]
    orders = []
    if all((point.month or 0) <= 12 for point in unordered):
        orders.append("DMY")
    if all((point.day or 0) <= 12 for point in unordered):
        orders.append("MDY")
    if preferred == "YMD" and all(point.short_year for point in unordered):
        orders.append("YMD")
    return orders or ["DMY"]


def _in_order(point: Point, order: str) -> Point:
    """The grammar reads digits as day, month, year."""
    if not point.either_order or order == "DMY":
        return point
    if order == "MDY":
        return replace(point, day=point.month, month=point.day)
    return replace(point, year=full_year(point.day or 0), day=(point.year or 0) % 100)


def _weekday_fits(point: Point) -> bool:
    if point.weekday is None or point.year is None:
        return True
    return in_year(point, point.year).start.weekday() == point.weekday


def _place(points: list[Point], is_range: bool, assumed: Assumptions) -> list[list[_Bounds]]:
    """Return the bounds that each reading of the points gives."""
    if is_range:
        return [[_range(points[0], points[1], assumed)]]
    if len(points) > 1:
        return [_list(points, assumed)]
    return [[bounds] for bounds in _in_utc(_stretch(points[0], assumed), points[0], assumed)]


def _list(points: list[Point], assumed: Assumptions) -> list[_Bounds]:
    """Start at the end that says more, and place each item next to its neighbour."""
    step = -1 if _vagueness(points[-1]) <= _vagueness(points[0]) else 1
    items: list[_Bounds] = []
    neighbour = None
    for point in points[::step]:
        if neighbour is None or not point.recurs_every:
            neighbour = _stretch(point, assumed)
        else:
            neighbour = anchoring.listed_with(point, neighbour.start, step)
        items.append(_in_utc(neighbour, point, assumed)[0])
    return items[::step]


def _range(first: Point, last: Point, assumed: Assumptions) -> _Bounds:
    """Place the end that says more, then find the other one next to it."""
    if _vagueness(first) <= _vagueness(last):
        opening = _stretch(first, assumed)
        if _vagueness(last):
            after = opening.start if last.hour is None else opening.end
            closing = anchoring.first_from(last, after)
        else:
            closing = _stretch(last, assumed)
    elif first.recurs_every == "day":
        # In "10pm to 6am on 1 March" the day is that of the start.
        opening = anchoring.occurrence(first, _stretch(last, assumed).start)
        clock = Point(
            hour=last.hour, minute=last.minute, second=last.second, meridiem=last.meridiem
        )
        closing = anchoring.first_from(clock, opening.end)
    else:
        closing = _stretch(last, assumed)
        opening = anchoring.last_until(first, closing.start)
        if first.recurs_every == "month" and opening.start.month != closing.start.month:
            _require(closing.start - opening.start <= _LONGEST_WRAP)
    start = _instant(opening.start, _zone(first, assumed))
    end = _instant(closing.end if last.hour is None else closing.start, _zone(last, assumed))
    _require(start < end)
    return start, end


def _require(is_forwards: bool) -> None:
    if not is_forwards:
        raise MisreadError("it ends before it starts")


def _vagueness(point: Point) -> int:
    if point.direction is not None:
        return 0
    return (None, "year", "month", "week", "day").index(point.recurs_every)


def _stretch(point: Point, assumed: Assumptions) -> Stretch:
    if point.year is not None and not (point.guessed and assumed.now is None):
        return in_year(point, point.year)
    if assumed.now is None:
        raise MisreadError("it has no year")
    now = assumed.now.astimezone(_zone(point, assumed)).replace(tzinfo=None)
    return anchoring.from_now(point, now, assumed.tense)


def _zone(point: Point, assumed: Assumptions) -> tzinfo:
    if point.offset is not None:
        return timezone(timedelta(minutes=-point.offset if point.west else point.offset))
    if point.zone is not None:
        if (zone := zone_named(point.zone)) is None:
            raise MisreadError(f"there is no time zone {point.zone}")
        return zone
    if point.unit in anchoring.SHORT_UNITS and assumed.now is not None:
        # Hours are counted as they pass, even across a change of the clocks.
        return timezone(assumed.now.astimezone(assumed.zone).utcoffset() or timedelta(0))
    return assumed.zone


def _in_utc(stretch: Stretch, point: Point, assumed: Assumptions) -> list[_Bounds]:
    """One pair of bounds, or two for a time that the clocks show twice as they go back."""
    zone = _zone(point, assumed)
    if point.hour is None or isinstance(zone, timezone):
        return [(_instant(stretch.start, zone), _instant(stretch.end, zone))]
    from dateutil import tz

    if not tz.datetime_exists(stretch.start, zone):
        raise ImpossibleError("the clocks go forward then, and skip that time")
    starts = {stretch.start.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return [(start, start + (stretch.end - stretch.start)) for start in sorted(starts)]


def _instant(wall_time: datetime, zone: tzinfo) -> datetime:
    moment = datetime.combine(wall_time, wall_time.time(), zone)
    if isinstance(zone, timezone):
        return moment
    from dateutil import tz

    return tz.resolve_imaginary(moment).astimezone(UTC)
