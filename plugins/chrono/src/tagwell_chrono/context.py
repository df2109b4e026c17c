"""Conditions on the text around a mention, which the grammar names where a form is in doubt."""

import re

from tagwell_chrono import cues, vocabulary
from tagwell_chrono.site import Site

_ENDS_IN_ESCAPE = re.compile(r"(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%20)\Z")
_CODE_PREFIX = re.compile(r"(?:[A-Z0-9]{2}[-_]|[#+=~^]=?)\Z")
_CODE_SUFFIX = re.compile(r"[-_][A-Z0-9]")
_FILE_ENDING = re.compile(r"[\w-]*\.[a-z]{2,5}\b")
_ALSO_VERBS = ("may", "march", "mar")
_ALSO_NAMES = ("april", "may", "june", "august", "march")
_PREPOSITIONS = cues.TIME_PREPOSITIONS | {"during", "since", "early", "mid", "late", "on", "over"}
_BETWEEN_LABEL_AND_VALUE = frozenset([":", "=", "[", "#", "is", "was"])


def stands_apart(text: str, start: int, end: int) -> bool:
    """Every mention must: it is no piece of a longer word, number, amount or code."""
    before, words, after = text[max(start - 6, 0) : start], text[start:end], text[end : end + 2]
    if _is_alphanumeric(before[-1:]) and not _ENDS_IN_ESCAPE.search(before):
        return False
    if _is_alphanumeric(after[:1]):
        return False
    if words[0].isdigit():
        if before[-2:-1].isdigit() and _joins(before[-1], words):
            return False
        if before.rstrip()[-1:] in cues.CURRENCIES:
            return False
    return not (words[-1].isdigit() and after[1:].isdigit() and _joins(after[0], words))


def _is_alphanumeric(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _joins(mark: str, words: str) -> bool:
    """Whether `mark` ties the words to a number. Only a hyphen can tie an ISO date to one."""
    if mark in "/:.":
        return mark in words or not (words[4:5] == words[7:8] == "-")
    return mark == "-"


def label(site: Site) -> str:
    """The word that introduces it, as in "port 2022", "PIN is 1975" or '"port": 2022'."""
    word, earlier = site.preceding[:2]
    if word == "." and earlier in cues.ABBREVIATIONS:
        return cues.ABBREVIATIONS[earlier]
    return next((word for word in site.preceding if word not in _BETWEEN_LABEL_AND_VALUE), "")


def is_plural(word: str) -> bool:
    return word in cues.COUNTED or (
        len(word) > 3
        and word.endswith("s")
        and not word.endswith(("ss", "us", "is"))
        and word not in cues.FUNCTION_WORDS
    )


def is_measure(site: Site) -> bool:
    """A unit follows: "2018 metres", "2048-bit". The s of "2019's" is none."""
    unit = site.following[site.after.startswith("-")]
    return unit in cues.UNITS and not site.after.startswith(("'", "’", '"'))


# Doubtful digits


def is_no_version(site: Site) -> bool:
    if site.before.endswith(("==", ">=", "~=", "^", "@")):
        return False
    upgrade = site.preceding[0] in ("to", "at") and "." in site.words and site.words[:4].isdigit()
    return label(site) not in cues.VERSION_LABELS and not upgrade and not is_measure(site)


def is_no_serial(site: Site) -> bool:
    year = site.points[0].year or 0
    if not 1900 <= year <= 2099 or is_measure(site) or site.following[0] in cues.COUNTED:
        return False
    if _FILE_ENDING.match(site.after):
        return True
    if _CODE_PREFIX.search(site.before) or _CODE_SUFFIX.match(site.after):
        return _has_date_label(site)
    if len(site.words) < len("03/2027") and ("/" in site.words or site.words[1] == "-"):
        return is_announced(site) or site.preceding[0] in ("in", "for")
    introduced_by = label(site)
    return introduced_by not in cues.LABELS and not introduced_by.endswith(("id", "number"))


def is_announced(site: Site) -> bool:
    """Something says that a date comes next: "on 3.4.27", '"created": 20270301100000'."""
    if is_measure(site) or is_plural(site.following[0]) or site.following[0] == "of":
        return False
    if site.points[0].guessed:
        return site.preceding[0] in _PREPOSITIONS or site.is_whole_text
    if site.points[0].year is None:
        return site.preceding[0] in ("on", "due", "until", "since")
    if "." in site.words and site.preceding[0] in ("from", "since", "before", "after", "at"):
        return False
    return _has_date_label(site)


def is_timestamp(site: Site) -> bool:
    """Fourteen digits are a time if a zone, a label, a file's name or a log's layout says so."""
    in_log = site.before.endswith("[") and site.after.startswith("]")
    has_zone = not site.words.isdigit()
    return has_zone or in_log or bool(_FILE_ENDING.match(site.after)) or is_announced(site)


def starts_line(site: Site) -> bool:
    return site.before[-1:] in ("", "\n")


def ends_with_clock(site: Site) -> bool:
    """Its last digits are a time of day, unlike those of "2027-03-01 150000 units"."""
    point = site.points[-1]
    if (point.hour or 0) > 23 or (point.minute or 0) > 59 or (point.second or 0) > 59:
        return False
    if not site.words[-6:].isdigit():
        return True
    is_round = site.words.endswith("000")
    return bool(_FILE_ENDING.match(site.after)) or (starts_line(site) and not is_round)


def _has_date_label(site: Site) -> bool:
    introduced_by = label(site)
    return introduced_by in cues.DATE_LABELS or introduced_by.endswith("date")


def counts_nothing(site: Site) -> bool:
    """Its last number is not the start of what follows, as in "on 3 June 25 people came"."""
    word = site.following[0]
    if not site.words[-1].isdigit():
        return True
    return not is_measure(site) and (
        not word.isalpha() or word in cues.FUNCTION_WORDS or site.after.lstrip()[:1].isupper()
    )


def ends_no_column(site: Site) -> bool:
    """The 200 of "07:41:02,200,GET" is a column, not milliseconds."""
    return not (site.after.startswith(",") and site.words[-4] == ",")


def starts_unlabelled(site: Site) -> bool:
    """Its first number is a day, unlike that of "Phase 2 - 5 June 2026"."""
    first = site.points[0]
    if first.month is not None or not site.words[0].isdigit():
        return True
    numbered = site.preceding[0] in cues.LABELS or site.preceding[0] in ("day", "week", "#")
    return 1 <= (first.day or 0) <= 31 and not numbered


def ends_with_a_day(site: Site) -> bool:
    """Not "on June 3 and 4 people came", or "by June 20, and first draft by July"."""
    previous, last = site.points[-2:]
    word = site.following[0]
    if last.month or last.year or not word.isalpha() or word in cues.FUNCTION_WORDS:
        return True
    is_ascending = (previous.day or 0) < (last.day or 0)
    counts = word in cues.COUNTED and site.preceding[0] not in cues.DETERMINERS
    return is_ascending and not (counts or is_measure(site))


# Doubtful words


def is_no_verb(site: Site) -> bool:
    """Not "these 2 may fail", "they march 2000 miles" or "prices fall 2000 points"."""
    words = site.words.split()
    if words[0] in (*_ALSO_VERBS, "fall", "spring"):
        is_verb = site.preceding[0] in ("i", "we", "you", "they", "it", "to", "will")
        is_amount = is_measure(site) or site.following[0] in cues.COUNTED
        return not is_amount and not (is_verb and site.points[0].year is None)
    if words[-1] in _ALSO_VERBS and "of" not in words:
        return site.preceding[0] in _PREPOSITIONS or not site.following[0].isalpha()
    return True


def spans_dates(site: Site) -> bool:
    """Both ends are dates, unlike those of "sent on 1 March 2027 to April Jones"."""
    first, last = site.points
    if (first.year is None) != (last.year is None):
        undated = first if first.year is None else last
        if undated.recurs_every == "week" or (undated is last and last.holiday):
            return False
        if undated is last and last.unit is None and (first.day is None) != (last.day is None):
            return False
    return label(site) not in cues.VERSION_LABELS


def follows_preposition(site: Site) -> bool:
    """A month or holiday alone is a time in "since May", and a name in "ask May"."""
    word = site.words.lower()
    if site.is_whole_text:
        return True
    if site.after.startswith(("'s", "’s")) or re.match(r" [A-Z][a-z]", site.after):
        return False
    if word in vocabulary.MONTHS and word not in _ALSO_NAMES and len(word) > 4:
        return True
    lead = site.preceding[site.preceding[0] == "-"]
    if word in vocabulary.MONTHS and lead in ("on", "over", "by", "from", "after", "before"):
        return lead not in ("on", "over") and word not in _ALSO_NAMES
    return lead in _PREPOSITIONS or (lead == "of" and site.preceding[1] in cues.PERIOD_PARTS)


def is_western_holiday(site: Site) -> bool:
    return site.preceding[0] not in ("chinese", "lunar", "orthodox", "jewish", "persian", "islamic")


def is_one_weekday(site: Site) -> bool:
    """A short form alone may be another word: "sat", "sun", "wed"."""
    is_full = site.words.lower().endswith("day")
    return is_full or (site.words.istitle() and site.preceding[0] in ("on", "by", "until"))


def counts_from_now(site: Site) -> bool:
    """Not "my last year at school", "the next week", "will last two hours" or "this may fail"."""
    words = site.words.lower().split()
    if site.words.endswith((" may", " sat", " sun", " march")) and words[0] == "this":
        return False
    if "last" not in words[:2] and "next" not in words[:2]:
        return True
    if site.following[0] == "of" or site.preceding[0] in cues.DETERMINERS - {"this", "that", "s"}:
        return False
    is_verb = site.points[0].rolling and words[0] == "last"
    return not is_verb or site.is_query or site.preceding[0] in ("in", "over", "for", "during")
