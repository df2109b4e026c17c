"""Reading JSON of any size one value at a time, so that memory stays flat."""

import re
from collections.abc import Callable
from json import JSONDecodeError, JSONDecoder
from typing import Any

from tagwell_importers.sources.files import BOM

CHUNK_LENGTH = 1 << 18
# Files that were joined or written by hand have stray marks and commas between their values.
BETWEEN_VALUES = re.compile(rf"[\s,{BOM}\x1e]*")
# A value that is cut short fails at most this far from the cut, unless it is in a string.
LONGEST_TOKEN = len("\\ud83d\\ude00")


class JsonCursor:
    """A place in a window on the text. The `json` module decodes each value.

    Args:
        read: Gives up to so many more characters.
        decoder: What decodes a value.
        check: Is shown the start of a value before more of it is read, and may raise.
    """

    def __init__(
        self, read: Callable[[int], str], decoder: JSONDecoder, check: Callable[[str], None]
    ) -> None:
        self._read, self._decoder, self._check = read, decoder, check
        self._window, self._place = "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not a separator, or "" at the end."""
        while True:
            self.advance(next_value(self._window, self._place) - self._place)
            if self._place < len(self._window) or not self._widen():
                return self._window[self._place : self._place + 1]

    def advance(self, characters: int = 1) -> None:
        self.line += self._window.count("\n", self._place, self._place + characters)
        self._place += characters

    def skip_line(self, pattern: re.Pattern[str]) -> bool:
        """Pass over the rest of the line, if it matches."""
        while self._window.find("\n", self._place) < 0 and self._widen():
            pass
        if found := pattern.match(self._window, self._place):
            self.advance(len(found[0]))
        return bool(found)

    def decode(self) -> tuple[Any, str]:
        """The next value, and its text. After a JSONDecodeError, `line` is that of the fault."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._window, self._place)
            except JSONDecodeError as error:
                if not ran_out(error):
                    self.advance(error.pos - self._place)
                elif self._widen():
                    continue
                raise
            # A number at the window's edge may go on.
            may_go_on = self._window[end - 1].isdigit() and len(self._window) - end < len("e+1")
            if not (may_go_on and self._widen()):
                text = self._window[self._place : end]
                self.advance(len(text))
                return value, text

    def _widen(self) -> bool:
        """Double what is left of the window, so that a huge value is decoded only a few times."""
        self._check(held := self._window[self._place :])
        if more := self._read(max(CHUNK_LENGTH, len(held))):
            self._window, self._place = held + more, 0
        return bool(more)


def next_value(text: str, place: int) -> int:
    between = BETWEEN_VALUES.match(text, place)
    return between.end() if between else place


def ran_out(error: JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos <= LONGEST_TOKEN
