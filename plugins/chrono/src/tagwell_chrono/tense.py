"""Whether a sentence looks back or ahead, which decides what "on Friday" means in it."""

from tagwell_chrono import cues
from tagwell_chrono.site import Site
from tagwell_chrono.vocabulary import MONTHS

_SENTENCE_ENDS = frozenset(".!?;")


def of(site: Site) -> int:
    """-1 if the nearest telling word is about the past, 1 if about the future, 0 if none is."""
    # "Booked for Friday" and "moved to Friday" do not put Friday in the past.
    is_plan = site.preceding[0] in ("to", "for", "by")
    for words in (site.preceding, site.following):
        for word in words:
            if word in _SENTENCE_ENDS:
                break
            if word in cues.FUTURE_WORDS:
                return 1
            if word in cues.PAST_WORDS or (is_past_verb(word) and not is_plan):
                return -1
    return 0


def is_past_verb(word: str) -> bool:
    return word in cues.PAST_WORDS or (word.endswith("ed") and word not in cues.NOT_PAST)


def looks_ahead(site: Site) -> bool:
    """Not the duration of "she wrote it in two weeks"."""
    return site.is_whole_text or of(site) > 0


def is_not_from_now(site: Site) -> bool:
    """It recurs, as "every Monday" does, or has an anchor of its own: "the Monday after Easter"."""
    is_habit = site.preceding[0] in ("every", "each") or site.preceding[:2] == ["other", "every"]
    word, anchor = site.following[:2]
    is_anchored = word in ("before", "after") and (anchor.isdigit() or anchor in MONTHS)
    is_the_weekday = site.preceding[0] == "the" and word in ("before", "after")
    return is_habit or is_the_weekday or is_anchored
