"""Time zones by IANA name, abbreviation or everyday name."""

import re
from datetime import UTC, tzinfo
from functools import lru_cache

_AREAS = "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Canada"
IANA_NAME = rf"(?:(?:{_AREAS})(?:/[A-Z][A-Za-z_-]{{1,30}}){{1,2}}|Etc/[A-Z]{{3}}(?:[+-][0-9]+)?)"

# Hours east of UTC. BST is British, CST American and IST Indian, their most common senses.
_ABBREVIATIONS = {
    -12: "AOE",
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "CDT EST COT",
    -4: "EDT AST",
    -3.5: "NST",
    -3: "ADT BRT ART",
    -2.5: "NDT",
    0: "UTC GMT UT WET",
    1: "BST CET MEZ WEST WAT",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT IDT TRT",
    4: "GST",
    5: "PKT",
    5.5: "IST",
    5.75: "NPT",
    7: "ICT WIB",
    8: "SGT HKT AWST PHT MYT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_OFFSETS = {
    name: int(hours * 60) for hours, names in _ABBREVIATIONS.items() for name in names.split()
}
_ALSO_WORDS = frozenset({"ART", "CAT", "COT", "EAT", "UT", "WAT", "WEST", "WET"})

# What "Eastern Time" or "London time" means: the clocks of a place, summer time included.
PLACES = {
    "eastern": "America/New_York",
    "central": "America/Chicago",
    "mountain": "America/Denver",
    "pacific": "America/Los_Angeles",
    "atlantic": "America/Halifax",
    "alaska": "America/Anchorage",
    "hawaii": "Pacific/Honolulu",
    "new york": "America/New_York",
    "chicago": "America/Chicago",
    "california": "America/Los_Angeles",
    "toronto": "America/Toronto",
    "london|uk|british": "Europe/London",
    "dublin|irish": "Europe/Dublin",
    "central european": "Europe/Berlin",
    "eastern european": "Europe/Athens",
    "berlin|german": "Europe/Berlin",
    "paris|french": "Europe/Paris",
    "madrid": "Europe/Madrid",
    "amsterdam": "Europe/Amsterdam",
    "moscow": "Europe/Moscow",
    "dubai": "Asia/Dubai",
    "india|indian": "Asia/Kolkata",
    "singapore": "Asia/Singapore",
    "hong kong": "Asia/Hong_Kong",
    "beijing|shanghai|china": "Asia/Shanghai",
    "tokyo|japan": "Asia/Tokyo",
    "seoul|korea": "Asia/Seoul",
    "sydney|melbourne": "Australia/Sydney",
    "new zealand": "Pacific/Auckland",
}
INITIALS = {
    "et|eastern": PLACES["eastern"],
    "ct": PLACES["central"],
    "mt": PLACES["mountain"],
    "pt|pacific": PLACES["pacific"],
}
# "Standard", "daylight" or "summer" fixes the offset, whatever the date.
FIXED_NAMES = {
    "eastern standard": _OFFSETS["EST"],
    "eastern daylight": _OFFSETS["EDT"],
    "central standard": _OFFSETS["CST"],
    "central daylight": _OFFSETS["CDT"],
    "mountain standard": _OFFSETS["MST"],
    "mountain daylight": _OFFSETS["MDT"],
    "pacific standard": _OFFSETS["PST"],
    "pacific daylight": _OFFSETS["PDT"],
    "greenwich mean": 0,
    "coordinated universal": 0,
    "british summer": _OFFSETS["BST"],
    "central european standard": _OFFSETS["CET"],
    "central european summer": _OFFSETS["CEST"],
    "india|indian standard": _OFFSETS["IST"],
    "china standard": 8 * 60,
    "japan standard": _OFFSETS["JST"],
}

# Outlook names a place by its winter time, all year round.
_OUTLOOK_NAMES = {
    f"{name} standard time": place
    for names, place in {
        **PLACES,
        "gmt": "Europe/London",
        "w. europe|central europe|romance": "Europe/Berlin",
        "fle|gtb": "Europe/Athens",
        "aus eastern": "Australia/Sydney",
    }.items()
    for name in names.split("|")
}
_TZID = re.compile(r'TZID=(?:\\?")?([^"\\;:\n]++)[^:\n]*+:[0-9TZ,/]*\Z')
_TZID_REACH = 400


def of_calendar_field(text: str, position: int) -> tzinfo | None:
    """Return the zone of the iCalendar field whose value is at `position`, if it names one."""
    start = text.rfind("TZID=", max(position - _TZID_REACH, 0), position)
    field = _TZID.match(text, start, position) if start >= 0 else None
    if field is None:
        return None
    name = re.search(IANA_NAME, field[1])  # Some programs put their own path before it.
    return zone_named(name[0] if name else _OUTLOOK_NAMES.get(field[1].lower(), field[1]))


def abbreviation_offset(word: str) -> int | None:
    """Return minutes east of UTC. An abbreviation that is also a word must be in capitals."""
    name = word.upper()
    return None if name in _ALSO_WORDS and name != word else _OFFSETS.get(name)


@lru_cache(maxsize=1024)
def zone_named(name: str) -> tzinfo | None:
    if name.upper() in ("UTC", "GMT"):
        return UTC
    # zoneinfo would also take "localtime", or an abbreviation such as "EST".
    if not re.fullmatch(r"[A-Z][A-Za-z]+(?:/[A-Za-z][\w+-]{0,30}){1,2}", name, re.ASCII):
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (LookupError, OSError, ValueError):
        return None
