"""Cutting a document into parts, at its headings and then between its paragraphs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

BREAKS = ("\n", ". ", "。", " ")
HEADING_LENGTH = 200


class Block(NamedTuple):
    """A paragraph or a heading, with the blank lines that follow it."""

    text: str
    heading: str | None = None


class Part(NamedTuple):
    text: str
    properties: list[str]


def split(blocks: Iterable[Block], size: int) -> Iterator[Part]:
    """Parts of at most `size` characters. A heading stays with the text that follows it."""
    texts: list[str] = []
    properties: list[str] = []
    length, has_body = 0, False
    for text, heading in blocks:
        if has_body and (heading or length + len(text.rstrip()) >= size):
            yield from (Part(piece, properties) for piece in _pieces("".join(texts), size))
            texts, length, has_body = [], 0, False
        texts.append(text)
        length += len(text)
        if heading:
            properties = [f"section:{heading[:HEADING_LENGTH]}"]
        has_body = has_body or not (heading or text.isspace())
    yield from (Part(piece, properties) for piece in _pieces("".join(texts), size))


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
