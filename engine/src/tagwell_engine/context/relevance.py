"""Telling a query that the namespace knows nothing about from one that it can answer."""

import numpy as np

from tagwell_engine.context.tokens import common_words
from tagwell_engine.pipeline.cues import cue_words
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.meaning import min_cosine

# In a smaller namespace most words are missing, whatever the query is about.
MIN_RECORDS = 200


def is_near(candidates: Candidates) -> bool:
    """Whether any record matches by its meaning."""
    cosines = [each.cosine for each in candidates.nearest.values()]
    return bool(cosines) and max(cosines) >= min_cosine(candidates.scorer.corpus)


def is_off_topic(candidates: Candidates) -> bool:
    """True if most words match nothing, and the rest are common words that never occur together.

    "The boiling point of tungsten" then does not bring up "a fair point".
    """
    scorer, terms_of = candidates.scorer, candidates.pipeline.parser.terms_of
    if is_near(candidates) or candidates.view.records < MIN_RECORDS or not scorer.words:
        return False
    words = [word for word in set(cue_words(candidates.query.text)) if terms_of(word)]
    # A capital marks a name, which is telling even if it is common.
    rare = {t for w in words if not (w.islower() and w in common_words()) for t in terms_of(w)}
    is_dated = any(clause.interval for clause in scorer.clauses)
    if is_dated or any(clause.forms[0] in rare for clause in scorer.words):
        return False
    holders = np.bincount(np.concatenate([clause.postings.docs for clause in scorer.words]))
    return 2 * len(scorer.words) < len(words) and bool(holders.max() < 2)
