"""JSON Lines, a JSON array, or objects that are each spread over several lines."""

import re
from collections.abc import Iterator
from json import JSONDecodeError
from typing import Any

from tagwell import Problem, limits
from tagwell_importers.json_cursor import CHUNK_LENGTH, JsonCursor, next_value, ran_out
from tagwell_importers.problems import Unreadable
from tagwell_importers.rows.plain_lines import plain_fields
from tagwell_importers.rows.text import Text, undecoded
from tagwell_importers.rows.values import JSON, TOO_DEEP, RawRow, Row, kind_of

UP_TO_NEXT_VALUE = r"""(?:[^",\[]++|"(?:[^"\\]++|\\.)*+")*+[,\[]"""
TOO_LONG = f"the row is longer than the limit of {limits.LINE_BYTES >> 20} MiB"
SKIPPED = "skipped a comment or a code fence"
TOO_MANY = (
    f"one object holds more than the limit of {limits.JSON_VALUES_PER_ROW:,} values; "
    "give the records as an array or as JSON Lines"
)
CUT_OFF = "the file is cut off"
# A comment, or the code fence that a chat model puts around its JSON.
REMARK = re.compile(r"[ \t]*+(?:#|//|```).*")


def json_rows(text: Text, *, fast: bool) -> Iterator[Row | Problem]:
    """With `fast`, a line that needs no mapping comes as a record's fields."""
    return _by_line(text, fast) if _is_json_lines(text.head) else _by_value(text)


def _is_json_lines(head: str) -> bool:
    lines = (line for line in head.split("\n") if line.strip() and not REMARK.match(line))
    first, second = next(lines, ""), next(lines, "")
    first = first.strip()
    if first.startswith("["):
        of_objects = first[1:].lstrip()[:1] in ("", "{", "]")
        return not of_objects or (first.endswith("]") and bool(second))
    spread = first.startswith("{") and not first.rstrip(",").endswith("}")
    return not (spread and second.lstrip().startswith('"'))


def _by_line(text: Text, fast: bool) -> Iterator[Row | Problem]:
    """A bad line does not affect the others."""
    for number, line in enumerate(text.lines(limits.LINE_BYTES), 1):
        if line is None:
            yield Problem(text.name, TOO_LONG, number)
            continue
        if fast and len(line) < CHUNK_LENGTH and (fields := plain_fields(line)):
            fields["line"] = number
            yield fields
            continue
        if _too_many_values(line):
            yield Problem(text.name, TOO_MANY, number)
            continue
        if undecoded(line):
            yield Problem(text.name, text.not_text, number)
            continue
        place = 0 if line.startswith("{") else next_value(line, 0)
        if not line.startswith("{") and REMARK.match(line):
            yield Problem(text.name, SKIPPED, number, refused=False)
            continue
        try:
            while place < len(line):
                value, place = JSON.raw_decode(line, place)
                if type(value) is not tuple and next_value(line, place) < len(line):
                    raise JSONDecodeError("expecting an object", line, 0)
                yield row_of(text.name, value, number)
                place = next_value(line, place)
        except JSONDecodeError as error:
            cut = line.startswith("{") and not line.endswith("\n") and ran_out(error)
            cause = f"{CUT_OFF}: this line is not whole JSON" if cut else _not_json(error)
            yield Problem(text.name, cause, number)
        except RecursionError:
            yield Problem(text.name, TOO_DEEP, number)


def _by_value(text: Text) -> Iterator[RawRow | Problem]:
    def check(held: str) -> None:
        if len(held) >= limits.LINE_BYTES:
            raise Unreadable(f"{TOO_LONG}; the rest was not read", cursor.line)
        if _too_many_values(held):
            raise Unreadable(TOO_MANY, cursor.line)

    cursor, in_array, item = JsonCursor(text.read, JSON, check), False, 0
    while character := cursor.peek():
        if character == ("]" if in_array else "["):
            in_array = not in_array
            cursor.advance()
        elif character in "#/`" and cursor.skip_line(REMARK):
            yield Problem(text.name, SKIPPED, cursor.line, refused=False)
        else:
            line, item = cursor.line, item + 1
            value, source = _decoded(cursor)
            if undecoded(source):
                yield Problem(text.name, f"item {item}: {text.not_text}", line)
            else:
                yield row_of(text.name, value, line, item)
    if in_array:
        raise Unreadable(f"{CUT_OFF}: its array is never closed", cursor.line)


def _decoded(cursor: JsonCursor) -> tuple[Any, str]:
    try:
        return cursor.decode()
    except RecursionError:
        cause = f"{TOO_DEEP}; the rest was not read"
    except JSONDecodeError as error:
        cause = f"not valid JSON: {_reason(error)}; the rest was not read"
        if ran_out(error):
            cause = f"{CUT_OFF}, or the JSON that starts here is not valid"
    raise Unreadable(cause, cursor.line)


def row_of(source: str, value: Any, line: int, item: int = 0) -> RawRow | Problem:
    if type(value) is tuple:
        names, values = zip(*value, strict=True) if value else ((), ())
        return RawRow(line, names, values, item)
    cause = f'expected a JSON object such as {{"content": "..."}}, not {kind_of(value)}'
    return Problem(source, f"item {item}: {cause}" if item else cause, line)


def _too_many_values(text: str) -> bool:
    """Counted before decoding, since a decoded value takes many times the room of its text."""
    most = limits.JSON_VALUES_PER_ROW
    if len(text) <= most or text.count(",") + text.count("[") <= most:
        return False
    return bool(re.match(f"(?:{UP_TO_NEXT_VALUE}){{{most}}}+", text))


def _not_json(error: JSONDecodeError) -> str:
    return f"not valid JSON at column {error.pos + 1}: {_reason(error)}"


def _reason(error: JSONDecodeError) -> str:
    if error.doc[error.pos : error.pos + 1] == "\n" and "control" in error.msg:
        return "the line ends inside a string"
    if error.doc[max(0, error.pos - 200) : error.pos + 1].replace(" ", "").endswith((",}", ",\n}")):
        return "there is a comma before the closing brace"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
