"""Read JSON and JSON Lines of any size, one conversation or line at a time."""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple

import tagwell
from tagwell_importers.chats.messages import MALFORMED
from tagwell_importers.json_cursor import JsonCursor

# The most JSON that is held at once: one conversation, message or line.
ENTRY_LENGTH = 128 * 2**20
DEPTH = 200
HEAD_LINES = 30
KEY_LENGTH = 100

DECODER = json.JSONDecoder(strict=False)
NEXT_VALUE = re.compile(r"\S")
# A key with its colon, or else a bracket or a value. The text may end in the middle of a string.
TOKEN = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*+:|("(?:[^"\\]++|\\.)*+"?|[\[\]{}]|[\w.+-]++)')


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
        cursor = JsonCursor(stream.read, DECODER, _check_length)
        try:
            while cursor.peek():
                yield from _walk(cursor, "", (), paths)
        except RecursionError:
            raise tagwell.InputError("the JSON is nested deeper than the limit") from None
        except (tagwell.InputError, UnicodeError):
            raise
        except ValueError as error:
            cause = f"line {cursor.line}: {getattr(error, 'msg', error)}"
            raise tagwell.InputError(
                f"the JSON is damaged or cut short ({cause}); what came before was read"
            ) from None


@lru_cache(maxsize=HEAD_LINES + 1)
def paths_in(head: str) -> frozenset[str]:
    """The paths of the values in the start of a JSON text."""
    paths, path = set(), ""
    parents: list[str] = []
    for token in TOKEN.finditer(head):
        key, value = token.groups()
        if value is None:
            path = _joined(parents[-1] if parents else "", key[:KEY_LENGTH])
            continue
        if value in "]}":
            path = parents.pop() if parents else ""
        else:
            paths.add(path)
        if value in "[{":
            parents.append(path)
            path = _joined(path, "*")
        if not 0 < len(parents) <= DEPTH:
            break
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
        _check_length(line)
        yield line


def _walk(
    cursor: JsonCursor, path: str, indexes: tuple[int, ...], wanted: Collection[str]
) -> Iterator[Found]:
    """Consume one value. One that may be as large as the file is entered, not decoded whole."""
    opening = cursor.peek()
    is_array, is_on_the_way = opening == "[", any(w.startswith(_joined(path, "")) for w in wanted)
    if path in wanted or not (is_array or (opening == "{" and is_on_the_way)):
        value, _ = cursor.decode()
        if path in wanted:
            yield Found(path, indexes, value)
        return
    cursor.advance()
    index = 0
    while cursor.peek() != ("]" if is_array else "}"):
        if is_array:
            yield from _walk(cursor, _joined(path, "*"), (*indexes, index), wanted)
            index += 1
            continue
        key, _ = cursor.decode()
        if cursor.peek() != ":":
            raise ValueError("Expecting ':' delimiter")
        cursor.advance()
        yield from _walk(cursor, _joined(path, str(key)[:KEY_LENGTH]), indexes, wanted)
    cursor.advance()


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _check_length(held: str) -> None:
    if len(held) > ENTRY_LENGTH:
        raise tagwell.InputError(
            f"a conversation or line is longer than the limit of {ENTRY_LENGTH:,} characters"
        )
