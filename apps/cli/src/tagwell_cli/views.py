"""How records and tags read to a person. Each view gives lines that are safe to print."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, time, tzinfo
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from tagwell import DerivedTag, Interval, Page, Record, TimelineEntry, Version
from tagwell_cli.terminal import note, plain, styled

INDENT = "    "
PREVIEW_LENGTH = 300
# The characters that a heading spends on properties, and on any one of them or on a title.
PROPERTIES_WIDTH, LONGEST_NAME = 80, 60
WORD = re.compile(r"\w{3,}")
# Who said it and where it stands matter more than what else is known of a record.
FIRST_LABELS = ("speaker", "page", "section")
# What a note's title and path say already.
NOTE_LABELS = ("title", "folder")
# The ends of an interval that is open on one side.
EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def iso(when: datetime) -> str:
    return when.isoformat().replace("+00:00", "Z")


def moment(when: datetime) -> str:
    """ISO 8601, as short as it can be."""
    return when.date().isoformat() if when.time() == time() else iso(when)


def span(interval: Interval, zone: tzinfo | None = None) -> str:
    """On the clock of `zone`, or else the machine's."""
    start = "the beginning" if interval.start == EARLIEST else _local(interval.start, zone)
    if interval.end == LATEST:
        return f"{start} onwards"
    return f"{start} up to {_local(interval.end, zone)}"


def _local(when: datetime, zone: tzinfo | None) -> str:
    try:
        return moment(when.astimezone(zone))
    except (OverflowError, ValueError, OSError):
        return moment(when)


def heading(
    record: Record, *details: str, in_full: bool = False, title: str | None = None, query: str = ""
) -> str:
    """A record's first line. With a `title`, it is a note's, whose path is shown elsewhere."""
    written = record.written_at.replace(microsecond=0)
    facts = [written.date().isoformat() if title else moment(written)]
    facts += record.properties if in_full else _few_properties(record, query, is_note=bool(title))
    if record.thread is not None and not (title and record.id.startswith(record.thread)):
        facts.append(f"in {record.thread}")
    if record.supersedes:
        facts.append(f"supersedes {', '.join(record.supersedes)}")
    if record.superseded_by is not None:
        facts.append(f"superseded by {record.superseded_by}")
    if record.expires_at:
        verb = "expires" if record.expires_at > datetime.now(UTC) else "expired"
        facts.append(f"{verb} {moment(record.expires_at)}")
    name = _cut(title) if title else record.id
    return f"{styled(name, 'name')}  {styled('  '.join([*facts, *details]), 'faint')}"


def whole(record: Record) -> list[str]:
    return [heading(record, f"version {record.version}", in_full=True), *_body(record)]


def brief(record: Record, *details: str) -> list[str]:
    return [heading(record, *details), INDENT + plain(preview(record.content))]


def version(state: Version) -> list[str]:
    change = f"version {state.version}, {'deleted' if state.deleted else 'stored'}"
    return [heading(state, f"{change} {iso(state.changed_at)}", in_full=True), *_body(state)]


def neighbours(records: Iterable[Record]) -> list[str]:
    return [INDENT + styled(f"| {each.id}: {preview(each.content)}", "faint") for each in records]


def entry(listed: TimelineEntry) -> list[str]:
    lines = brief(listed.record)
    if mention := listed.mention:
        # Its dates were read on its writer's clock.
        zone = listed.record.written_at.tzinfo
        lines.append(f"{INDENT}mentions {styled(mention.text, 'match')}: {span(mention, zone)}")
    return lines


def tag(fields: Mapping[str, Any]) -> str:
    """A tag's JSON in a few words."""
    if fields["kind"] == "term":
        return plain(fields["term"]) + (f" ({fields['count']})" if fields["count"] > 1 else "")
    if fields["kind"] == "link":
        return plain(f"{fields['cue']} -> {fields['tag']}")
    if fields["kind"] == "vector":
        return f"{fields['dimensions']} dimensions, from character {fields['start']}"
    if fields["kind"] == "field":
        return plain(f"{fields['label']}: {fields['value']} {fields['unit']}".rstrip())
    interval = Interval(
        datetime.fromisoformat(fields["start"]), datetime.fromisoformat(fields["end"])
    )
    marks = "".join(f" ({mark})" for mark in ("ambiguous", "relative") if fields[mark])
    return f"{plain(fields['text'])}: {span(interval, UTC)}{marks}"


def tags(derived: Iterable[DerivedTag]) -> Iterator[str]:
    """Tags under the plugin version that made them: terms on one line, others on a line each."""
    for plugin, made in groupby(derived, lambda each: f"{each.plugin} {each.plugin_version}"):
        yield styled(plugin, "name")
        for kind, same in groupby(made, lambda each: each.kind):
            texts = [tag(each.to_json()) for each in same]
            for text in [", ".join(texts)] if kind == "term" else texts:
                yield f"{INDENT}{styled(kind, 'faint')}  {text}"


def preview(content: str) -> str:
    """The start of a text, on one line."""
    start = " ".join(content[:PREVIEW_LENGTH].split())
    return start if len(content) <= PREVIEW_LENGTH else f"{start}..."


def note_page(page: Page[Any], nothing: str, timezone: str | None = None) -> None:
    """Say how the times were read, and what lies beyond this page."""
    for option, interval in ("--about", page.about), ("--written", page.written):
        if interval:
            zone = ZoneInfo(timezone) if timezone else None
            is_utc = datetime.now().astimezone().tzname() == "UTC"
            name = timezone or ("UTC" if is_utc else "local time")
            note(f"{option} was taken as {span(interval, zone)} ({name})")
    if not page:
        note(nothing)
    of_total = f" of {page.total:,}" if (page.total or 0) > len(page) else ""
    if page.next_cursor:
        note(f"{len(page):,}{of_total} shown; for the next page, add --cursor {page.next_cursor}")
    elif page and of_total:
        note(f"{len(page):,}{of_total} shown")


def _body(record: Record) -> list[str]:
    texts = record.content.replace("\r\n", "\n").split("\n") if record.content else []
    lines = [text and INDENT + plain(text) for text in texts]
    if record.data is not None:
        lines.append(
            INDENT + styled(f"data {json.dumps(record.data, ensure_ascii=False)}", "faint")
        )
    return lines


def _few_properties(record: Record, query: str, *, is_note: bool) -> list[str]:
    """Those that fit on a line, in their own order. Ones that the query names are chosen first."""
    asked = {word.removesuffix("s") for word in WORD.findall(query.casefold())}

    def rank(text: str) -> tuple[bool, bool]:
        label, _, value = text.partition(":")
        words = {word.removesuffix("s") for word in WORD.findall(value.casefold())}
        return label not in FIRST_LABELS, words.isdisjoint(asked)

    candidates = _worth_showing(record.properties) if is_note else record.properties
    chosen, room = set(), PROPERTIES_WIDTH
    for text in sorted(candidates, key=rank):
        if (width := len(_cut(text)) + 2) <= room:
            chosen.add(text)
            room -= width
    shown = [_cut(text) for text in candidates if text in chosen]
    more = len(candidates) - len(shown)
    return [*shown, f"(+{more} more)"] if more and not is_note else shown


def _worth_showing(properties: list[str]) -> list[str]:
    """A note's properties, less its addresses, its markup, and values that it gives twice."""
    by_value: dict[str, str] = {}
    for text in properties:
        label, _, value = text.partition(":")
        if label not in NOTE_LABELS and "://" not in value and "[[" not in value:
            by_value.setdefault(text if value.isdecimal() else value.casefold(), text)
    return list(by_value.values())


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 3]}..."
