"""Numbers that count nothing of ours, told without the patterns, which are slow to compile."""

import re

from tagwell_quantities.currencies import COMMON_CODES, HUNDREDTHS, NAMES, OTHER_CODES, SIGNS
from tagwell_quantities.quantity import words
from tagwell_quantities.units import UNITS
from tagwell_quantities.vocabulary import CARDINALS, SCALES, SHORT_SCALES

_PLAIN_NUMBER = re.compile(
    r"""(?: [0-9]++ | (?! (?i: half | quarter ) ) [A-Za-z]++ )
        (?: [:!?)*\]\n] | [.,][ ] | \.?\Z | [0-9\s.,;|-]{40}
          | (?: [ ] | (?=st|nd|rd|th) ) (?P<next> [A-Za-z]++ ) \b )""",
    re.VERBOSE,
)
_CODES = {scale + code for scale in ("", "k", "m", "b") for code in (*COMMON_CODES, *OTHER_CODES)}
_MAY_FOLLOW_A_NUMBER = {
    form
    for table in (CARDINALS, SCALES, SHORT_SCALES, UNITS, NAMES, HUNDREDTHS, _CODES)
    for word in (re.split("[^a-z]", spelling.lower())[0] for spelling in table)
    for form in (word, f"{word}s")
    if word
} | words("and extra full half more or point quarter quarters to whole")
_CURRENCIES = (*SIGNS, *COMMON_CODES, *map(str.lower, OTHER_CODES))
_ENDS_OF_A_PREFIX = (*_CURRENCIES, "dollar", "dollars", "euro", "euros")


def counts_nothing(text: str, start: int) -> bool:
    """True of the commonest numbers, such as a list's, a time's, and that of "two dogs"."""
    plain = _PLAIN_NUMBER.match(text, start)
    if plain is None or (plain["next"] or "").lower() in _MAY_FOLLOW_A_NUMBER:
        return False
    before = text[max(start - 10, 0) : start].lower().rstrip(" \u00a0\u202f\u2009-−")
    return not (before.endswith(_ENDS_OF_A_PREFIX) or before.removesuffix(".").endswith("$"))
