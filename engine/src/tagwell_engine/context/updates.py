"""Following a hit forward in time, to the later records that may have changed what it says."""

import numpy as np

from tagwell_engine.context.source import Source
from tagwell_engine.search.corpus import idf
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, distinct, docs_of

# In characters. What a record is about is said this early.
OPENING = 400
# A term is rare if at most this share of the records hold it, or this many.
RARE_SHARE, RARE_RECORDS = 0.03, 6


def changes(source: Source) -> Ints:
    """The records that report a change. What an assistant says is advice, and no report."""
    return np.flatnonzero(source.featuring("change") & source.allowed & ~source.is_assistant)


def shared_subject(source: Source, doc: int, later: Ints) -> Floats:
    """For each of `later`, the rare terms that it shares with `doc`. The rarest counts 1."""
    view, terms_of = source.view, source.pipeline.parser.terms_of
    words = source.record(doc).row.content[:OPENING].split()
    terms = {term for word in words for term in terms_of(word) if not term.isdigit()}
    lookups = {("holders", term): (term,) for term in terms}
    holders = view.computed(lookups, lambda _, lists: distinct(docs_of(lists[0])))
    most = max(RARE_SHARE * view.records, RARE_RECORDS)
    rare = [docs for docs in holders.values() if 1 < len(docs) <= most]
    if not rare:
        return np.zeros(len(later))
    weights = np.repeat([idf(len(docs), view.records) for docs in rare], list(map(len, rare)))
    shared = np.bincount(np.concatenate(rare), weights, len(view.columns))[later]
    return shared / idf(2, view.records)
