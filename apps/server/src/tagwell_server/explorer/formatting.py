"""Template filters. Each gives plain text, which the template then escapes."""

import json
import zlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import tagwell

COLOURS = 6
MICROSECOND = timedelta(microseconds=1)


def day(time: datetime) -> str:
    return f"{time.day} {time:%b} {time.year}"


def moment(time: datetime) -> str:
    return f"{day(time)}, {time:%H:%M}" if time.hour or time.minute else day(time)


def iso(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def period(interval: tagwell.Interval | tagwell.Bucket) -> str:
    """A half-open interval as people name it: "2026", "Mar 2026" or "3–7 Jun 2026"."""
    first, last = interval.start, interval.end - MICROSECOND
    if first.hour or first.minute or last.hour < 23:
        return moment(first)
    if first.day == 1 and interval.end.day == 1 and first.year == last.year:
        if (first.month, last.month) == (1, 12):
            return str(first.year)
        if first.month == last.month:
            return f"{first:%b} {first.year}"
    if (first.year, first.month) != (last.year, last.month):
        return f"{day(first)} – {day(last)}"
    return day(first) if first.day == last.day else f"{first.day}–{day(last)}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def pieces(snippet: tagwell.Snippet) -> list[tuple[str, bool]]:
    """The snippet's text in order, each piece with whether it matched."""
    edges = [0, *(edge for mark in snippet.marks for edge in mark), len(snippet.text)]
    return [(snippet.text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]


def speaker(record: tagwell.Record) -> str | None:
    pairs = (each.partition(":") for each in record.properties)
    return next((value for label, _, value in pairs if label == "speaker"), None)


def colour(name: str) -> int:
    """The same one of the style sheet's colours for a name on every page."""
    return zlib.crc32(name.encode()) % COLOURS


def has_expired(record: tagwell.Record) -> bool:
    return record.expires_at is not None and record.expires_at <= datetime.now(UTC)


def pretty_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


_FUNCTIONS: list[Callable[..., Any]] = [
    *(day, moment, iso, period, clipped, counted),
    *(pieces, speaker, colour, has_expired, pretty_json),
]
FILTERS = {function.__name__: function for function in _FUNCTIONS}
