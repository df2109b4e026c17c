"""Tells a year that stands alone from a count, a price, a port or an address.

A year needs evidence for it and none against. The less likely the number is as a year (far from
the present, or round, as amounts are), the stronger the word that introduces it must be.
"""

import re

from tagwell_chrono import cues
from tagwell_chrono.context import is_measure, is_plural, label
from tagwell_chrono.site import Site

_POSSIBLE = range(1000, 2200)
_LIKELY = range(1800, 2061)
_LIFETIME = 110
_FAVOURITE_AMOUNTS = (1024, 1080, 1280, 1440, 1536, 2048)

_TIED_BEFORE = re.compile(r"(?:[#+@/.\\_~^]|[^\s\d]-|\s-|[a-z]:|\d,|[<>=]=)\Z")
_TIED_AFTER = re.compile(r"[/@_]\w|[.:][a-z]|,\d{3}\b|-(?!era\b|present\b|now\b)[A-Za-z]")
_YEAR_PREFIX = re.compile(r"\b(?:mid|pre|post|early|late)-\Z|\(c\) ?\Z", re.IGNORECASE)
_STREET = re.compile(r"(?: [A-Z0-9][\w.]*){1,3}")
_CLAUSE_STARTS = frozenset(["", ".", "!", "?", ":", ";", ",", "-", "•", "(", "and", "but", "then"])
_SAID_OF_A_YEAR = frozenset(["is", "was", "will", "has", "saw", "marked", "brought", "s"])


def are_years(site: Site) -> bool:
    years = [point.year for point in site.points if point.year is not None]
    if not all(year in _POSSIBLE for year in years) or _is_amount(site):
        return False
    introduced_by = label(site)
    if introduced_by.endswith(("year", "years")) and _is_key(site):
        return True
    if _is_part_of_code(site) or _is_fiscal(site):
        return False
    if introduced_by in cues.SURE_YEAR_LEADS or _is_compared_year(site) or _has_prefix(site):
        return True
    if introduced_by in cues.LABELS or _is_address(site):
        return False
    is_round = all(map(_is_round, years))
    is_likely = all(year in _LIKELY for year in years)
    lead = "between" if site.words[:7].lower() == "between" else site.preceding[0]
    if _counts_something(site, lead, is_round or not site.words[-1].isdigit()):
        return False
    if lead == "in":
        return not _are_last_digits(site) and (is_likely or not is_round or _ends_phrase(site))
    if lead == "of" and site.preceding[1] in cues.PERIOD_PARTS:
        return is_likely
    if not is_likely:
        if len(years) == 2 and (lead, site.following[0]) == ("(", ")"):
            return not is_round and 0 < years[1] - years[0] <= _LIFETIME
        return lead in cues.TIME_PREPOSITIONS and not is_round and not _follows_quantity(site, 4)
    if lead in cues.TIME_PREPOSITIONS:
        return not _follows_quantity(site, 4 if is_round else lead == "by")
    if site.is_whole_text or site.following[0] in cues.YEARLY_THINGS:
        return True
    return not is_round and _has_weak_evidence(site, lead)


def starts_with_year(site: Site) -> bool:
    """For "2014 to May 2018" and "2019 March", where the month speaks for the number."""
    year = site.points[0].year or 0
    is_verb = site.words.endswith((" may", " march"))
    is_labelled = label(site) in cues.LABELS or _is_part_of_code(site)
    is_count = site.words[-1].isdigit() and site.following[0] in cues.COUNTED
    return year in _LIKELY and not (is_verb or is_labelled or is_count)


def ends_with_year(site: Site) -> bool:
    """For "May 2014 to 2018", and not "1 March 2027 - 2030 units"."""
    year = site.points[-1].year or 0
    return year in _LIKELY and not is_measure(site) and not is_plural(site.following[0])


def is_decade(site: Site) -> bool:
    """Not "a timeout of 1800s" or "1000s of users"."""
    year = site.points[0].year or 0
    if year not in _POSSIBLE or _is_part_of_code(site):
        return False
    if site.preceding[0] in ("the", "early", "mid", "late", "-") or site.is_whole_text:
        return year > 1000
    is_seconds = _follows_quantity(site, 3) or site.preceding[0] in ("took", "after", "=", ":")
    return year > 1800 and year in _LIKELY and not is_seconds and site.following[0] != "of"


def _is_round(number: int) -> bool:
    return number % 50 == 0 or number in _FAVOURITE_AMOUNTS


def _is_amount(site: Site) -> bool:
    """It is a price or a measure, or the lower end of one: "1950 to 2050 metres"."""
    joiner, upper_end, noun = site.following[:3]
    if joiner in ("and", "or", "to", "-", "–") and upper_end.isdigit() and len(upper_end) > 3:
        return noun in cues.UNITS or (is_plural(noun) and noun not in cues.YEARLY_THINGS)
    return is_measure(site) or site.preceding[0] in cues.CURRENCIES


def _is_key(site: Site) -> bool:
    return site.preceding[0] in (":", "=", "[")


def _is_part_of_code(site: Site) -> bool:
    if _TIED_AFTER.match(site.after):
        return True
    return bool(_TIED_BEFORE.search(site.before[-3:])) and not _has_prefix(site)


def _has_prefix(site: Site) -> bool:
    return site.preceding[0] in ("-", ")") and bool(_YEAR_PREFIX.search(site.before))


def _is_fiscal(site: Site) -> bool:
    """A fiscal or school year starts in a month that the text does not give."""
    return len(site.points) == 1 and not {"fiscal", "financial", "school", "fy", "sy"}.isdisjoint(
        site.preceding[: 1 + (site.preceding[0] == "year")]
    )


def _is_compared_year(site: Site) -> bool:
    """As in "the year of 2008", "year >= 2015" and "year is greater than 2015"."""
    lead = site.preceding[0]
    return (
        lead in ("of", "than", ">", "<", "=")
        and "year" in site.preceding[: 2 if lead == "of" else 5]
    )


def _is_address(site: Site) -> bool:
    street = _STREET.match(site.after)
    return street is not None and not cues.STREETS.isdisjoint(
        street[0].lower().replace(".", "").split()
    )


def _are_last_digits(site: Site) -> bool:
    """As in "the card ending in 2027"."""
    ends = site.preceding[1] in ("ending", "ends", "end")
    return ends and not cues.NUMBERED_THINGS.isdisjoint(site.preceding)


def _ends_phrase(site: Site) -> bool:
    return not site.following[0].isalpha() or site.following[0] in cues.FUNCTION_WORDS


def _follows_quantity(site: Site, reach: int) -> bool:
    return not cues.QUANTITY_WORDS.isdisjoint(site.preceding[1 : 1 + reach])


def _counts_something(site: Site, lead: str, is_round: bool) -> bool:
    """A plural follows, and is not the subject of "In 2019 prices rose"."""
    noun, second = site.following[:2]
    if _ends_phrase(site) or noun in cues.YEARLY_THINGS or site.after[1:2].isupper():
        return False
    if lead == "in" and site.preceding[1] in _CLAUSE_STARTS:
        return False
    if lead in cues.DETERMINERS and not is_round:
        return noun in cues.COUNTED
    return is_plural(noun) or second in cues.COUNTED or (is_round and is_plural(second))


def _has_weak_evidence(site: Site, lead: str) -> bool:
    following = site.following[0]
    if lead in cues.WEAK_YEAR_LEADS:
        return not _follows_quantity(site, {"of": 1, "to": 4}.get(lead, 0)) and not (
            lead == "for" and not cues.PAYING_WORDS.isdisjoint(site.preceding[:5])
        )
    if len(site.points) > 1:
        # Years in a row speak for each other, but a bare row of digits and commas is data.
        return site.words.strip("0123456789, ") != "" and not _is_key(site) or _is_prose_key(site)
    if lead in cues.DETERMINERS:
        return following.isalpha()
    if lead in cues.YEARLY_THINGS or site.is_query:
        return True
    if following == ")" and lead in ("(", ","):
        return not re.search(r"\w\(\Z|\d, ?\Z", site.before)  # a citation, and no function call
    if following in ("and", "or") and site.following[1] in ("after", "later", "earlier", "before"):
        return True
    if following in ("onwards", "onward") or site.following[:2] in (
        ["-", "present"],
        ["–", "present"],
    ):
        return True
    return lead in _CLAUSE_STARTS - {":", ",", "("} and following in _SAID_OF_A_YEAR | {":"}


def _is_prose_key(site: Site) -> bool:
    """A range after a heading, as in "Acme Ltd: 2015-2019", and not a value in JSON."""
    return site.preceding[0] == ":" and '"' not in site.before[-4:] and "," not in site.words
