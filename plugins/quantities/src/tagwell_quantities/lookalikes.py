"""Numbers that are no quantities: those in code, addresses, versions, ids and times."""

import re
from collections.abc import Iterator

_CODE = re.compile(r"```(?s:.*?)(?:```|\Z)|`[^`\n]{1,200}`|://[^\s)\]>\"]*")
_INSIDE_A_NAME = re.compile(
    r"(?:(?<![0-9 ])x|[A-Za-wyz0-9\\]|[A-Za-z0-9][-_/.]|[0-9][:,]|[#^@%])\Z"
)
_STYLE = re.compile(
    r"(?:width|height|margin|padding|top|left|right|bottom|radius|-size|-basis|transition|animation)"
    r"[a-z-]{0,12}[:=][^;\n]{0,30}\Z|(?:hsla?|rgba?|calc|translate[XY]?|gradient)\([^)\n]{0,40}\Z"
)
_STYLE_END = re.compile(r"[^;{}\n]{0,30}[;}]|\"|[^()\n]{0,30}\)")
_PROGRAM = re.compile(
    r"[={}|\\]|\b(?:echo|awk|sed|printf?|replace|SELECT|VALUES|WHERE)\b|[\"'/]\$[0-9]"
)


def outside_code(text: str, starts: list[int]) -> Iterator[int]:
    """Those of `starts` that are neither in Markdown's code nor in a URL."""
    spans = (
        (match.span() for match in _CODE.finditer(text))
        if "`" in text or "://" in text
        else iter(())
    )
    first = last = 0
    for start in starts:
        while last <= start:
            first, last = next(spans, (len(text), len(text)))
        if start < first:
            yield start


def is_inside_a_name(text: str, start: int) -> bool:
    """As in "v1.2m", "PROJ-20kg" or "10:30 hrs". The 500 of "2x500ml" is not."""
    return bool(_INSIDE_A_NAME.search(text, max(start - 2, 0), start))


def is_code(text: str, start: int, end: int) -> bool:
    """A style such as "width: 100%;", a parameter such as "echo $1", or LaTeX's "$2^n$"."""
    if text[start] == "$":
        if text[end : end + 1] in ("$", "^", "\\", "_") or text[end : end + 1].isalnum():
            return True
        near = text[max(start - 60, 0) : start].rpartition("\n")[2] + text[start : end + 20]
        return end - start == len("$1") and bool(_PROGRAM.search(near.partition("\n")[0]))
    return bool(_STYLE_END.match(text, end) and _STYLE.search(text, max(start - 60, 0), start))
