"""The user's standing statements: which records make one, in what order, and what withdraws it."""

import numpy as np
from msgspec import Struct

from tagwell_engine.context.packing import Packer
from tagwell_engine.context.sentences import Sentence, opening_sentences
from tagwell_engine.context.source import Source
from tagwell_engine.context.threads import Turns
from tagwell_engine.store.indexes.terms.postings import Floats, Ints

# How many of the latest withdrawals are matched against statements.
MAX_WITHDRAWALS = 50
# Between statements that are otherwise equal, the latest is ahead of the earliest by this much.
RECENCY = 0.1
# What a statement gains if it is the query's best hit. Confidence is at most 1.
RELEVANCE = 3
WITHDRAWAL = 0.1
# One statement takes at most the budget divided by this, or MIN_SHARE tokens.
LONG_STATEMENTS, MIN_SHARE = 4, 80
# Adding ends once this many statements have not fitted.
MAX_SKIPPED = 2
# In characters.
LONGEST_CORRECTION = 100


class Statement(Struct):
    doc: int
    later: list[int] = []
    """The turns that correct or withdraw it, in time order."""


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
    """The best of `docs`, which are latest first."""
    recency = np.linspace(RECENCY, 0, len(docs))
    priority = confidences(source, docs) + recency + RELEVANCE * relevance
    # A withdrawal need not name what it withdraws, so it must not be the first to miss out.
    withdraws = source.feature("withdrawal", docs) > 0
    best = docs[np.argsort(-priority - WITHDRAWAL * withdraws, kind="stable")[:most]]
    withdrawals = docs[withdraws][:MAX_WITHDRAWALS].tolist()
    amendments = Turns(source, best).amendments
    source.fetch([*best.tolist(), *withdrawals])
    later = {doc: _corrections(source, amendments.get(doc, [])) for doc in best.tolist()}
    terms = {doc: _terms(source, doc) for doc in (*later, *withdrawals)} if withdrawals else {}
    for withdrawal in reversed(withdrawals):
        position = source.record(withdrawal).position
        earlier = [doc for doc in later if source.record(doc).position < position]
        shared = {doc: len(terms[doc] & terms[withdrawal]) for doc in earlier}
        if any(shared.values()):
            later[max(shared, key=shared.__getitem__)].append(withdrawal)
    # A statement takes the place of its withdrawal, if that is the better place.
    statement_of = {other: doc for doc, others in later.items() for other in others}
    order = dict.fromkeys(statement_of.get(doc, doc) for doc in later)
    return [Statement(doc, later.get(doc, [])) for doc in order]


def add_statements(packer: Packer, source: Source, statements: list[Statement], limit: int) -> int:
    """Add those that fit in `limit` tokens, and give the tokens that they took."""
    room, skipped = packer.room, 0
    share = max(packer.max_tokens // LONG_STATEMENTS, MIN_SHARE)
    for each in statements:
        if packer.shown(source, each.doc, standing=True) or packer.shown(source, each.doc):
            continue
        docs = [
            doc for doc in (each.doc, *each.later) if not packer.shown(source, doc, standing=True)
        ]
        lines = [
            packer.cut(source, doc, _sentences(source, doc), share, standing=True)
            for doc in dict.fromkeys(docs)
        ]
        # The best statement may take more, so that a small budget has one too.
        left = limit - (room - packer.room) if packer else max(limit, packer.room // 2)
        is_added = all(lines) and packer.add(list(filter(None, lines)), left)
        if not is_added and (skipped := skipped + 1) >= MAX_SKIPPED:
            break
    return room - packer.room


def _corrections(source: Source, docs: list[int]) -> list[int]:
    """Those of the next turns that are the user's, and too short to hold anything pasted."""
    lengths = source.view.columns.length
    return [
        doc
        for doc in docs
        if source.is_user[doc]
        and lengths[doc] <= LONGEST_CORRECTION
        and source.feature("correction", np.array(doc))
        and not source.has("standing:false")[doc]
    ]


def _sentences(source: Source, doc: int) -> list[Sentence]:
    """A record's standing sentences, or all of them if it has none and is only marked so."""
    content = source.record(doc).row.content
    spans = [(each.start, each.end or len(content)) for each in source.fields(doc, "standing")]
    return [Sentence(span, span[0]) for span in spans] or list(opening_sentences(content))


def _terms(source: Source, doc: int) -> set[str]:
    content, terms_of = source.record(doc).row.content, source.pipeline.parser.terms_of
    (start, end), _ = _sentences(source, doc)[0]
    return {term for word in content[start:end].split() for term in terms_of(word)}
