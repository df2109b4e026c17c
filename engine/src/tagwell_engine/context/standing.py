"""The user's standing statements: which records make one, in what order, and what withdraws it."""

import numpy as np
from msgspec import Struct

from tagwell_engine.context.sentences import Span, joined
from tagwell_engine.context.source import Source
from tagwell_engine.store.indexes.terms.postings import Floats, Ints

# How many of the latest withdrawals are matched against statements.
MAX_WITHDRAWALS = 50
# Between statements that are otherwise equal, the latest is ahead of the earliest by this much.
RECENCY = 0.1
# What a statement gains if it is the query's best hit. Confidence is at most 1.
RELEVANCE = 3


class Statement(Struct):
    doc: int
    withdrawals: list[int] = []
    """In time order."""


def standing_docs(source: Source) -> Ints:
    """Latest first. What was derived counts only in the user's own turns and namespace."""
    chosen = source.has("standing:true")
    if not source.shared:
        chosen = chosen | (source.featuring("standing") & source.is_user & ~source.is_assistant)
    return source.latest_first(
        np.flatnonzero(chosen & source.allowed & ~source.has("standing:false"))
    )


def confidences(source: Source, docs: Ints) -> Floats:
    return np.where(source.has("standing:true")[docs], 1, source.feature("standing", docs))


def in_order(source: Source, docs: Ints, relevance: Floats | float, most: int) -> list[Statement]:
    """The best of `docs`, which are latest first, each with the withdrawals that share a word."""
    withdraws = source.feature("withdrawal", docs) > 0
    priority = (
        confidences(source, docs) + np.linspace(RECENCY, 0, len(docs)) + RELEVANCE * relevance
    )
    best = docs[np.argsort(-priority, kind="stable")[:most]].tolist()
    withdrawals = docs[withdraws][:MAX_WITHDRAWALS].tolist()
    source.fetch([*best, *withdrawals])
    if not withdrawals:
        return [Statement(doc) for doc in best]
    terms = {doc: _terms(source, doc) for doc in (*best, *withdrawals)}
    statements = {doc: Statement(doc) for doc in best}
    unmatched = []
    for withdrawal in reversed(withdrawals):
        position = source.record(withdrawal).position
        earlier = [doc for doc in statements if source.record(doc).position < position]
        shared = {doc: len(terms[doc] & terms[withdrawal]) for doc in earlier}
        if not any(shared.values()):
            # It could be about any of them, so none is shown without it.
            unmatched.append(withdrawal)
            continue
        withdrawn = max(shared, key=shared.__getitem__)
        statements[withdrawn].withdrawals.append(withdrawal)
        if withdrawal in best and best.index(withdrawal) < best.index(withdrawn):
            best.insert(best.index(withdrawal), withdrawn)
    order = dict.fromkeys([*best[:1], *unmatched[-2:], *best])
    paired = {doc for each in statements.values() for doc in each.withdrawals}
    return [statements.get(doc) or Statement(doc) for doc in order if doc not in paired]


def spans_of(source: Source, doc: int) -> list[Span]:
    """A record's standing sentences, or all of one that is only marked `standing:true`."""
    length = len(source.record(doc).row.content)
    return [(each.start, each.end or length) for each in source.fields(doc, "standing")] or [
        (0, length)
    ]


def _terms(source: Source, doc: int) -> set[str]:
    text = joined(source.record(doc).row.content, spans_of(source, doc))
    terms_of = source.pipeline.parser.terms_of
    return {term for word in text.split(maxsplit=100)[:100] for term in terms_of(word.strip("…"))}
