"""The kinds of value in a turn. When a fact changes, its new value is of the old one's kind."""

import re

from tagwell_standing.spelling import any_of

_CURRENCY = any_of("[$£€] dollars bucks pounds quid euros?")
_MONTH = any_of(
    """jan(?:uary)? feb(?:ruary)? march april june july aug(?:ust)? sept?(?:ember)? oct(?:ober)?
    nov(?:ember)? dec(?:ember)?"""
)
_VALUE = re.compile(
    rf"""(?<![\w.,:/-])(?:
      (?P<price> [$£€¥₹][ ]?\d[\d.,]*+ | \d[\d.,]*+k?[ ]?{_CURRENCY} )
    | (?P<code> \d{{4,}}+(?![\w%]|[.,:/-]\d) )
    | (?P<weekday> (?:mon|tues|wednes|thurs|fri|satur|sun)days?\b )
    | (?P<date> (?:{_MONTH} | may[ ]\d+ | \d\d?(?:st|nd|rd|th))\b )
    )""",
    re.VERBOSE,
)


def kinds_of_value(text: str) -> set[str]:
    return {each.lastgroup for each in _VALUE.finditer(text.lower()) if each.lastgroup}
