"""How far a namespace knows anything on a query's topic."""

import numpy as np

from tagwell_engine.context.tokens import common_words
from tagwell_engine.pipeline.cues import cue_words
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.clauses import frequencies
from tagwell_engine.search.meaning import min_cosine

# In a smaller namespace most words are missing, whatever the query is about.
MIN_RECORDS = 200
# What a common word counts for in a hit that has no other word of the query.
STRAY_WORD = 0.25
# From these strengths on, a hit holds most of the query; and all of it, if in other forms.
FIRM, COMPLETE = 0.7, 0.85
# The least strength where a record is near in meaning: that is on topic, but may not be the fact.
NEAR = 0.5


def strength_of(candidates: Candidates) -> float | None:
    """The largest share of the query's idf that one hit holds, or None if it is off topic.

    It is off topic if most words match nothing, and the rest are common words that no hit holds
    two of. "The boiling point of tungsten" then does not bring up "a fair point".
    """
    by_words = _by_words(candidates)
    return max(by_words or 0, NEAR) if _is_near(candidates) else by_words


def _by_words(candidates: Candidates) -> float | None:
    scorer, terms_of = candidates.scorer, candidates.pipeline.parser.terms_of
    if any(clause.interval for clause in scorer.clauses):
        return 1
    if not (scorer.words and len(candidates.docs)):
        return 0
    held = frequencies(scorer.words, candidates.docs).clip(max=1)
    weights = np.array([clause.weight for clause in scorer.words])
    shares = weights @ held / scorer.query_weight
    if (np.count_nonzero(held, axis=0) > 1).any():
        return float(shares.max())
    words = [word for word in set(cue_words(candidates.query.text)) if terms_of(word)]
    # A capital marks a name, which is telling even if it is common.
    rare = {t for w in words if not (w.islower() and w in common_words()) for t in terms_of(w)}
    if len(words) < 2 or any(clause.forms[0] in rare for clause in scorer.words):
        return float(shares.max())
    if 2 * len(scorer.words) < len(words) and candidates.view.records >= MIN_RECORDS:
        return None
    return STRAY_WORD * float(shares.max())


def _is_near(candidates: Candidates) -> bool:
    """Whether any record matches by its meaning."""
    cosines = [each.cosine for each in candidates.nearest.values()]
    return bool(cosines) and max(cosines) >= min_cosine(candidates.scorer.corpus)
