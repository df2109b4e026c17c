"""The `search` section of a profile. A weight of 0 switches its signal off.

The defaults are fitted on several kinds of data at once, by `benchmarks/fit.py`. The lists of words
are empty here: a language's plugin fills them, through `search_defaults`.
"""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

Weight = Annotated[float, Meta(ge=0, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
Shares = Annotated[tuple[Share, ...], Meta(max_length=8)]
Phrases = Annotated[tuple[str, ...], Meta(max_length=100)]

# Keys of earlier releases, which are ignored with this advice.
RETIRED = {
    "thread_b": "a turn's length is now set against turn_length",
    "thread": "the nearby signal has taken its place",
    "stub": "a note that has only properties is now ranked like any other",
}


@dataclass(frozen=True)
class Ranking:
    # Words.
    k1: Weight = 1.2
    """How slowly repeats of a term stop counting."""
    b: Share = 0.75
    """How much length counts against a document."""
    turn_length: Annotated[float, Meta(ge=1, le=1_000_000)] = 130
    """In a turn of n times this many characters, an occurrence counts as 1/n."""
    thread_rarity: Share = 0.8
    """How far a term's idf is counted in threads, and not in records."""
    rare: Weight = 0.2
    """What a rare word adds to a turn of any length, as a multiple of its idf."""
    title: Weight = 1.0
    """What a word in a title or an alias adds, as a multiple of its idf."""
    related: Share = 1.0
    """Scales the weights that plugins give to related forms."""
    topic: Weight = 1.2
    """Scales the nearness of the words on a query word's topic."""
    typo: Share = 0.5
    """What the near spellings of a word that no record holds count for."""
    framing_words: Phrases = ()
    """Words that frame a question, such as "recommend". They count half."""

    # Dates in the query.
    mentioned: Weight = 0.35
    written: Weight = 0.25
    near_date: Weight = 0.6
    near_days: Annotated[float, Meta(ge=0, le=3660)] = 7
    """For how long after a date a record is likely to tell of it."""
    date_words: Share = 0.5
    """What a date's own words still count as terms."""

    # Property values that the query names.
    first_property: Weight = 1.4
    other_properties: Weight = 0.2

    # Any turn.
    coverage: Share = 0.55
    """What a turn loses if it holds none of the query's words. It loses nothing with them all."""
    time_answer: Weight = 0.6
    time_questions: Phrases = ()
    time_words: Phrases = ()
    name_answer: Weight = 0.5
    name_questions: Phrases = ()

    # Turns of a user and an assistant.
    reply: Share = 0.3
    """The share of its terms that a turn lends to the next."""
    role: Weight = 0.75
    """What a turn gains if the query asks for its speaker's words."""
    assistant: Share = 0.3
    """What the assistant's turns lose otherwise."""
    user_words: Phrases = ()
    assistant_words: Phrases = ()
    first_person: Weight = 1.6
    """What a turn gains if the user speaks of themself in it."""

    # Turns of people.
    before: Shares = (0.43, 0.44)
    after: Shares = (0.22, 0.27)
    """The share of its terms that each neighbour lends to a turn, nearest first."""
    question: Share = 0.4
    """A further share from the turn before, if that asks something."""
    nearby: Share = 0.55
    """As `coverage`, for the words that a turn and its neighbours hold between them."""
    opening: Weight = 0.6
    asking: Share = 0.37
    replying: Weight = 0.3

    # Vectors.
    meaning: Weight = 0.8
    """What each standard deviation of a cosine gains."""
    min_cosine: Share = 0.2
    """The cosine from which a record matches by meaning alone, in the smallest namespace."""

    # Questions about the present.
    recency: Share = 0.2
    """By what share two scores may differ for the later record to come first."""
    present_words: Phrases = ()
    past_words: Phrases = ()
    earlier_words: Phrases = ()
    """Words that ask for an earlier value of something that has changed."""

    # Contexts.
    fact_questions: Phrases = ()
    """Words that ask for a fact, on which standing statements seldom bear."""
    request_words: Phrases = ()
    """Words that make a query a request, whatever else it says."""

    features: dict[str, Annotated[float, Meta(ge=-1, le=100)]] = field(default_factory=dict)
    """By the name of a plugin's rank feature, what a record gains by it, or loses if negative."""
