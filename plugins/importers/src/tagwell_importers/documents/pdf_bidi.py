"""Putting Arabic and Hebrew from a PDF in reading order.

A PDF draws glyphs from left to right. PDFium reverses each word again, but not always the order
of the words, and it also reverses the letters of a ligature. So such a line is rebuilt from where
its glyphs lie.
"""

import ctypes
import re
import sys
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# PDFium takes these apart itself, into the right order: lam with alef, and the word Allah.
IN_ORDER = re.compile("\u0644[\u0622\u0623\u0625\u0627]|\u0627\u0644\u0644\u0647")
# Runs in a line that is written as one letter for each glyph: R, L, a digit D, or anything else.
RIGHT_TO_LEFT_RUN, LEFT_TO_RIGHT_RUN = re.compile("R(?:[^L]*R)?"), re.compile("L(?:[^R]*[LD])?")
NUMBER = re.compile(r"D(?:\.?D)*")
# A gap of this share of the line's height is a space.
SPACE_WIDTH = 0.15
# How far, in points, the baselines of one line may differ.
BASELINE_SLACK = 4


class Glyph(NamedTuple):
    text: str
    left: float = 0
    right: float = 0
    baseline: float = 0
    height: float = 0

    @property
    def kind(self) -> str:
        if RIGHT_TO_LEFT.search(self.text):
            return "R"
        first = self.text[0]
        return "D" if first.isdigit() else "L" if first.isalpha() else "." if first != " " else " "


# A space that the PDF only implies, and that has no place of its own.
GAP = Glyph(" ")


def in_reading_order(page: Any) -> str:
    """The text of a `pypdfium2.PdfTextPage`."""
    text: str = page.get_text_range()
    if not RIGHT_TO_LEFT.search(text):
        return text
    return "\n".join(map(_line_text, _lines(page)))


def _lines(page: Any) -> Iterator[list[Glyph]]:
    """PDFium's own line breaks are unsound where the direction changes, so baselines decide."""
    from pypdfium2 import raw

    line: list[Glyph] = []
    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(page.count_chars()):
        if raw.FPDFText_IsGenerated(page, index):
            line += [GAP] * (bool(line) and line[-1] is not GAP)
            continue
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        if line and line[-1].text == " " and abs(y.value - line[0].baseline) > BASELINE_SLACK:
            yield line
            line = []
        left, bottom, right, top = page.get_charbox(index, loose=True)
        text = chr(min(raw.FPDFText_GetUnicode(page, index), sys.maxunicode))
        line.append(Glyph(text, left, right, y.value, top - bottom))
    yield line


def _line_text(line: list[Glyph]) -> str:
    letters = [each for each in line if each.kind == "R" and not _is_mark(each.text)]
    if not letters or abs(letters[0].baseline - letters[-1].baseline) > BASELINE_SLACK:
        # It has nothing to reorder, or is set at an angle.
        return "".join(glyph.text for glyph in line).rstrip()
    glyphs = _from_left(line)
    kinds = "".join(glyph.kind for glyph in glyphs)
    texts = [glyph.text for glyph in glyphs]
    if kinds.count("R") > kinds.count("L"):
        for run in re.finditer(f"{LEFT_TO_RIGHT_RUN.pattern}|{NUMBER.pattern}", kinds):
            _reverse(texts, *run.span())
        texts.reverse()
    else:
        for run in RIGHT_TO_LEFT_RUN.finditer(kinds):
            for number in NUMBER.finditer(kinds, *run.span()):
                _reverse(texts, *number.span())
            _reverse(texts, *run.span())
    return " ".join("".join(texts).split())


def _from_left(line: list[Glyph]) -> list[Glyph]:
    """The glyphs as they are drawn, with a ligature's letters as one, and a space in each gap."""
    glyphs: list[Glyph] = []
    for _, same_place in groupby(line, lambda each: (each.left, each.right, each.kind == "R")):
        first, *others = same_place
        text = "".join(each.text for each in (first, *others))
        if first.kind == "R" and not (IN_ORDER.fullmatch(text) or _is_mark(text[::-1])):
            text = text[::-1]
        if first.right > first.left or first.kind != " ":
            glyphs.append(first._replace(text=text))
    glyphs.sort(key=lambda each: each.left + each.right)
    space = SPACE_WIDTH * max(each.height for each in glyphs)
    spaced = glyphs[:1]
    for before, glyph in pairwise(glyphs):
        is_gap = glyph.left - before.right > space
        if is_gap and not (_is_mark(before.text) or _is_mark(glyph.text)):
            spaced.append(GAP)
        spaced.append(glyph)
    return spaced


def _reverse(texts: list[str], start: int, end: int) -> None:
    texts[start:end] = texts[start:end][::-1]


def _is_mark(text: str) -> bool:
    return bool(unicodedata.combining(text[0]))
