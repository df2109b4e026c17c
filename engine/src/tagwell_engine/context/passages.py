"""Cutting a long record down to the passage around its best match."""

import re

from tagwell.contracts.hits import Snippet

SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]\s*")
SPACE = re.compile(r"\s+")


def match_in(content: str, snippet: Snippet) -> int:
    """Where the snippet's first marked word is in the content."""
    start = content.find(snippet.text.strip("…"))
    return max(start + (snippet.marks[0][0] if snippet.marks else 0), 0)


def passage(content: str, match: int, width: int) -> str:
    """At most `width` characters around `match`, in whole sentences where there are any."""
    if len(content) <= width:
        return content.strip()
    start = max(min(match - width // 4, len(content) - width), 0)
    end = start + width
    if start and (breaks := _breaks(content, start - 1, match)):
        start = breaks[0]
    if end < len(content) and (breaks := _breaks(content, end - width // 3, end)):
        end = breaks[-1]
    return "…" * (start > 0) + content[start:end].strip() + "…" * (end < len(content))


def _breaks(content: str, start: int, end: int) -> list[int]:
    """Where sentences start in this range, or else words."""
    found = [*SENTENCE_END.finditer(content, start, end)] or SPACE.finditer(content, start, end)
    return [each.end() for each in found]
