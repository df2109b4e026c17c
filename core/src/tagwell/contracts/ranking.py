"""The `search` section of a profile. A weight of 0 switches its signal off.

The lists of words are empty here. A language's plugin fills them, through `search_defaults`.
"""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

Weight = Annotated[float, Meta(ge=0, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
Shares = Annotated[tuple[Share, ...], Meta(max_length=8)]
Phrases = Annotated[tuple[str, ...], Meta(max_length=100)]


@dataclass(frozen=True)
class Ranking:
    # Terms.
    k1: Weight = 1.2
    """How slowly repeats of a term stop counting."""
    b: Share = 0.75
    """How much length counts against a record that has no thread."""
    thread_b: Share = 0.05
    """The same for a record in a thread."""
    thread_rarity: Share = 0.5
    """How far a term's idf is counted in threads, and not in records."""
    related: Share = 1.0
    """Scales the weights that plugins give to related forms."""
    typo: Share = 0.5
    """What the near spellings of a word that no record holds count for."""

    # Notes.
    title: Weight = 1.0
    """What a word in a title or an alias adds, as a multiple of its idf."""
    stub: Share = 0.85
    """What a record loses if its content says no more than its title and other properties."""

    # Property values that the query names.
    first_property: Weight = 1.0
    other_properties: Weight = 0.2

    # Dates in the query.
    mentioned: Weight = 0.4
    written: Weight = 0.3
    near_date: Weight = 0.8
    near_days: Annotated[float, Meta(ge=0, le=3660)] = 7
    """For how long after a date a record is likely to tell of it."""
    date_words: Share = 0.5
    """What a date's own words still count as terms."""

    # Context.
    before: Shares = (0.25, 0.3)
    after: Shares = (0.22, 0.18)
    """The share of its terms that each neighbour gives to a record, nearest first."""
    question: Share = 0.6
    """A further share from the record before, if that asks something."""
    thread: Share = 0.2
    """How far a record is drawn towards the best score in its thread."""

    # The kind of answer that the query asks for, among records in threads.
    time_answer: Weight = 0.8
    time_questions: Phrases = ()
    time_words: Phrases = ()
    name_answer: Weight = 0.6
    name_questions: Phrases = ()

    # Vectors.
    meaning: Weight = 0.15
    """What each standard deviation of a cosine adds, as a share of the best keyword score."""
    min_cosine: Share = 0.2
    """The cosine from which a record matches by meaning alone, in the smallest namespace."""

    # Questions about the present.
    recency: Share = 0.2
    """By what share two scores may differ for the later record to come first."""
    present_words: Phrases = ()
    past_words: Phrases = ()

    # Priors that suit dialogue.
    opening: Weight = 0.0
    asking: Share = 0.0
    replying: Weight = 0.0
