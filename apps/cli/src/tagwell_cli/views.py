"""How records, hits and tags read to a person. Each view gives lines that are safe to print."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from itertools import groupby
from typing import Any

from tagwell.contracts.hits import Hit, Snippet
from tagwell.contracts.pages import Page
from tagwell.contracts.records import Record, Version
from tagwell.contracts.tags import Interval
from tagwell.contracts.timeline import TimelineEntry
from tagwell.contracts.times import EARLIEST, LATEST, iso
from tagwell_cli.terminal import note, plain, styled

INDENT = "    "
GLIMPSE_LENGTH = 300


def moment(when: datetime) -> str:
    """ISO 8601 in UTC, as short as it can be."""
    return when.date().isoformat() if when.time() == time() else iso(when)


def stretch(interval: Interval) -> str:
    start = "the beginning" if interval.start == EARLIEST else moment(interval.start)
    return f"{start} onwards" if interval.end == LATEST else f"{start} up to {moment(interval.end)}"


def heading(record: Record, *details: str) -> str:
    facts = [moment(record.written_at.replace(microsecond=0)), *record.properties]
    if record.thread is not None:
        facts.append(f"in {record.thread}")
    return f"{styled(record.id, 'name')}  {styled('  '.join([*facts, *details]), 'faint')}"


def whole(record: Record) -> list[str]:
    return [heading(record, f"version {record.version}"), *_body(record.content)]


def brief(record: Record, *details: str) -> list[str]:
    return [heading(record, *details), INDENT + plain(glimpse(record.content))]


def version(state: Version) -> list[str]:
    change = f"version {state.version}, {'deleted' if state.deleted else 'stored'}"
    return [heading(state, f"{change} {iso(state.changed_at)}"), *_body(state.content)]


def neighbours(records: Iterable[Record]) -> list[str]:
    return [INDENT + styled(f"| {each.id}: {glimpse(each.content)}", "faint") for each in records]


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
    yield from neighbours(found.after)
    for part in found.explanation:
        maker = part.plugin and f"({part.plugin} {part.plugin_version})"
        cause = " ".join(filter(None, [part.signal, part.tag, maker]))
        yield INDENT + styled(f"{part.score:+7.3f}  {cause}", "faint")


def entry(listed: TimelineEntry) -> list[str]:
    lines = brief(listed.record)
    if mention := listed.mention:
        lines.append(f"{INDENT}mentions {styled(mention.text, 'match')}: {stretch(mention)}")
    return lines


def tag(fields: Mapping[str, Any]) -> str:
    """A tag's JSON in a few words."""
    if fields["kind"] == "term":
        return plain(fields["term"]) + (f" ({fields['count']})" if fields["count"] > 1 else "")
    if fields["kind"] == "link":
        return plain(f"{fields['cue']} -> {fields['tag']}")
    interval = Interval(
        datetime.fromisoformat(fields["start"]), datetime.fromisoformat(fields["end"])
    )
    marks = "".join(f" ({mark})" for mark in ("ambiguous", "relative") if fields[mark])
    return f"{plain(fields['text'])}: {stretch(interval)}{marks}"


def tags(derived: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Tags under the plugin version that made them: terms run on, the others a line each."""
    for maker, made in groupby(derived, lambda each: f"{each['plugin']} {each['plugin_version']}"):
        yield styled(maker, "name")
        for kind, same in groupby(made, lambda each: each["kind"]):
            texts = list(map(tag, same))
            for text in [", ".join(texts)] if kind == "term" else texts:
                yield f"{INDENT}{styled(kind, 'faint')}  {text}"


def glimpse(content: str) -> str:
    """The start of a text, on one line."""
    start = " ".join(content[:GLIMPSE_LENGTH].split())
    return start if len(content) <= GLIMPSE_LENGTH else f"{start}..."


def note_page(page: Page[Any], nothing: str) -> None:
    """Say how the times were read, and what lies beyond this page."""
    for option, interval in ("--about", page.about), ("--written", page.written):
        if interval:
            note(f"{option} was taken as {stretch(interval)} (UTC)")
    if not page:
        note(nothing)
    of_total = f" of {page.total:,}" if page.total else ""
    if page.next_cursor:
        note(f"{len(page):,}{of_total} shown; for the next page, add --cursor {page.next_cursor}")
    elif page and page.total and page.total > len(page):
        note(f"{len(page):,}{of_total} shown")


def _body(content: str) -> list[str]:
    lines = content.replace("\r\n", "\n").split("\n") if content else []
    return [line and INDENT + plain(line) for line in lines]


def _marked(snippet: Snippet) -> str:
    text = snippet.text.replace("\r", " ").replace("\n", " ")
    pieces, done = [], 0
    for start, end in sorted(snippet.marks):
        if start >= done:
            pieces += [plain(text[done:start]), styled(text[start:end], "match")]
            done = end
    return "".join([*pieces, plain(text[done:])])
