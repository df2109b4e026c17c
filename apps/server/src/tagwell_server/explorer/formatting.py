"""Template filters. Each gives plain text, which the template then escapes."""

import json
import zlib
from collections.abc import Callable, Iterable
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

import tagwell
from tagwell_server.explorer import units

COLOURS = 6
MICROSECOND, HOUR, DAY = timedelta(microseconds=1), timedelta(hours=1), timedelta(days=1)
WHITESPACE_SIGNS = str.maketrans({" ": "·", "\t": "→", "\r": "␍", "\n": "↵\n"})


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    """The ends of all time stay as they are, since another zone may have no date for them."""
    try:
        return time.astimezone(zone)
    except OverflowError:
        return time


def day(time: datetime) -> str:
    return f"{time.day} {time:%b} {time.year}"


def moment(time: datetime) -> str:
    return f"{day(time)}, {time:%H:%M}" if time.hour or time.minute else day(time)


def iso(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def stamp(version: tagwell.Version) -> str:
    """Names a version in a link or a form. Its number would not do: a merge can change that."""
    return f"{version.changed_at.astimezone(UTC):%Y%m%dT%H%M%S.%f}"


def period(interval: tagwell.Interval | tagwell.Bucket, zone: tzinfo) -> str:
    """A half-open interval as people name it: "2026", "Mar 2026" or "3–7 Jun 2026"."""
    start, end = in_zone(interval.start, zone), in_zone(interval.end, zone)
    if start.year == MINYEAR or end.year == MAXYEAR:
        return f"before {moment(end)}" if start.year == MINYEAR else f"from {moment(start)}"
    if end - start < DAY - HOUR:
        return f"{day(start)}, {start:%H:%M}"
    # A change of the clocks can put the end of whole days an hour from midnight.
    first, last = start, in_zone(interval.end - HOUR - MICROSECOND, zone)
    if first.day == 1 and (last + DAY).day == 1 and first.year == last.year:
        if (first.month, last.month) == (1, 12):
            return str(first.year)
        if first.month == last.month:
            return f"{first:%b} {first.year}"
    if (first.year, first.month) != (last.year, last.month):
        return f"{day(first)} – {day(last)}"
    return day(first) if first.day == last.day else f"{first.day}–{day(last)}"


def zone_of(mention: tagwell.Interval, viewers: tzinfo) -> tzinfo:
    """A time of day is shown in the viewer's zone, but "3 March" is that date anywhere."""
    days, rest = divmod(mention.end - mention.start + HOUR, DAY)
    if not days or rest > 2 * HOUR:
        return viewers
    start = mention.start.astimezone(UTC)
    past_midnight = start - datetime.combine(start, datetime.min.time(), UTC)
    # The offset in which it starts at midnight, taken from -10:00 to +14:00.
    return timezone(-past_midnight if past_midnight <= 10 * HOUR else DAY - past_midnight)


def as_when(interval: tagwell.Interval | tagwell.Bucket, zone: tzinfo) -> str:
    """The shortest text that is read in `zone` as this interval: "2026", or "2026-03..2026-05"."""
    start, end = in_zone(interval.start, zone), in_zone(interval.end, zone)
    first, last = iso(start), iso(in_zone(interval.end - MICROSECOND, zone))
    # How the start of a year, a month and a day ends in ISO 8601, by the length of its name.
    for length, rest in {4: "-01-01T00:00:00", 7: "-01T00:00:00", 10: "T00:00:00"}.items():
        if all(edge.replace(tzinfo=None).isoformat()[length:] == rest for edge in (start, end)):
            return "..".join(dict.fromkeys([first[:length], last[:length]]))
    return f"{first}..{last.replace(':59.999999', '')}"


def quantity(value: str | float | datetime, unit: str, zone: tzinfo) -> str:
    """A field's value."""
    if isinstance(value, datetime):
        return moment(in_zone(value, zone))
    return f"{value} {unit}".rstrip() if isinstance(value, str) else units.written(value, unit)


def same_field(field: tagwell.Field) -> dict[str, str]:
    """The parameters of a search for the records that have this value."""
    text = iso(field.value) if isinstance(field.value, datetime) else str(field.value)
    operators = ["is"] if isinstance(field.value, str) else range_ends(field.value)
    return {f"{operator}:{field.label}:{field.unit}": text for operator in operators}


def range_ends(value: float | datetime) -> list[str]:
    """The operators in a URL for the two ends of a range of such values."""
    return ["from", "until"] if isinstance(value, datetime) else ["min", "max"]


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def visible(text: str) -> str:
    """With signs for white space, where a change could not otherwise be seen."""
    return text.translate(WHITESPACE_SIGNS) if text.isspace() else text.replace("\r", "␍")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def pieces(snippet: tagwell.Snippet) -> list[tuple[str, bool]]:
    """The snippet's text in order, each piece with whether it matched."""
    edges = [0, *(edge for mark in snippet.marks for edge in mark), len(snippet.text)]
    return [(snippet.text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]


def with_fields(
    content: str, tags: Iterable[tagwell.DerivedTag]
) -> list[tuple[str, tagwell.Field | None]]:
    """The content in order, each piece with its field. Of two that overlap, the shorter is kept."""
    fields = [tag.derived for tag in tags if isinstance(tag.derived, tagwell.Field)]
    marked: list[tuple[str, tagwell.Field | None]] = []
    done = 0
    for field in sorted(fields, key=lambda field: (field.end or 0, -field.start)):
        if field.end and done <= field.start and field.end <= len(content):
            marked += [
                (content[done : field.start], None),
                (content[field.start : field.end], field),
            ]
            done = field.end
    return [*marked, (content[done:], None)]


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
    *(day, moment, iso, stamp, period, zone_of, as_when, quantity, units.is_scaled),
    *(clipped, visible, counted, pieces, with_fields, same_field, range_ends),
    *(speaker, colour, has_expired, pretty_json),
]
FILTERS = {function.__name__: function for function in _FUNCTIONS}
