"""Cutting a document into parts, at its headings and then between its paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LINE = re.compile(r".*\n|.+")
FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
BREAKS = ("\n", ". ", "。", " ")
TITLE_LENGTH = 200


class Part(NamedTuple):
    text: str
    section: str | None


class _Block(NamedTuple):
    start: int
    end: int
    title: str | None = None


def split(text: str, size: int, *, markdown: bool) -> Iterator[Part]:
    """Parts of at most `size` characters. A heading stays with the text that follows it."""
    start = end = 0
    section, has_body = None, False
    for block in _blocks(text, markdown):
        if has_body and (block.title or block.end - start > size):
            yield from (Part(piece, section) for piece in _pieces(text[start:end], size))
            start, has_body = block.start, False
        end = block.end
        section = block.title or section
        has_body = has_body or not block.title
    yield from (Part(piece, section) for piece in _pieces(text[start:end], size))


def _blocks(text: str, markdown: bool) -> Iterator[_Block]:
    """Headings and paragraphs. Nothing inside a code fence is either."""
    start: int | None = None
    fence = ""
    for found in LINE.finditer(text):
        line, (here, end) = found[0], found.span()
        mark = FENCE.match(line) if markdown else None
        if fence:
            if mark and mark[1].startswith(fence) and not mark[2].strip():
                fence = ""
        elif (heading := markdown and HEADING.match(line)) or line.isspace():
            if start is not None:
                yield _Block(start, here)
            if heading:
                yield _Block(here, end, _title(heading[1]))
            start = None
        elif start is None:
            start, fence = here, mark[1] if mark else ""
        elif UNDERLINE.fullmatch(line) and text.find("\n", start) == here - 1:
            yield _Block(start, end, _title(text[start:here]))
            start = None
        elif mark:
            fence = mark[1]
    if start is not None:
        yield _Block(start, len(text))


def _title(line: str) -> str:
    title = line.strip()
    # Closing marks need a space before them, as "C#" shows.
    bare = title.rstrip("#")
    return (bare.strip() if bare.endswith(" ") else title)[:TITLE_LENGTH]


def _pieces(text: str, size: int) -> Iterator[str]:
    """Cut a paragraph that is too long at a line, a sentence or a word."""
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            places = ((text.rfind(mark, start + size // 2, end), mark) for mark in BREAKS)
            end = next((place + len(mark) for place, mark in places if place >= 0), end)
        if piece := text[start:end].rstrip().lstrip("\n"):
            yield piece
        start = end
