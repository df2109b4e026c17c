"""Cutting a long record into passages, which are embedded one by one."""

import re
from collections.abc import Iterator

BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s|[。！？\n]"), re.compile(r"\s"))
TEXT = re.compile(r"\S")
# A passage that a model cannot take whole is split, unless it is shorter than this.
SHORTEST_SPLIT = 50


def passages(content: str, length: int) -> Iterator[tuple[int, int]]:
    """The (start, end) of each passage. It ends with a paragraph, a sentence or a word."""
    end = 0
    while first := TEXT.search(content, end):
        start = first.start()
        end = min(start + length, len(content))
        if end < len(content):
            found = ([*each.finditer(content, start + length // 2, end)] for each in BREAKS)
            end = next((breaks[-1].end() for breaks in found if breaks), end)
        yield start, end


def halves(content: str, start: int, end: int) -> list[tuple[int, int]]:
    """A passage in two or three shorter ones."""
    parts = passages(content[start:end], (end - start) * 2 // 3)
    return [(start + first, start + last) for first, last in parts]
