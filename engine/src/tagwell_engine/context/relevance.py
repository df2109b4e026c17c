"""Telling a query that the namespace knows nothing about from one that it can answer."""

import numpy as np

from tagwell.pipeline.cues import cue_words
from tagwell_engine.context.tokens import common_words
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.meaning import min_cosine

# In a smaller namespace most words are missing, whatever the query is about.
MIN_RECORDS = 200


def is_off_topic(candidates: Candidates) -> bool:
    """True if most words match nothing, and the rest are common words that never occur together.

    "The boiling point of tungsten" then does not bring up "a fair point".
    """
    scorer, terms_of = candidates.scorer, candidates.pipeline.parser.terms_of
    if not candidates.matches.any():
        return True
    is_near = any(each.cosine >= min_cosine(scorer.corpus) for each in candidates.nearest.values())
    if is_near or candidates.view.records < MIN_RECORDS or not scorer.clauses:
        return False
    words = [word for word in set(cue_words(candidates.query.text)) if terms_of(word)]
    # A capital marks a name, which is telling even if it is common.
    rare = {t for w in words if not (w.islower() and w in common_words()) for t in terms_of(w)}
    telling = any(not c.bm25 or c.forms[0] in rare for c in scorer.clauses)
    if telling or 2 * len(scorer.clauses) >= len(words):
        return False
    return bool(np.bincount(np.concatenate([c.postings.docs for c in scorer.clauses])).max() < 2)
