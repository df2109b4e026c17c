"""The English names of months, days, numbers and units."""


def _numbered(names: str, first: int = 1, step: int = 1) -> dict[str, int]:
    """Number the names in order. Those joined by "|" share a number."""
    return {
        spelling: first + place * step
        for place, name in enumerate(names.split())
        for spelling in name.split("|")
    }


MONTHS = _numbered(
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug "
    "september|sept|sep october|oct november|nov december|dec"
)
WEEKDAYS = _numbered(
    "monday|mon tuesday|tues|tue wednesday|weds|wed thursday|thurs|thur|thu friday|fri "
    "saturday|sat sunday|sun",
    first=0,
)
# By their first month, as meteorologists of the northern hemisphere count them.
SEASONS = _numbered("spring summer autumn|fall winter", first=3, step=3)

CARDINALS = _numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
) | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}

DECADES = _numbered(
    "twenties thirties forties fifties sixties seventies eighties nineties", first=20, step=10
)

_UNITS = "second|sec minute|min hour|hr day week|wk fortnight month quarter year|yr decade"
UNITS = {
    spelling + plural: name.partition("|")[0]
    for name in _UNITS.split()
    for spelling in name.split("|")
    for plural in ("", "s")
}


def month_name(month: int) -> str:
    return next(name for name, number in MONTHS.items() if number == month).title()
