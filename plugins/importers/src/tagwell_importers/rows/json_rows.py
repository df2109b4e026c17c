"""JSON Lines, a JSON array, or objects that are each spread over several lines."""

import re
from collections.abc import Iterator
from json import JSONDecodeError
from typing import Any

from tagwell import Problem, limits
from tagwell_importers.problems import Unreadable
from tagwell_importers.rows.plain_lines import plain_fields
from tagwell_importers.rows.text import Text, undecoded
from tagwell_importers.rows.values import JSON, TOO_DEEP, RawRow, Row, kind_of
from tagwell_importers.sources.files import BOM

CHUNK = 1 << 18
UP_TO_NEXT_VALUE = r"""(?:[^",\[]++|"(?:[^"\\]++|\\.)*+")*+[,\[]"""
BETWEEN_VALUES = re.compile(rf"[\s,{BOM}\x1e]*")
TOO_LONG = f"the row is longer than the limit of {limits.LINE_BYTES >> 20} MiB"
SKIPPED = "skipped a comment or a code fence"
TOO_MANY = (
    f"one object holds more than the limit of {limits.JSON_VALUES_PER_ROW:,} values; "
    "give the records as an array or as JSON Lines"
)
CUT_OFF = "the file is cut off"
# A comment, or the code fence that a chat model puts around its JSON.
REMARK = re.compile(r"[ \t]*+(?:#|//|```).*")
# A value that is cut short fails at most this far from the cut, unless it is in a string.
LONGEST_TOKEN = len("\\ud83d\\ude00")


def json_rows(text: Text, *, fast: bool) -> Iterator[Row | Problem]:
    """With `fast`, a line that needs no mapping comes as a record's fields."""
    return _by_line(text, fast) if _is_json_lines(text.head) else _Stream(text).rows()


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
        if fast and len(line) < CHUNK and (fields := plain_fields(line)):
            fields["line"] = number
            yield fields
            continue
        if _too_many_values(line):
            yield Problem(text.name, TOO_MANY, number)
            continue
        if undecoded(line):
            yield Problem(text.name, text.not_text, number)
            continue
        place = 0 if line.startswith("{") else _next_value(line, 0)
        if not line.startswith("{") and REMARK.match(line):
            yield Problem(text.name, SKIPPED, number, refused=False)
            continue
        try:
            while place < len(line):
                value, place = JSON.raw_decode(line, place)
                if type(value) is not tuple and _next_value(line, place) < len(line):
                    raise JSONDecodeError("expecting an object", line, 0)
                yield row_of(text.name, value, number)
                place = _next_value(line, place)
        except JSONDecodeError as error:
            cut = line.startswith("{") and not line.endswith("\n") and _ran_out(error)
            cause = f"{CUT_OFF}: this line is not whole JSON" if cut else _not_json(error)
            yield Problem(text.name, cause, number)
        except RecursionError:
            yield Problem(text.name, TOO_DEEP, number)


class _Stream:
    """Decodes one value at a time from a window on the text, so memory stays flat."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._window = ""
        self._place = 0
        self._line = 1

    def rows(self) -> Iterator[RawRow | Problem]:
        in_array, item = False, 0
        while character := self._peek():
            if character == ("]" if in_array else "["):
                in_array = not in_array
                self._advance(self._place + 1)
                continue
            if character in "#/`" and self._skip_remark():
                yield Problem(self._text.name, SKIPPED, self._line, refused=False)
                continue
            line, item = self._line, item + 1
            value, undecodable = self._decode()
            if undecodable:
                yield Problem(self._text.name, f"item {item}: {self._text.not_text}", line)
            else:
                yield row_of(self._text.name, value, line, item)
        if in_array:
            raise Unreadable(f"{CUT_OFF}: its array is never closed", self._line)

    def _peek(self) -> str:
        while True:
            self._advance(_next_value(self._window, self._place))
            if self._place < len(self._window) or not self._widen():
                return self._window[self._place : self._place + 1]

    def _skip_remark(self) -> bool:
        while self._window.find("\n", self._place) < 0 and self._widen():
            pass
        if remark := REMARK.match(self._window, self._place):
            self._advance(remark.end())
        return bool(remark)

    def _decode(self) -> tuple[Any, bool]:
        while True:
            try:
                value, end = JSON.raw_decode(self._window, self._place)
            except RecursionError:
                raise Unreadable(f"{TOO_DEEP}; the rest was not read", self._line) from None
            except JSONDecodeError as error:
                if not _ran_out(error):
                    self._advance(error.pos)
                    cause = f"not valid JSON: {_reason(error)}; the rest was not read"
                    raise Unreadable(cause, self._line) from None
                if not self._widen():
                    cause = f"{CUT_OFF}, or the JSON that starts here is not valid"
                    raise Unreadable(cause, self._line) from None
                continue
            # A number at the window's edge may go on.
            if end < len(self._window) or not self._widen():
                undecodable = bool(undecoded(self._window[self._place : end]))
                self._advance(end)
                return value, undecodable

    def _advance(self, place: int) -> None:
        self._line += self._window.count("\n", self._place, place)
        self._place = place

    def _widen(self) -> bool:
        """Double what is left of the window, so that a huge value is decoded only a few times."""
        held = len(self._window) - self._place
        if held >= limits.LINE_BYTES:
            raise Unreadable(f"{TOO_LONG}; the rest was not read", self._line)
        if _too_many_values(self._window[self._place :]):
            raise Unreadable(TOO_MANY, self._line)
        if more := self._text.read(min(max(CHUNK, held), limits.LINE_BYTES - held)):
            self._window, self._place = self._window[self._place :] + more, 0
        return bool(more)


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


def _next_value(text: str, place: int) -> int:
    between = BETWEEN_VALUES.match(text, place)
    return between.end() if between else place


def _ran_out(error: JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos <= LONGEST_TOKEN


def _not_json(error: JSONDecodeError) -> str:
    return f"not valid JSON at column {error.pos + 1}: {_reason(error)}"


def _reason(error: JSONDecodeError) -> str:
    if error.doc[error.pos : error.pos + 1] == "\n" and "control" in error.msg:
        return "the line ends inside a string"
    if error.doc[max(0, error.pos - 200) : error.pos + 1].replace(" ", "").endswith((",}", ",\n}")):
        return "there is a comma before the closing brace"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
