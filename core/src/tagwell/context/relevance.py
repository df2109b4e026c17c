"""Telling a query that the namespace knows nothing about from one that it can answer."""

from collections.abc import Callable

import numpy as np

from tagwell.context.tokens import common_words
from tagwell.contracts.times import now
from tagwell.pipeline.cues import cue_words
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell.store.index.postings import Mask

# In a smaller namespace most words are missing, whatever the query is about.
MIN_RECORDS = 200
MAX_WORDS = 32


def is_off_topic(
    query: str, parser: QueryParser, records: int, matching: Callable[[Query], Mask]
) -> bool:
    """True if most words match nothing, and the rest are common words that never occur together.

    "The boiling point of tungsten" then does not bring up "a fair point".
    """
    words = [word for word in dict.fromkeys(cue_words(query)) if parser.terms_of(word)]
    if records < MIN_RECORDS or not 3 <= len(words) <= MAX_WORDS:
        return False
    known = {}
    for word in words:
        if (mask := matching(parser.query(word, now()))).any():
            known[word] = mask
            # A capital marks a name, which is telling even if it is common.
            is_common = word.islower() and word in common_words()
            if not is_common or 2 * len(known) >= len(words):
                return False
    return bool(np.max(sum(known.values(), 0)) < 2)
