"""The cheap test that spares most text the patterns: where could a number start?"""

import re
import string
from functools import cache

from tagwell_quantities.vocabulary import AFTER_AN_ARTICLE, CARDINALS, VULGAR_FRACTIONS

_KEPT = dict(
    zip(string.ascii_letters + string.digits, string.ascii_lowercase * 2 + "0" * 10, strict=True)
)
# Letters in lower case, digits as 0 and all else as spaces, each in its place.
_OUTLINE = "".join(_KEPT.get(chr(code), " ") for code in range(256)).encode()
_NUMBER_WORDS = frozenset(word.encode() for word in (*CARDINALS, "half", "quarter"))
_AFTER_AN_ARTICLE = frozenset(word.encode() for word in AFTER_AN_ARTICLE)
_TELLING_WORDS = _NUMBER_WORDS | _AFTER_AN_ARTICLE
# Not those of a code such as K123.
_DIGITS = re.compile(b"0(?<! [a-z]0)(?<!00)0*")


def number_starts(text: str) -> list[int]:
    """The place of each run of digits and each word for a number, in order."""
    if not text.isascii():
        for fraction in VULGAR_FRACTIONS:
            text = text.replace(fraction, "0")
    outline = f" {text} ".encode("ascii", "replace").translate(_OUTLINE)
    starts = [match.start() - 1 for match in _DIGITS.finditer(outline)]
    for word in _TELLING_WORDS.intersection(outline.split()):
        starts += [match.start() for match in _pattern(word).finditer(outline)]
    return sorted(starts)


@cache
def _pattern(word: bytes) -> re.Pattern[bytes]:
    return re.compile((b" %s(?= )" if word in _NUMBER_WORDS else b" an? %s(?= )") % word)
