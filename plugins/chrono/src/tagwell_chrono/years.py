"""Tells a year that stands alone from a count, a price, a port or an address.

A year needs evidence for it and none against. The less likely the number is as a year (far from
the present, or round, as amounts are), the stronger the word that introduces it must be.
"""

import re

from tagwell_chrono import cues, tense
from tagwell_chrono.context import is_measure, is_plural, label
from tagwell_chrono.site import Site

_POSSIBLE = range(1000, 2200)
_LIKELY = range(1800, 2061)
_LIFETIME = 110
_FAVOURITE_AMOUNTS = (1024, 1080, 1280, 1440, 1536, 2048)

_TIED_BEFORE = re.compile(r"(?:[#+@/.\\_~^]|[^\s\d]-|\s-|[a-z]:|\d,|[<>=]=)\Z")
_TIED_AFTER = re.compile(r"[/@_*]\w|[.:][a-z]|:[A-Z] |,\d{3}\b|-(?!era\b|present\b|now\b)[A-Za-z]")
_YEAR_PREFIX = re.compile(r"\b(?:mid|pre|post|early|late|end)-\Z|\(c\) ?\Z", re.IGNORECASE)
_OPEN_END = re.compile(
    r" ?(?:(?:and|or) (?:after|later|earlier|before|beyond)|onwards?|(?:[-–—]|to) ?present)\b",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"(?:\w\(|\d, ?)\Z")
_PROPER_NAME = re.compile(r"(?: [A-Z0-9][\w.]*){1,3}")
_ERA_AFTER = re.compile(r" ?(?:A\.?D|C\.?E)\b")
_ERA_BEFORE = re.compile(r"\bA\.?D\.? ?\Z")
_SIGNAL_NUMBER = re.compile(r"\bsignal [0-9]", re.IGNORECASE)
_PROGRAM_NAME = re.compile(r" ?\([a-z][\w./-]*\)")
_JOINERS = ("and", "or", "to", "-", "–")
_LINE_STARTS = frozenset(["", ".", "!", "?", ";", "-", "•", "and", "but", "then"])
_CLAUSE_STARTS = _LINE_STARTS | {":", ",", "("}


# The conditions that the grammar names


def are_years(site: Site) -> bool:
    """For a year, or a range or list of years, with no month or day to speak for it."""
    years = [point.year for point in site.points if point.year is not None]
    if not all(year in _POSSIBLE for year in years) or _is_amount(site):
        return False
    introduced_by = label(site)
    if site.before.endswith(("+= ", "-= ", "*= ")):
        return False
    if introduced_by.endswith(("year", "years")) and _is_value(site):
        return True
    if _ERA_AFTER.match(site.after) or _ERA_BEFORE.search(site.before):
        return True
    if _is_part_of_code(site) or _is_fiscal(site) or _is_process_id(site):
        return False
    if introduced_by in cues.SURE_YEAR_LEADS or _is_compared_year(site) or _has_prefix(site):
        return True
    is_round = all(year % 50 == 0 or year in _FAVOURITE_AMOUNTS for year in years)
    if introduced_by in cues.LABELS or _is_address(site) or _counts_something(site, is_round):
        return False
    if introduced_by in cues.DATED_EVENTS or _follows_time_adverb(site):
        return True
    if all(year in _LIKELY for year in years):
        return _has_strong_evidence(site, is_round) or (not is_round and _has_weak_evidence(site))
    if _lead(site)[0] in cues.TIME_PREPOSITIONS:
        return _has_strong_evidence(site, is_round=True) and (not is_round or _is_in_year(site))
    is_bracketed = (site.preceding[0], site.following[0]) == ("(", ")")
    return is_bracketed and not is_round and 0 < years[-1] - years[0] <= _LIFETIME


def starts_with_year(site: Site) -> bool:
    """For "2014 to May 2018" and "2019 March", where the month speaks for the number."""
    if site.words.endswith((" may", " march")) or label(site) in cues.LABELS:
        return False
    word, next_word = site.following[:2]
    has_other_year = _is_four_digits(next_word if word == "," else word)
    is_count = word in cues.COUNTED if site.words[-1].isdigit() else word.isdigit()
    is_likely = (site.points[0].year or 0) in _LIKELY
    return is_likely and not (has_other_year or is_count or _is_part_of_code(site))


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


# Evidence for


def _has_strong_evidence(site: Site, is_round: bool) -> bool:
    lead, earlier = _lead(site)
    if lead == "in":
        return not _are_last_digits(site) and not (is_round and earlier in ("1", "one"))
    if lead in cues.TIME_PREPOSITIONS:
        return not _follows_quantity(site, 4 if is_round else 1 if lead == "by" else 0)
    if lead == "of" and earlier in cues.PERIOD_PARTS:
        return True
    if lead in cues.PERIOD_EDGES and _ends_phrase(site):
        # Not the columns of "start 1990 end 2027", nor a card's last digits.
        is_numbered = not cues.NUMBERED_THINGS.isdisjoint(site.preceding)
        return not (earlier.isdigit() or is_numbered)
    return site.is_whole_text or site.following[0] in cues.YEARLY_THINGS


def _has_weak_evidence(site: Site) -> bool:
    lead, word = site.preceding[0], site.following[0]
    if lead in cues.WEAK_YEAR_LEADS:
        is_price = lead == "for" and not cues.PAYING_WORDS.isdisjoint(site.preceding[:5])
        reach = {"of": 1, "due": 1, "to": 4, "around": 3}.get(lead, 0)
        return not (is_price or _follows_quantity(site, reach) or _are_last_digits(site))
    if len(site.points) > 1:
        # Years in a row speak for each other, unless they are a row of data or a value in JSON.
        return bool(site.words.strip("0123456789, ")) and '"' not in site.before[-4:]
    if lead in cues.DETERMINERS:
        return word.isalpha()
    if word == ")" and lead in ("(", ","):
        return not _ARGUMENT.search(site.before)
    if lead in _LINE_STARTS and word in cues.SAID_OF_A_YEAR:
        return True
    return lead in cues.YEARLY_THINGS or site.is_query or bool(_OPEN_END.match(site.after))


def _follows_time_adverb(site: Site) -> bool:
    """As in "as early as 2019" and "dates back to 1642", but not "set it back to 2000"."""
    lead, adverb, verb = site.preceding[:3]
    if lead == "to":
        return adverb == "back" and verb.startswith(("dat", "trac", "stretch"))
    if lead in ("about", "around"):
        return adverb == "since"
    return lead == "as" and adverb in cues.TIME_ADVERBS


def _has_prefix(site: Site) -> bool:
    return site.preceding[0] in ("-", ")") and bool(_YEAR_PREFIX.search(site.before))


def _is_compared_year(site: Site) -> bool:
    """As in "the year of 2008", "year >= 2015" and "year is greater than 2015"."""
    reach = {"of": 2, "than": 5, ">": 3, "<": 3, "=": 3}.get(site.preceding[0], 0)
    return "year" in site.preceding[:reach]


def _is_in_year(site: Site) -> bool:
    """The one place where a round number far from the present is a year: "built in 1700."."""
    return site.preceding[0] == "in" and _ends_phrase(site)


# Evidence against


def _is_amount(site: Site) -> bool:
    """It is a price or a measure, or one end of a range that was refused as years."""
    if site.preceding[0] in cues.CURRENCIES or is_measure(site):
        return True
    if site.preceding[0] in _JOINERS and _is_four_digits(site.preceding[1]):
        return True
    joiner, upper_end, noun = site.following[:3]
    is_counted = noun in cues.UNITS or (is_plural(noun) and noun not in cues.YEARLY_THINGS)
    return joiner in _JOINERS and _is_four_digits(upper_end) and is_counted


def _counts_something(site: Site, is_round: bool) -> bool:
    """A plural follows, and is not the subject of "In 2019 prices rose"."""
    noun, next_word = site.following[:2]
    if _ends_phrase(site) or noun in cues.YEARLY_THINGS or site.after[1:2].isupper():
        return False
    lead, earlier = _lead(site)
    if lead in cues.TIME_PREPOSITIONS and earlier in _CLAUSE_STARTS:
        has_verb = (
            tense.is_past_verb(next_word) and lead not in ("after", "before") and not is_round
        )
        if lead == "in" or has_verb:
            return False
    if lead in cues.DETERMINERS and not is_round:
        return noun in cues.COUNTED
    return is_plural(noun) or next_word in cues.COUNTED or (is_round and is_plural(next_word))


def _is_part_of_code(site: Site) -> bool:
    if _TIED_AFTER.match(site.after):
        return True
    return bool(_TIED_BEFORE.search(site.before[-3:])) and not _has_prefix(site)


def _is_fiscal(site: Site) -> bool:
    """A fiscal or school year starts in a month that the text does not give."""
    kind = site.preceding[1] if site.preceding[0] == "year" else site.preceding[0]
    return len(site.points) == 1 and kind in ("fiscal", "financial", "school", "fy", "sy")


def _is_process_id(site: Site) -> bool:
    """As in "signal 15 from 1987", "waiting for 1987 (nginx)" and "process (2019)"."""
    lead, earlier = site.preceding[:2]
    if lead == "(":
        return earlier in ("process", "pid", "child")
    if lead not in ("from", "to", "for", "by"):
        return False
    if not cues.PROCESS_WORDS.isdisjoint(site.preceding[:5]) or _SIGNAL_NUMBER.search(site.before):
        return True
    return bool(_PROGRAM_NAME.match(site.after)) and not cues.LOG_WORDS.isdisjoint(site.preceding)


def _is_address(site: Site) -> bool:
    name = _PROPER_NAME.match(site.after)
    return name is not None and not cues.STREETS.isdisjoint(re.split("[ .]", name[0].lower()))


def _are_last_digits(site: Site) -> bool:
    """As in "the card ending in 2027"."""
    ends = site.preceding[1] in ("ending", "ends", "end")
    return ends and not cues.NUMBERED_THINGS.isdisjoint(site.preceding)


def _follows_quantity(site: Site, reach: int) -> bool:
    return not cues.QUANTITY_WORDS.isdisjoint(site.preceding[1 : 1 + reach])


# The words around


def _lead(site: Site) -> tuple[str, str]:
    """The word before the first number, and the word before that."""
    if site.words[:7].lower() == "between":
        return "between", site.preceding[0]
    if site.preceding[0] in ("about", "around") and site.preceding[1] in ("until", "in"):
        return site.preceding[1], site.preceding[2]
    return site.preceding[0], site.preceding[1]


def _is_value(site: Site) -> bool:
    return site.preceding[0] in (":", "=", "[")


def _is_four_digits(word: str) -> bool:
    return len(word) == 4 and word.isdigit()


def _ends_phrase(site: Site) -> bool:
    return not site.following[0].isalpha() or site.following[0] in cues.FUNCTION_WORDS
