"""Reading one number, in digits or in words."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from tagwell_quantities import vocabulary
from tagwell_quantities.vocabulary import CARDINALS, ONES, SCALES, TEENS, TENS, VULGAR_FRACTIONS

SPACE = "[ \u00a0\u202f\u2009]"
# A word may stand against Chinese, so only these letters continue one.
WORD_END = "(?![A-Za-zÀ-ÿ_])"


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that matches."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


_DIGITS = re.compile(
    rf"""(?= \.?[0-9] | [{VULGAR_FRACTIONS}] )
         (?: (?: (?P<units> [0-9]{{1,3}} ) [ ]? )? (?P<vulgar> [{VULGAR_FRACTIONS}] )
           | (?: (?P<ones> [0-9]{{1,3}} ) [ -] )? (?P<above> [1-7] ) / (?P<below> [2348] )
           | (?P<whole> [1-9][0-9]{{0,2}} (?P<mark> [,.'’] | {SPACE} )          # 1,200 or 1.200
                        (?: [0-9]{{3}} (?P=mark) | [0-9]{{2}} , ){{0,4}} [0-9]{{3}}
                      | [0-9]{{0,15}} )
             (?: (?!(?P=mark)) (?: \. | (?<=[0-9]), ) (?P<decimals> [0-9]{{1,9}} ) )?
         ) (?<=[0-9{VULGAR_FRACTIONS}]) (?! [.,:/]?[0-9] )""",
    re.VERBOSE,
)
_SMALL = rf"(?:{any_of(TENS)}(?:[ -]{any_of(ONES)})?|{any_of(TEENS + ONES)})\b"
_HUNDREDS = rf"(?:{_SMALL}|a(?=[ ]))[ ]hundred(?:[ ](?:and[ ])?{_SMALL}(?![ ]hundred))?|{_SMALL}"
_LARGE = any_of(SCALES.keys() - {"hundred"})
_DIGIT_WORD = any_of(("zero", *ONES))
_WORDS = re.compile(
    rf"""(?P<part> half | quarter | (?:one|three)[ -]quarters? | one[ -]half )  # half an hour
         (?: [ ] (?:of[ ])? an? )? \b
       | (?P<whole> zero
                 | (?: (?:{_HUNDREDS}|a) [ ]{_LARGE} (?:,|[ ]and)? [ ] ){{1,4}}
                   (?:{_HUNDREDS}) (?:[ ]{_LARGE})?
                 | {_HUNDREDS} )
         (?: [ ]point (?P<decimals> (?: [ ]{_DIGIT_WORD} ){{1,6}} ) )? \b
       | an? (?= [ ]{any_of(vocabulary.AFTER_AN_ARTICLE)} \b )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
AND_A_HALF = re.compile(r"[ -]and[ -]a[ -]half\b", re.IGNORECASE)
_SCALE = re.compile(rf"(?:{SPACE}|-| - )?({any_of(SCALES)})s?\b", re.IGNORECASE | re.ASCII)
_SIGN = re.compile(r"(?<![^\s(:=~])(?:[-−]|minus )\Z", re.IGNORECASE)
_WORD = re.compile("[a-z]+")


class Number(NamedTuple):
    digits: Fraction
    """Its value but for `scale`: the 1.5 of "1.5 million"."""
    start: int
    end: int
    written: str
    scale: int = 1

    @property
    def value(self) -> Fraction:
        return self.digits * self.scale

    @property
    def may_be_a_year(self) -> bool:
        return self.written.isdigit() and 1900 <= self.value < 2100


def read(text: str, start: int) -> Number | None:
    """The number that starts at `start`, with words such as "million" that follow it."""
    if match := _DIGITS.match(text, start):
        digits = _from_digits(match)
    elif match := _WORDS.match(text, start):
        digits = _from_words(match)
    else:
        return None
    end = match.end()
    if half := AND_A_HALF.match(text, end):
        digits, end = digits + Fraction(1, 2), half.end()
    return scaled(text, Number(digits, start, end, match[0]))


def scaled(text: str, number: Number) -> Number:
    """Take in up to two words of scale, as in "5 hundred thousand"."""
    for _ in range(2):
        if word := _SCALE.match(text, number.end):
            number = number._replace(scale=number.scale * SCALES[word[1].lower()], end=word.end())
    return number


def sign_before(text: str, start: int) -> int | None:
    """Where a minus starts, if one comes just before `start` and is no hyphen."""
    sign = _SIGN.search(text, max(start - len("minus "), 0), start)
    return sign.start() if sign else None


def _from_digits(match: re.Match[str]) -> Fraction:
    if vulgar := match["vulgar"]:
        part = Fraction(unicodedata.numeric(vulgar)).limit_denominator(8)
        return int(match["units"] or 0) + part
    if match["above"]:
        return int(match["ones"] or 0) + Fraction(int(match["above"]), int(match["below"]))
    whole, decimals = match["whole"], match["decimals"] or ""
    if whole.count(".") == 1 and not decimals:
        return Fraction(whole)  # 1.200 is 1.2, unless its currency says otherwise.
    if match["mark"]:
        whole = "".join(filter(str.isdigit, whole))
    return Fraction(int(whole + decimals), 10 ** len(decimals))


def _from_words(match: re.Match[str]) -> Fraction:
    if part := (match["part"] or "").lower():
        return Fraction(2 if "half" in part else 3 if "three" in part else 1, 4)
    total = group = 0
    for word in _WORD.findall((match["whole"] or "one").lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += CARDINALS.get(word, 0)
    decimals = "".join(str(CARDINALS[word]) for word in (match["decimals"] or "").lower().split())
    return Fraction(f"{total + group}.{decimals}0")
