"""Cutting a long record into passages, which are embedded one by one."""

import re
from collections.abc import Iterator

BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s|[。！？\n]"), re.compile(r"\s"))
TEXT = re.compile(r"\S")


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
