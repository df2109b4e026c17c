"""Whether a sentence looks back or ahead, which decides what "on Friday" means in it."""

from enum import IntEnum
from itertools import takewhile

from tagwell_chrono import cues
from tagwell_chrono.site import Site
from tagwell_chrono.vocabulary import MONTHS

_SENTENCE_ENDS = frozenset(".!?;")
# What follows a heading such as "3 March:" does not share its tense.
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(":()|")
# How many words may stand between "is" and its date: "is now set for".
_REACH_OF_IS = 3
# How many words may name what was rescheduled: "moved the weekly team meeting from".
_LONGEST_OBJECT = 4


class Tense(IntEnum):
    PAST = -1
    UNKNOWN = 0
    PLANNED = 1
    """Said of a plan, which may have been missed: "is due on"."""
    FUTURE = 2


def of(site: Site) -> Tense:
    """That of the nearest telling word before the mention, or else after it."""
    before = list(takewhile(lambda word: word not in _SENTENCE_ENDS, site.preceding))
    after = list(takewhile(lambda word: word not in _CLAUSE_ENDS, site.following))
    lead = next((word for word in before if word not in cues.VAGUE_LEADS), "")
    recurs = not cues.YEARLY_EVENTS.isdisjoint(before + after)
    for at, word in enumerate(before):
        if word in cues.ACKNOWLEDGING and before[at - 1 : at] == [":"]:
            break
        earlier = [each for each in before[at + 1 : at + 4] if each not in cues.ADVERBS]
        if (found := _before_the_date(word, [*earlier, ""][0], lead, at)) is not None:
            return Tense.UNKNOWN if recurs and found is Tense.PLANNED else found
    for previous, word in zip(["", *after], after, strict=False):
        if previous == "," and word in cues.OPENING_A_CLAUSE:
            break
        if word in cues.FUTURE_WORDS:
            return Tense.FUTURE
        if word in ("am", "m", "re", "are") and lead in ("from", "starting"):
            return Tense.PLANNED
        if _is_past(word, previous) and lead not in cues.PLAN_LEADS:
            return Tense.PAST
    is_deadline = lead == "by" and not any(map(is_past_verb, before + after))
    return Tense.PLANNED if is_deadline or lead in ("until", "till", "til") else Tense.UNKNOWN


def _before_the_date(word: str, previous: str, lead: str, distance: int) -> Tense | None:
    """What `word` says of a date `distance` words on, whose own preposition is `lead`."""
    if word in cues.MOVING_A_PLAN and lead in ("to", "until", "till", "til", "for", "through"):
        return Tense.PLANNED
    if word in cues.RESCHEDULING and lead == "from":
        return Tense.UNKNOWN
    if word in cues.FUTURE_WORDS or word in cues.PLAN_WORDS or word in cues.ARRANGING:
        if previous in ("was", "were", "had", "originally"):
            # "Was due on Friday" may still lie ahead. "Was flying on Friday" does not.
            return Tense.PAST if word in cues.ARRANGING else Tense.UNKNOWN
        if word in cues.ARRANGING:
            return Tense.FUTURE if previous in cues.PRESENT_BE or not previous else None
        return Tense.FUTURE if word in cues.FUTURE_WORDS else Tense.PLANNED
    if word in cues.MAKING_A_PLAN:
        # "Booked on Friday" may be the day of the booking.
        is_the_plans = lead in cues.PLAN_LEADS or previous in cues.PRESENT_BE
        return Tense.PLANNED if is_the_plans and previous not in ("was", "were") else Tense.UNKNOWN
    is_timetabled = word in cues.TIMETABLED and previous in ("", "i", "we", "you", "they")
    if is_timetabled or (
        word in cues.TIMETABLED_WITH_S and previous not in cues.DETERMINERS - {"this", "that"}
    ):
        return Tense.FUTURE if lead not in ("of", "since", ":") else None
    if word == "got" and previous in cues.PRESENT_HAVE:
        return Tense.PLANNED
    if word == "since":
        return Tense.PAST if lead == word else None
    if _is_past(word, previous):
        # "I paid the rent for November" does not put November in the past.
        return Tense.PAST if lead not in cues.PLAN_LEADS or word in ("was", "were") else None
    if word in cues.PRESENT_BE - {"s"} and distance <= _REACH_OF_IS:
        return Tense.PLANNED if lead in (word, "on", "in", "for", "until") else None
    is_owned = word in cues.PRESENT_HAVE and previous in ("i", "we") and lead == "on"
    return Tense.PLANNED if is_owned else None  # "I have an exam on"


def _is_past(word: str, previous: str) -> bool:
    """Not the participles of "will be released", "getting married" or "the updated plan"."""
    return is_past_verb(word) and previous not in cues.BEFORE_A_PARTICIPLE


def is_past_verb(word: str) -> bool:
    return word in cues.PAST_WORDS or (word.endswith("ed") and word not in cues.NOT_PAST)


def looks_ahead(site: Site) -> bool:
    """Not the duration of "she wrote it in two weeks"."""
    return site.is_whole_text or of(site) > 0


def is_no_rescheduling(site: Site) -> bool:
    """In "moved from Monday to Friday", the two are an old and a new date, and no range."""
    has_from = site.words.lower().startswith("from")
    is_days = all(p.day or p.weekday is not None or p.hour is not None for p in site.points)
    if site.is_query or not is_days or not (has_from or site.preceding[0] == "from"):
        return True
    words = site.preceding[not has_from :][: _LONGEST_OBJECT + 1]
    verb_and_object = takewhile(lambda word: word.isalpha() and word not in cues.NO_OBJECT, words)
    return cues.RESCHEDULING.isdisjoint(verb_and_object)


def is_not_from_now(site: Site) -> bool:
    """It recurs, as "every Monday" does, or has an anchor of its own: "the Monday after Easter"."""
    is_habit = site.preceding[0] in ("every", "each") or site.preceding[:2] == ["other", "every"]
    word, anchor = site.following[:2]
    is_weekday = site.points[0].recurs_every == "week" and site.preceding[0] != "and"
    is_habit = is_habit or (is_weekday and word in cues.PARTS_OF_DAYS)
    is_anchored = word in ("before", "after") and (anchor.isdigit() or anchor in MONTHS)
    is_the_weekday = site.preceding[0] == "the" and word in ("before", "after")
    return is_habit or is_the_weekday or is_anchored
