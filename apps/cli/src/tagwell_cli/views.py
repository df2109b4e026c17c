"""How records, hits and tags read to a person. Each view gives lines that are safe to print."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, time
from itertools import groupby
from typing import Any

from tagwell import DerivedTag, Hit, Interval, Page, Record, Snippet, TimelineEntry, Version
from tagwell_cli.terminal import note, plain, styled

INDENT = "    "
PREVIEW_LENGTH = 300
PROPERTIES_SHOWN = 8
# The ends of an interval that is open on one side.
EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def iso(when: datetime) -> str:
    return when.isoformat().replace("+00:00", "Z")


def moment(when: datetime) -> str:
    """ISO 8601 in UTC, as short as it can be."""
    return when.date().isoformat() if when.time() == time() else iso(when)


def span(interval: Interval) -> str:
    start = "the beginning" if interval.start == EARLIEST else moment(interval.start)
    return f"{start} onwards" if interval.end == LATEST else f"{start} up to {moment(interval.end)}"


def heading(record: Record, *details: str, in_full: bool = False) -> str:
    properties = record.properties
    if not in_full and len(properties) > PROPERTIES_SHOWN + 1:
        # Importers put a part's page or section last.
        more = f"(+{len(properties) - PROPERTIES_SHOWN} more)"
        properties = [*properties[: PROPERTIES_SHOWN - 2], more, *properties[-2:]]
    facts = [moment(record.written_at.replace(microsecond=0)), *properties]
    if record.thread is not None:
        facts.append(f"in {record.thread}")
    if record.supersedes:
        facts.append(f"supersedes {', '.join(record.supersedes)}")
    if record.superseded_by is not None:
        facts.append(f"superseded by {record.superseded_by}")
    if record.expires_at:
        verb = "expires" if record.expires_at > datetime.now(UTC) else "expired"
        facts.append(f"{verb} {moment(record.expires_at)}")
    return f"{styled(record.id, 'name')}  {styled('  '.join([*facts, *details]), 'faint')}"


def whole(record: Record) -> list[str]:
    return [heading(record, f"version {record.version}", in_full=True), *_body(record)]


def brief(record: Record, *details: str) -> list[str]:
    return [heading(record, *details), INDENT + plain(preview(record.content))]


def version(state: Version) -> list[str]:
    change = f"version {state.version}, {'deleted' if state.deleted else 'stored'}"
    return [heading(state, f"{change} {iso(state.changed_at)}", in_full=True), *_body(state)]


def neighbours(records: Iterable[Record]) -> list[str]:
    return [INDENT + styled(f"| {each.id}: {preview(each.content)}", "faint") for each in records]


def hit(found: Hit) -> Iterator[str]:
    snippet = found.snippet
    details = [f"score {found.score:.3g}"]
    if not found.matched:
        details.append("from context only")
    elif words := dict.fromkeys(snippet.text[start:end] for start, end in snippet.marks):
        details.append(f"matched {', '.join(words)}")
    yield heading(found.record, *details)
    yield from neighbours(found.before)
    yield INDENT + _marked(snippet)
    if found.dates:
        yield INDENT + styled("; ".join(map(str, found.dates)), "faint")
    yield from neighbours(found.after)
    for part in found.explanation:
        plugin = part.plugin and f"({part.plugin} {part.plugin_version})"
        cause = " ".join(filter(None, [part.signal, part.tag, plugin]))
        yield INDENT + styled(f"{part.score:+7.3f}  {cause}", "faint")


def entry(listed: TimelineEntry) -> list[str]:
    lines = brief(listed.record)
    if mention := listed.mention:
        lines.append(f"{INDENT}mentions {styled(mention.text, 'match')}: {span(mention)}")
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
    return f"{plain(fields['text'])}: {span(interval)}{marks}"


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


def note_page(page: Page[Any], nothing: str) -> None:
    """Say how the times were read, and what lies beyond this page."""
    for option, interval in ("--about", page.about), ("--written", page.written):
        if interval:
            note(f"{option} was taken as {span(interval)} (UTC)")
    if not page:
        note(nothing)
    of_total = f" of {page.total:,}" if page.total else ""
    if page.next_cursor:
        note(f"{len(page):,}{of_total} shown; for the next page, add --cursor {page.next_cursor}")
    elif page and page.total and page.total > len(page):
        note(f"{len(page):,}{of_total} shown")


def _body(record: Record) -> list[str]:
    texts = record.content.replace("\r\n", "\n").split("\n") if record.content else []
    lines = [text and INDENT + plain(text) for text in texts]
    if record.data is not None:
        lines.append(
            INDENT + styled(f"data {json.dumps(record.data, ensure_ascii=False)}", "faint")
        )
    return lines


def _marked(snippet: Snippet) -> str:
    text = snippet.text.replace("\r", " ").replace("\n", " ")
    pieces, done = [], 0
    for start, end in sorted(snippet.marks):
        if start >= done:
            pieces += [plain(text[done:start]), styled(text[start:end], "match")]
            done = end
    return "".join([*pieces, plain(text[done:])])
