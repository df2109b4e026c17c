"""Read JSON and JSON Lines of any size, one conversation or line at a time."""

import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import IO, Any, NamedTuple

import ijson

import tagwell
from tagwell_importers.chats.messages import MALFORMED

# The most JSON that is held at once: one conversation, message or line.
ENTRY_LENGTH = 128 * 2**20
DEPTH = 200
CHUNK_LENGTH = 2**18
HEAD_LINES = 30

ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
HIGH_SURROGATE = re.compile(r"\\ud[89ab]..", re.IGNORECASE)
NEXT_VALUE = re.compile(r"\S")


class Found(NamedTuple):
    path: str
    """Such as `chats.list.*.id`, where `*` stands for any index of an array."""
    indexes: tuple[int, ...]
    value: Any


class JsonImporter(tagwell.Importer):
    """An importer that knows its files by their JSON keys."""

    def recognizes(self, source: tagwell.Source) -> bool:
        # Someone who maps columns wants the file read as a table.
        is_json = source.head_text.lstrip().startswith(("{", "["))
        return is_json and not self.options.get("map") and self.fits(source.head_text)

    def fits(self, head: str) -> bool:
        """Whether JSON that starts with `head` is in this format."""
        raise NotImplementedError

    def recognizes_any(self, folder: tagwell.Folder, pattern: re.Pattern[str]) -> bool:
        """Whether a file in `folder` has a name that fits `pattern`, and is in this format."""
        files = map(folder.file, filter(pattern.fullmatch, folder.names()))
        return any(file and self.recognizes(file) for file in files)


def values_at(source: tagwell.Source, *paths: str) -> Iterator[Found]:
    """Each value at one of `paths`, in the file's order. Nothing else is kept in memory."""
    with source.open_text() as stream:
        feed = _Feed(stream)
        events = ijson.basic_parse(feed, buf_size=CHUNK_LENGTH)
        try:
            for path, indexes, event, value in _walk(events, paths):
                if path in paths:
                    yield Found(path, tuple(indexes), _built(event, value, events))
                feed.held = 0
        except ijson.JSONError as error:
            # ijson's message is bytes if its excerpt of the file cuts a character.
            cause = re.split(r"\n|\\n", str(error).removeprefix("b'"))[0]
            raise tagwell.InputError(
                f"the JSON is damaged or cut short ({cause}); what came before was read"
            ) from None


@lru_cache(maxsize=HEAD_LINES + 1)
def paths_in(head: str) -> frozenset[str]:
    """The paths of the values in the start of a JSON text."""
    paths = set()
    with suppress(ijson.JSONError, tagwell.InputError):
        for path, *_ in _walk(ijson.basic_parse(_Feed(io.StringIO(head))), ()):
            paths.add(path)
    return frozenset(paths)


def any_line_has(head: str, *signatures: set[str]) -> bool:
    """Whether one of the first lines of JSON Lines has all the paths of one signature."""
    lines = head.split("\n", HEAD_LINES)[:HEAD_LINES]
    return any(signature <= paths_in(line) for line in lines for signature in signatures)


def json_lines(
    stream: IO[str], label: str
) -> Iterator[dict[str, Any] | tagwell.Skipped | tagwell.Problem]:
    """Each line's object. A damaged line, as in a file still being written, gives a warning."""
    decoder = json.JSONDecoder()
    for number, line in enumerate(bounded_lines(stream), 1):
        position = 0
        # Two writers at once can leave two objects on one line.
        while start := NEXT_VALUE.search(line, position):
            try:
                value, position = decoder.raw_decode(line, start.start())
            except (ValueError, RecursionError):
                yield tagwell.Problem(label, "skipped, as it is not JSON", number, refused=False)
                yield MALFORMED
                break
            yield value if isinstance(value, dict) else MALFORMED


def bounded_lines(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(ENTRY_LENGTH + 1):
        if len(line) > ENTRY_LENGTH:
            raise _too_long()
        yield line


def _walk(
    events: Iterator[tuple[str, Any]], taken: Collection[str]
) -> Iterator[tuple[str, list[int], str, Any]]:
    """The first event of each value. The caller consumes the rest of a value at a `taken` path.

    ijson's own paths are not used: they have no indexes, and no limit on depth.
    """
    prefixes: list[str] = []
    indexes: list[int] = []
    path = ""
    for event, value in events:
        if event == "map_key":
            path = prefixes[-1] + value[:100]
        elif event in ("end_map", "end_array"):
            path = prefixes.pop().removesuffix(".")
            if event == "end_array":
                indexes.pop()
        else:
            if path.endswith("*") and indexes:
                indexes[-1] += 1
            yield path, indexes, event, value
            if event in ("start_map", "start_array") and path not in taken:
                prefixes.append(f"{path}." if path else "")
                if len(prefixes) > DEPTH:
                    raise _too_deep()
                if event == "start_array":
                    path = prefixes[-1] + "*"
                    indexes.append(-1)


def _built(event: str, value: Any, events: Iterator[tuple[str, Any]]) -> Any:
    """The value that starts with this event."""
    builder, depth = ijson.ObjectBuilder(), 0
    while True:
        builder.event(event, float(value) if type(value) is Decimal else value)
        if event in ("start_map", "start_array"):
            if (depth := depth + 1) > DEPTH:
                raise _too_deep()
        elif event in ("end_map", "end_array"):
            depth -= 1
        if not depth:
            return builder.value
        event, value = next(events)


class _Feed:
    """Text as UTF-8 for ijson, with each lone surrogate escape replaced.

    Exports hold such halves of an emoji, and ijson stops at one or swallows the next character.
    """

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._rest = stream, ""
        self.held = 0

    def read(self, size: int) -> bytes:
        if not size:  # ijson asks for nothing, to learn the type
            return b""
        more = self._stream.read(CHUNK_LENGTH)
        self.held += len(more)
        if self.held > ENTRY_LENGTH:
            raise _too_long()
        text = self._rest + more
        end = _before_last_escape(text) if len(more) == CHUNK_LENGTH else len(text)
        text, self._rest = text[:end], text[end:]
        if SURROGATE.search(text):
            text = ESCAPE.sub(lambda escape: escape[1] or "\ufffd", text)
        return text.encode(errors="replace")


def _before_last_escape(text: str) -> int:
    """Where to cut `text` so that neither an escape nor a surrogate pair is split."""

    def escape_start(backslash: int) -> int:
        return backslash - (backslash - len(text[:backslash].rstrip("\\"))) % 2

    if (backslash := text.rfind("\\", -6)) < 0:
        return len(text)
    cut = escape_start(backslash)
    return escape_start(cut - 6) if HIGH_SURROGATE.fullmatch(text, cut - 6, cut) else cut


def _too_long() -> tagwell.InputError:
    return tagwell.InputError(
        f"a conversation or line is longer than the limit of {ENTRY_LENGTH:,} characters"
    )


def _too_deep() -> tagwell.InputError:
    return tagwell.InputError(f"the JSON is nested deeper than the limit of {DEPTH} levels")
