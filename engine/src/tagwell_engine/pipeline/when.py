"""WHEN arguments. The engine reads ISO 8601 and `..`; every other form is a plugin's."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import Interval, When
from tagwell.contracts.times import EARLIEST, LATEST, MICROSECOND, as_utc, aware, iso, now
from tagwell.contracts.zones import zone_of
from tagwell_engine.pipeline.query_parser import QueryParser, readable

YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?", re.ASCII)
WEEK = re.compile(r"\d{4}-?W\d\d")
CLOCK = re.compile(r"[T ]\d\d(:?\d\d)?(:?\d\d)?([.,]\d+)?(?=$|[Z+-])")


def read_when(
    when: When, parser: QueryParser, what: str = "a time", zone: tzinfo | None = None
) -> Interval:
    """The whole of the time that `when` names, in `zone` or else the machine's.

    `what` is the argument's name, for errors.
    """
    zone = zone_of(zone)
    if isinstance(when, Interval):
        return when
    if isinstance(when, datetime):
        start = as_utc(when.replace(tzinfo=when.tzinfo or zone))
        return Interval(min(start, LATEST - MICROSECOND), _after(start, MICROSECOND), iso(start))
    if isinstance(when, date):
        when = when.isoformat()
    text = readable(when, what).strip()
    if len(text) > limits.WHEN_LENGTH:
        raise InputError(f"{what} is longer than the limit of {limits.WHEN_LENGTH} characters")
    first, dots, last = (part.strip() for part in text.partition(".."))
    if not dots or not (first or last):
        return _read_one(text, parser, zone)
    start = _read_one(first, parser, zone).start if first else EARLIEST
    end = _read_one(last, parser, zone).end if last else LATEST
    if start >= end:
        raise InputError(f"the time {text!r} ends before it starts")
    return Interval(start, end, text)


def read_moment(when: When, parser: QueryParser, what: str = "a time") -> datetime:
    """The start of the time that `when` names, in the zone that it names or else the machine's."""
    if isinstance(when, datetime):
        return aware(when)
    if isinstance(when, str) and _names_its_zone(when):
        with suppress(ValueError):
            return aware(datetime.fromisoformat(when.strip()))
    if isinstance(when, str) and when.strip().startswith(".."):
        raise InputError(f"the time {when[:80]!r} has no start, so it names no moment")
    start = read_when(when, parser, what).start
    if isinstance(when, str) and not when[:4].isdecimal():
        start = parser.moment(when.strip(), now().astimezone(zone_of())) or start
    with suppress(OverflowError):
        return start.astimezone(zone_of())
    return start


def _read_one(text: str, parser: QueryParser, zone: tzinfo) -> Interval:
    written_out = _read_iso(text, zone)
    if written_out and _names_its_zone(text):
        return written_out
    # A plugin comes first where no zone is named, because it knows the profile's.
    if interval := next(parser.times(text, now().astimezone(zone)), written_out):
        return interval
    raise InputError(
        f"cannot read {text!r} as a time; write it like 2027-03, 2027-03-01T14:00, "
        "2026-01-01..2026-06-30 or, with the chrono plugin, 'March 2027'"
    )


def _names_its_zone(text: str) -> bool:
    clock = CLOCK.search(text)
    return bool(clock and text[clock.end() :])


def _read_iso(text: str, zone: tzinfo) -> Interval | None:
    try:
        if match := YEAR_OR_MONTH.fullmatch(text):
            start = datetime(int(match[1]), int(match[2] or 1), 1, tzinfo=zone)
            end = _after(start, timedelta(days=31 if match[2] else 366))
            return Interval(start, end if end == LATEST else end.replace(day=1), text)
        start = datetime.fromisoformat(text)
        start = start.replace(tzinfo=start.tzinfo or zone)
        # Days go by the calendar, and hours by the clock, which may change in between.
        counted_from = as_utc(start) if CLOCK.search(text) else start
        return Interval(start, _after(counted_from, _last_unit(text)), text)
    except ValueError:
        return None


def _last_unit(text: str) -> timedelta:
    clock = CLOCK.search(text)
    if not clock:
        return timedelta(days=7 if WEEK.fullmatch(text) else 1)
    minutes, seconds, fraction = clock.groups()
    if fraction:
        return MICROSECOND * int(10 ** max(0, 7 - len(fraction)))
    return timedelta(seconds=1 if seconds else 60 if minutes else 3600)


def _after(start: datetime, length: timedelta) -> datetime:
    try:
        as_utc(end := start + length)
    except (OverflowError, InputError):
        return LATEST
    return end
