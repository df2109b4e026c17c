"""Names and noun phrases: the cues that each is found by, and how it reads as a tag."""

from functools import lru_cache
from typing import NamedTuple

from tagwell_links.lexicon import CACHE_SIZE, Word


class Phrase(NamedTuple):
    cues: tuple[str, ...]
    label: str
    head: str = ""
    """The last noun of a compound, which joins "solo trip" to every other "trip"."""


@lru_cache(CACHE_SIZE)
def name(*words: Word) -> Phrase:
    """A name is found whole, and by each telling word: "New York" by "York", not by "New"."""
    written = [word.written for word in words]
    parts = [word.written for word in words if word.noun and word.kind != "_"]
    label = " ".join(written[-2:]).lower() if parts else ""
    return Phrase(tuple(dict.fromkeys([" ".join(written), *parts])), label)


@lru_cache(CACHE_SIZE)
def topic(has_adjective: bool, *words: Word) -> Phrase | None:
    """A noun phrase is found by its last two words and by each noun. A vague one is no topic."""
    nouns = [word.noun for word in words[has_adjective:] if word.noun]
    if not nouns:
        return None
    # Only the head is cut to its lemma: "sales teams" is "sales team".
    modifier = [word.written.lower() for word in words if word.noun][-2:-1]
    compound = " ".join([*modifier, nouns[-1]])
    cues = tuple(dict.fromkeys([compound, *nouns]))
    return Phrase(cues, compound, nouns[-1]) if nouns[1:] else Phrase(cues, nouns[0])
