"""The cheap test that spares most text the grammar: where could a date be?

An absolute date has a year, and few records hold one. A relative one names a unit or a day.
"""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from tagwell_chrono.vocabulary import MONTHS, ORDINALS, SEASONS, UNITS, WEEKDAYS

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"

# Each alternative follows one digit, which lets the regex engine skip all other text.
_YEAR_IN_DIGITS = rf"""(?x) [0-9]
    (?: (?<=[12]) (?<![0-9].) [0-9]{{3}} (?: [0-9]{{4}} | [0-9]{{10}} )?         # 2027, 20270301
      | (?: (?<=%20[12]) | (?<=u00a0[12]) ) [0-9]{{3}}                           # May%202027
      | (?<![^\n].) [0-9]{{5}} [ ] [0-9][0-9] :? [0-9][0-9] :? [0-9][0-9]         # 270301 10:15:00
      | \\?[-/.] [0-9][0-9]? \\?[-/.] [0-9][0-9]                                 # 1/3/27
      | [a-z]{{0,2}} [-/.\s]? {_MONTH} [a-z]{{0,6}} [-/.,\s]{{0,2}} [0-9][0-9]   # 1 Mar 27
      | (?<=[a-z][-/].) [0-9]? [-/] [0-9][0-9]                                   # Mar-01-27
      | (?: (?<=['’‘].) | (?<=cy.) | (?<=[1-4][qh].) ) [0-9]                     # '27, 1Q27
    ) (?![0-9])"""
_YEAR_IN_WORDS = re.compile(r"teen[\s-]|twenty[\s-]|thousand|century")

_RELATIVE_DIGITS = r"""(?x) [0-9]
    (?: (?<=[qh][1-4]) (?<![a-z]..) | (?<![0-9a-z].) (?: 0'?s | [0-9]?/[0-9][0-9]? ) ) (?![a-z])"""
# Letters as they are, and all else as spaces.
_LETTERS = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))
_DAYS = (
    *("today", "tonight", "tomorrow", "tmr", "tmrw", "yesterday", "ytd", "weekend", "weekends"),
    *("eve", "christmas", "xmas", "easter", "halloween", "thanksgiving", "juneteenth", "ago"),
)
_NAMES = frozenset(word.encode() for word in (*_DAYS, *MONTHS, *WEEKDAYS, *SEASONS))
# "Three hours" is no date, and "may" is seldom one, so these count only beside other words.
_UNITS = frozenset(word.encode() for word in (*UNITS, "morning", "afternoon", "evening", "night"))
_WORDS = _NAMES | _UNITS
_BEFORE_A_UNIT = (
    rb" (?:last|next|this|past|previous|current|coming|upcoming|in)(?: +[a-z]+){0,3} +\Z"
)
_AFTER_A_UNIT = rb" +(?:from +now|to +date|before +last|after +next) "
_BEFORE_THE_MONTH_MAY = {
    *("in", "on", "of", "since", "until", "till", "til", "by", "from", "to", "and", "or", "last"),
    *("next", "this", "early", "mid", "late", "during", "through", "between", "before", "after"),
}
# Compiled on first use: a query often has no digit, and an import reads no relative dates.
_compiled = cache(re.compile)


def candidates(text: str, relative: bool) -> list[int]:
    """Return, in order, at least one position inside each date that `text` may hold."""
    # The dotted capital I is the one letter whose lower case would shift the positions.
    lower = text.lower() if text.isascii() else text.replace("İ", "I").lower()
    found = []
    # Substring tests are several times faster than any regular expression, so they find the part
    # that has digits. Every year ends in one, and its pattern looks one character further.
    digits = lower.encode("ascii", "replace").translate(_DIGITS_AS_ZERO)
    if (first := digits.find(b"0")) >= 0:
        years = _compiled(_YEAR_IN_DIGITS).finditer(lower, first, digits.rfind(b"0") + 2)
        found = [match.start() for match in years]
    if "teen" in lower or "twenty" in lower or "thousand" in lower or "century" in lower:
        found += [match.start() for match in _YEAR_IN_WORDS.finditer(lower)]
    if relative:
        found += _relative_words(lower)
        if first >= 0:
            found += [match.start() for match in _compiled(_RELATIVE_DIGITS).finditer(lower, first)]
    return sorted(found) if found else found


def _relative_words(lower: str) -> Iterator[int]:
    letters = f" {lower} ".encode("ascii", "replace").translate(_LETTERS)
    for word in _WORDS.intersection(letters.split()):
        for match in _compiled(b" %s(?= )" % word).finditer(letters):
            start, end = match.span()
            if word == b"may":
                is_wanted = _may_be_the_month(lower, start)
            else:
                is_wanted = word in _NAMES or bool(
                    _compiled(_BEFORE_A_UNIT).search(letters, max(start - 40, 0), start + 1)
                    or _compiled(_AFTER_A_UNIT).match(letters, end)
                )
            if is_wanted:
                yield start


def _may_be_the_month(lower: str, start: int) -> bool:
    """Between two plain words, as in "you may want", it is the verb."""
    previous = lower[max(start - 12, 0) : start].rstrip(" ").rpartition(" ")[2]
    is_between_words = previous.isalpha() and lower[start + 3 : start + 5].lstrip(" ").isalpha()
    return not is_between_words or previous in _BEFORE_THE_MONTH_MAY or previous in ORDINALS
