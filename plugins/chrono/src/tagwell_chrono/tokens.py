"""Cuts text into numbers, words and marks, and says what each could stand for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from tagwell_chrono import vocabulary, zones
from tagwell_chrono.points import full_year
from tagwell_chrono.rules import GLUED, SPACED, Rule, terminals

# JSON content keeps its escapes. Every length is bounded, so that the cache is too.
_SPACE = r"(?:\s|\\[nrt]){0,40}+"
_ESCAPE = r"\\u[0-9a-fA-F]{4}|\\/"
_PIECE = re.compile(
    rf"{_SPACE}(?:[0-9]{{1,20}}|{zones.IANA_NAME}|[A-Za-zÀ-ÖØ-öø-ÿ]{{1,30}}|{_ESCAPE}|.)", re.DOTALL
)
_LEADING_SPACE = re.compile(_SPACE)
_LINE_BREAK = re.compile(r"\r\n?|[\n\t\f]|(?:\\r)?\\n|\\t")
_PLAIN_MARKS = str.maketrans("’‘‐‑−‒—", "''---––")

Shape = frozenset[str]
_Values = Iterator[tuple[str, tuple[Any, ...]]]


class Token(NamedTuple):
    shape: Shape
    values: dict[str, tuple[Any, ...]]
    indent: int
    continues: bool
    """False if it can only start a mention, as a bullet or a clock time does on a new line."""


class Lexer:
    def __init__(self, grammar: Rule) -> None:
        self._known = frozenset().union(*(terminal.first for terminal in terminals(grammar)))
        self._token = lru_cache(maxsize=16384)(self._classify)

    def split(self, text: str, start: int, end: int) -> tuple[list[Token], list[int]]:
        """Return the tokens of a window, and the positions between them."""
        pieces = _PIECE.findall(text, start, end)
        return list(map(self._token, pieces)), list(accumulate(map(len, pieces), initial=start))

    def _classify(self, piece: str) -> Token:
        text = _LEADING_SPACE.sub("", piece, count=1)
        space = piece[: len(piece) - len(text)]
        if len(text) > 1 and text[0] == "\\":
            text = chr(int(text[2:], 16)) if text[1] == "u" else text[1]
        word = text.lower().translate(_PLAIN_MARKS)
        is_number = word.isascii() and word.isdigit()
        values = dict(_number_values(word) if is_number else _word_values(word, text))
        kinds = {*values, word} & self._known
        if kinds:
            kinds.add((SPACED if space else GLUED).kind)
        breaks = len(_LINE_BREAK.findall(space))
        can_wrap = word.isalpha() or "<year>" in values
        return Token(frozenset(kinds), values, len(space), breaks <= can_wrap)


def _number_values(digits: str) -> _Values:
    number, width = int(digits), len(digits)
    yield "<digits>", (digits,)
    if width <= 4:
        yield "<count>", (number,)
    if width <= 2:
        yield "<small number>", (number,)
        yield from _rank_values("number", number)
        if 1 <= number <= 12:
            yield "<one to twelve>", (number,)
        if number <= 14:
            yield "<offset hours>", (number * 60,)
    if width == 2:
        yield "<two digits>", (number,)
        yield "<short year>", (full_year(number),)
        if number % 10 == 0 and number >= 20:
            yield "<short decade>", (1900 + number,)
    if width == 3:
        yield "<three digits>", (digits,)
    if width in (3, 4) and number // 100 <= 24 and number % 100 < 60:
        yield "<hmm>", divmod(number, 100)
    if width == 4 and number <= 1400 and number % 100 in (0, 30, 45):
        yield "<offset hhmm>", (number // 100 * 60 + number % 100,)
    if width == 4 and 1000 <= number <= 2999:
        yield "<year>", (number,)
        if number % 10 == 0:
            yield "<decade>", (number,)
    if width == 6:
        yield "<hhmmss>", _pairs(digits)
        yield "<yymmdd>", (full_year(int(digits[:2])), *_pairs(digits[2:]))
    if width == 9:
        yield "<hhmmssfff>", (*_pairs(digits[:6]), digits[6:])
    if width in (8, 14) and digits.startswith(("19", "20")):
        kind = "<yyyymmdd>" if width == 8 else "<yyyymmddhhmmss>"
        yield kind, (int(digits[:4]), *_pairs(digits[4:]))


def _pairs(digits: str) -> tuple[int, ...]:
    return tuple(int(digits[at : at + 2]) for at in range(0, len(digits), 2))


def _rank_values(spelling: str, rank: int) -> _Values:
    """A quarter or a half stands for its first month, a century for its first year."""
    if 1 <= rank <= 2:
        yield f"<half {spelling}>", (rank * 6 - 5,)
    if 1 <= rank <= 4:
        yield f"<quarter {spelling}>", (rank * 3 - 2,)
    if 11 <= rank <= 22:
        yield f"<century {spelling}>", (rank * 100 - 100,)


def _word_values(word: str, as_written: str) -> _Values:
    for kind, names in (
        ("<month>", vocabulary.MONTHS),
        ("<weekday>", vocabulary.WEEKDAYS),
        ("<season>", vocabulary.SEASONS),
        ("<decade word>", vocabulary.DECADES),
        ("<unit>", vocabulary.UNITS),
    ):
        if word in names:
            yield kind, (names[word],)
    if number := vocabulary.CARDINALS.get(word):
        yield "<tens>" if number >= 20 else "<teens>" if number >= 10 else "<ones>", (number,)
        if number <= 12:
            yield "<hour word>", (number,)
        if 13 <= number <= 20:
            yield "<hundreds>", (number * 100,)
    if rank := vocabulary.ORDINALS.get(word):
        yield "<ordinal>", (rank,)
        yield from _rank_values("ordinal", rank)
    if (offset := zones.abbreviation_offset(as_written)) is not None:
        yield "<zone abbreviation>", (offset,)
    if "/" in word and len(word) > 1:
        yield "<zone name>", (as_written,)
