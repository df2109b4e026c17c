"""WHEN arguments. The core reads ISO 8601 and `..`; every other form is a plugin's."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import Interval, When
from tagwell.contracts.times import EARLIEST, LATEST, MICROSECOND, as_utc, iso, now
from tagwell.pipeline.query_parser import QueryParser, readable

YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?", re.ASCII)
STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)", re.ASCII)
WEEK = re.compile(r"\d{4}-?W\d\d")
CLOCK = re.compile(r"[T ]\d\d(:?\d\d)?(:?\d\d)?([.,]\d+)?(?=$|[Z+-])")


def read_when(when: When, parser: QueryParser, what: str = "a time") -> Interval:
    """The whole of the time that `when` names. `what` is the argument's name, for errors."""
    if isinstance(when, Interval):
        return when
    if isinstance(when, datetime):
        start = as_utc(when)
        return Interval(min(start, LATEST - MICROSECOND), _after(start, MICROSECOND), iso(start))
    if isinstance(when, date):
        when = when.isoformat()
    text = readable(when, what).strip()
    if len(text) > limits.WHEN_LENGTH:
        raise InputError(f"{what} is longer than the limit of {limits.WHEN_LENGTH} characters")
    first, dots, last = (part.strip() for part in text.partition(".."))
    if not dots or not (first or last):
        return _read_one(text, parser)
    start = _read_one(first, parser).start if first else EARLIEST
    end = _read_one(last, parser).end if last else LATEST
    if start >= end:
        raise InputError(f"the time {text!r} ends before it starts")
    return Interval(start, end, text)


def read_moment(when: When, parser: QueryParser, what: str = "a time") -> datetime:
    """The start of the time that `when` names."""
    if isinstance(when, datetime):
        return as_utc(when)
    if isinstance(when, str) and STAMP.fullmatch(when):
        with suppress(ValueError):
            return as_utc(datetime.fromisoformat(when))
    if isinstance(when, str) and when.strip().startswith(".."):
        raise InputError(f"the time {when[:80]!r} has no start, so it names no moment")
    return read_when(when, parser, what).start


def _read_one(text: str, parser: QueryParser) -> Interval:
    written_out = _read_iso(text)
    if written_out and _names_its_zone(text):
        return written_out
    # A plugin comes first where no zone is named, because it knows the profile's.
    if interval := next(parser.times(text, now()), written_out):
        return interval
    raise InputError(
        f"cannot read {text!r} as a time; write it like 2027-03, 2027-03-01T14:00, "
        "2026-01-01..2026-06-30 or, with the chrono plugin, 'March 2027'"
    )


def _names_its_zone(text: str) -> bool:
    clock = CLOCK.search(text)
    return bool(clock and text[clock.end() :])


def _read_iso(text: str) -> Interval | None:
    try:
        if match := YEAR_OR_MONTH.fullmatch(text):
            start = datetime(int(match[1]), int(match[2] or 1), 1, tzinfo=UTC)
            end = _after(start, timedelta(days=31 if match[2] else 366))
            return Interval(start, end if end == LATEST else end.replace(day=1), text)
        start = as_utc(datetime.fromisoformat(text))
        return Interval(start, _after(start, _last_unit(text)), text)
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
    return start + min(length, LATEST - start)
