"""A mention where it stands in its text."""

import re
from typing import NamedTuple

import tagwell
from tagwell_chrono.points import Point

_CONTEXT = 48
# Words, numbers and marks. Quotes and emphasis say nothing; a line's end counts as a full stop.
_WORD = re.compile(r"""[^\W\d_]+|\d+|[^\s"'`*_“”‘’\\]""")
_LINE_END = re.compile(r"[\n\t]|\\[nt]")


class Found(NamedTuple):
    """The place and intervals of a mention. An impossible or undated one has none."""

    start: int
    end: int
    intervals: list[tagwell.Interval]


class Site:
    def __init__(
        self, text: str, start: int, end: int, points: list[Point], is_query: bool
    ) -> None:
        self.text, self.start, self.end = text, start, end
        self.before = text[max(start - _CONTEXT, 0) : start]
        self.words = text[start:end]
        self.after = text[end : end + _CONTEXT]
        self.points = points
        self.is_query = is_query
        self._preceding: list[str] | None = None
        self._following: list[str] | None = None

    @property
    def preceding(self) -> list[str]:
        """The words and marks before it in lower case, nearest first, padded with ""."""
        if self._preceding is None:
            self._preceding = [*reversed(_split(self.before)), "", "", ""]
        return self._preceding

    @property
    def following(self) -> list[str]:
        if self._following is None:
            self._following = [*_split(self.after), "", "", ""]
        return self._following

    @property
    def is_whole_text(self) -> bool:
        return not self.before.strip() and not self.after.strip(" \n.?!")


def _split(text: str) -> list[str]:
    return _WORD.findall(_LINE_END.sub(".", text).lower())
