"""The cheap test that spares most text the grammar: where could a date be?

An absolute date has a year, and few records hold one. A relative one names a unit or a day.
"""

import re
from functools import cache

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

_UNIT = "(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|wk|fortnight|month|quarter|year|yr|decade)"
_RELATIVE = rf"""(?x)
         [^a-z] (?: to(?:day|night|morrow) | yesterday | tmrw? | ytd | {_UNIT}s? | weekends?
                  | morning | afternoon | evening | night | spring | summer | autumn | fall | winter
                  | (?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun) (?:day)?
                  | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july?
                  | aug(?:ust)? | sept?(?:ember)? | oct(?:ober)? | nov(?:ember)? | dec(?:ember)?
                  | eve | christmas | xmas | easter | halloween | thanksgiving | juneteenth
                  | [qh][1-4] | [0-9]0'?s | [0-9][0-9]?/[0-9][0-9]?
                ) (?![a-z])"""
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
        found += [match.start() for match in _compiled(_RELATIVE).finditer(" " + lower)]
    return sorted(found) if found else found
