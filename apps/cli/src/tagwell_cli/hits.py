"""How a hit reads in the terminal: what it is, the passage, and where to open it."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from tagwell import Hit, Memory, NoteFile, Record, Snippet, limits
from tagwell_cli import terminal, views
from tagwell_cli.terminal import plain, styled
from tagwell_cli.views import INDENT

TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".org", ".canvas")
# How much of a record's start, and of a matched line, is looked for in the file.
ANCHOR_LENGTH = 60
WORDS_SHOWN = 5
STATUS = {"changed": "the file has changed since it was read", "gone": "the file is gone"}


class Place(NamedTuple):
    file: NoteFile
    line: int | None

    def to_json(self) -> dict[str, Any]:
        return {**self.file._asdict(), **({"line": self.line} if self.line else {})}


def show_hits(memory: Memory, hits: Iterable[Hit], query: str, as_json: bool) -> None:
    """Print hits. One that was read from a file says where, and whether the file has changed.

    Args:
        memory: Where they were found.
        hits: The hits.
        query: What was asked. Properties that share words with it are shown first.
        as_json: Print a line of JSON for each.
    """
    for hit in hits:
        home = hit.namespace
        file = (memory.store.namespace(home) if home else memory).file_of(hit.record.id)
        place = file and Place(file, _line(hit, Path(file.path)))
        if as_json:
            terminal.show_json(hit.to_json() | ({"file": place.to_json()} if place else {}))
        else:
            elsewhere = [f"in namespace {home}"] if home not in (None, memory.namespace) else []
            terminal.show(*_lines(hit, query, place, elsewhere))


def _lines(hit: Hit, query: str, place: Place | None, details: list[str]) -> Iterator[str]:
    record, snippet = hit.record, hit.snippet
    title = _value(record, "title") if place else None
    # A search with filters and no query is a list, and scores nothing.
    details = [*details, *[f"score {hit.score:.3g}"] * bool(query.strip())]
    words = list(dict.fromkeys(snippet.text[start:end] for start, end in snippet.marks))
    if not hit.matched:
        details.append("from context only" if record.thread else "by topic only")
    elif words and not title:
        details.append(f"matched {', '.join(words[:WORDS_SHOWN])}")
    yield views.heading(record, *details, title=title, query=query)
    yield from views.neighbours(hit.before)
    # A note that is only front matter has its title as its text.
    if record.content != title:
        yield INDENT + _marked(snippet)
    if hit.dates:
        yield INDENT + styled("; ".join(map(str, hit.dates)), "faint")
    yield from views.neighbours(hit.after)
    if place:
        yield INDENT + _where(record, place, shows_id=bool(title))
    for part in hit.explanation:
        plugin = part.plugin and f"({part.plugin} {part.plugin_version})"
        cause = " ".join(filter(None, [part.signal, part.tag, plugin]))
        yield INDENT + styled(f"{part.score:+7.3f}  {cause}", "faint")


def _where(record: Record, place: Place, *, shows_id: bool) -> str:
    """`path:line`, which editors' terminals open as it is, and others as a hyperlink."""
    path, status = Path(place.file.path), place.file.status
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    text = plain(f"{shown}:{place.line}" if place.line else str(shown))
    if status != "gone" and sys.stdout.isatty() and os.getenv("TERM") != "dumb":
        text = f"\x1b]8;;{_url(path, place.line, _value(record, 'page'))}\x1b\\{text}\x1b]8;;\x1b\\"
    if shows_id and not (path.as_posix().endswith(record.id) and record.id.endswith(path.name)):
        text += styled(f"  id {record.id}", "faint")
    return f"{text}  {styled(f'({STATUS[status]})', 'match')}" if status in STATUS else text


def _url(path: Path, line: int | None, page: str | None) -> str:
    if line and (pattern := os.getenv("TAGWELL_LINK")):
        return plain(pattern.replace("{path}", quote(path.as_posix())).replace("{line}", str(line)))
    return path.as_uri() + (f"#{line}" if line else f"#page={quote(page)}" if page else "")


def _line(hit: Hit, path: Path) -> int | None:
    """The line of the first match in the file as it is now, or else of the record's start."""
    try:
        is_text = path.suffix.lower() in TEXT_SUFFIXES and path.is_file()
        if not is_text or path.stat().st_size > limits.CONTENT_BYTES:
            return None
        text = path.read_text("utf-8", "replace")
    except OSError:
        return None
    content, snippet = hit.record.content, hit.snippet
    if content == _value(hit.record, "title"):
        return 1
    start = text.find(content[:ANCHOR_LENGTH])
    anchors = [content.partition("\n")[0]]
    if snippet.marks:
        # From the match to the end of its line, then the matched word alone.
        first, end = min(snippet.marks)
        rest = snippet.text[first : first + ANCHOR_LENGTH].rstrip(".… ")
        anchors[:0] = rest, rest.partition("\n")[0], snippet.text[first:end]
    places = (text.find(anchor[:ANCHOR_LENGTH], max(start, 0)) for anchor in anchors)
    return next((text.count("\n", 0, place) + 1 for place in places if place >= 0), None)


def _value(record: Record, label: str) -> str | None:
    pairs = (each.partition(":") for each in record.properties)
    return next((value for name, _, value in pairs if name == label), None)


def _marked(snippet: Snippet) -> str:
    text = snippet.text.replace("\r", " ").replace("\n", " ")
    pieces, done = [], 0
    for start, end in sorted(snippet.marks):
        if start >= done:
            pieces += [plain(text[done:start]), styled(text[start:end], "match")]
            done = end
    return re.sub(r"[ \t]+", " ", "".join([*pieces, plain(text[done:])]))
