"""The headings, paragraphs and code of a note, as markdown-it parses them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from tagwell_importers.documents.splitting import Block

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,2000}?(?<!`)\1(?!`)")
ORG_BREAK = re.compile(r"(^\*+ .*\n?)|(?<=\n\n)", re.MULTILINE)
MAY_HOLD_CODE_BLOCK = re.compile(r"```|~~~|\n\n(?: {4}|\t)")


@cache
def _parser(markdown: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Plain text has only paragraphs and underlined headings.
    parser = MarkdownIt("commonmark") if markdown else MarkdownIt("zero").enable("lheading")
    # Outlines nest deeper than the default of 20, at two levels a bullet.
    parser.options["maxNesting"] = 100
    return parser.disable(["inline", "text_join", "reference", "html_block"])


def blocks_of(text: str, *, markdown: bool) -> Iterator[Block]:
    """All of the text, cut before and after each heading and at blank lines outside code."""
    lines = text.split("\n")
    starts: dict[int, str | None] = {0: None}
    for token, following in pairwise([*(tokens := _parser(markdown).parse(text)), *tokens[:1]]):
        if not token.map:
            continue
        first, end = token.map
        if token.type == "heading_open" and token.level == 0 and end - first <= 2:
            starts[first] = following.content.strip() or None
            starts.setdefault(end, None)
        elif first and not lines[first - 1].strip():
            starts.setdefault(first, None)
    for first, end in pairwise([*sorted(starts), len(lines)]):
        if first < end:
            yield Block("\n".join(lines[first:end]) + "\n" * (end < len(lines)), starts[first])


def org_blocks(text: str) -> Iterator[Block]:
    """As `blocks_of`, for Org, where stars at the start of a line always make a heading."""
    for piece in filter(None, ORG_BREAK.split(text)):
        is_heading = piece.lstrip("*").startswith(" ") and piece[0] == "*"
        yield Block(piece, piece.lstrip("*").strip() or None if is_heading else None)


def without_code(text: str) -> str:
    if MAY_HOLD_CODE_BLOCK.search(text):
        lines = text.split("\n")
        for token in _parser(True).parse(text):
            if token.map and token.type in ("fence", "code_block"):
                first, end = token.map
                lines[first:end] = [""] * (end - first)
        text = "\n".join(lines)
    return CODE_SPAN.sub(" ", text) if "`" in text else text
