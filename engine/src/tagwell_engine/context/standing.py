"""The user's standing statements: which records make one, in what order, and what withdraws it."""

from collections import Counter

import numpy as np
from msgspec import Struct

from tagwell_engine.context.packing import Packer
from tagwell_engine.context.sentences import Sentence, opening_sentences
from tagwell_engine.context.source import Source
from tagwell_engine.context.threads import amendments
from tagwell_engine.search.scoring import Doubles
from tagwell_engine.store.indexes.terms.postings import Ints

# How many of the latest withdrawals and other changes are matched against statements.
MAX_CHANGES = 20
# With its date, a statement seldom takes fewer tokens than the first, and never than the second.
TOKENS_PER_STATEMENT, SHORTEST_STATEMENT = 22, 12
# Between statements that are otherwise equal, the latest is ahead of the earliest by this much.
RECENCY = 0.1
# What a statement gains if it is the query's best hit, as a multiple of its confidence.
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


def confidences(source: Source, docs: Ints) -> Doubles:
    return np.where(source.has("standing:true")[docs], 1, source.feature("standing", docs))


def in_order(
    source: Source, docs: Ints, relevance: Doubles | float, tokens: int
) -> list[Statement]:
    """The best of `docs`, which are latest first: enough to fill so many tokens."""
    recency = np.linspace(RECENCY, 0, len(docs))
    priority = confidences(source, docs) * (1 + RELEVANCE * relevance) + recency
    # A withdrawal need not name what it withdraws, so it must not be the first to miss out.
    priority += WITHDRAWAL * source.feature("withdrawal", docs)
    count = tokens // TOKENS_PER_STATEMENT + MAX_SKIPPED
    best = docs[np.argsort(-priority, kind="stable")[:count]].tolist()
    changes = docs[source.feature("change", docs) > 0][:MAX_CHANGES].tolist()
    source.fetch([*best, *changes])
    source.annotate([*best, *changes])
    amending = amendments(source, best)
    later = {doc: _corrections(source, amending.get(doc, [])) for doc in best}
    for change, changed in _changed_by(source, changes[::-1], best).items():
        later[changed].append(change)
    # A statement takes the place of its withdrawal, if that is the better place.
    statement_of = {other: doc for doc, others in later.items() for other in others}
    order = dict.fromkeys(each for doc in best for each in (statement_of.get(doc, doc), doc))
    return [Statement(doc, later[doc]) for doc in order]


def _changed_by(source: Source, changes: list[int], statements: list[int]) -> dict[int, int]:
    """For those changes that share a term with earlier statements, the one that shares the most."""
    terms = {doc: set(source.annotations(doc).first_terms) for doc in (*statements, *changes)}
    holders = Counter(term for own in terms.values() for term in own) if changes else Counter()
    found = {}
    for change in changes:
        position = source.record(change).position
        shared = {
            doc: sum(1 / holders[term] for term in terms[doc] & terms[change])
            for doc in statements
            if source.record(doc).position < position
        }
        if any(shared.values()):
            found[change] = max(shared, key=shared.__getitem__)
    return found


def add_statements(packer: Packer, source: Source, statements: list[Statement], limit: int) -> int:
    """Add those that fit in `limit` tokens, and give the tokens that they took."""
    room, skipped = packer.room, 0
    share = max(packer.max_tokens // LONG_STATEMENTS, MIN_SHARE)
    for each in statements:
        # The best statement may take more, so that a small budget has one too.
        left = min(limit - (room - packer.room), packer.room) if packer else max(limit, room // 2)
        if (packer and left < SHORTEST_STATEMENT) or skipped >= MAX_SKIPPED:
            break
        docs = [
            doc
            for doc in dict.fromkeys([each.doc, *each.later])
            if not (packer.shown(source, doc) or packer.shown(source, doc, standing=True))
        ]
        cut = (packer.cut(source, d, _sentences(source, d), share, standing=True) for d in docs)
        lines = list(filter(None, cut))
        if len(lines) < len(docs):
            packer.note_misfit(is_for_room=False)
        skipped += not (len(lines) == len(docs) and packer.add(lines, left))
    return room - packer.room


def _corrections(source: Source, docs: list[int]) -> list[int]:
    """Those of the next turns that are the user's, and too short to hold anything pasted."""
    if not docs:
        return []
    wanted = source.is_user & source.featuring("correction") & ~source.has("standing:false")
    lengths = source.view.columns.length
    return [doc for doc in docs if wanted[doc] and lengths[doc] <= LONGEST_CORRECTION]


def _sentences(source: Source, doc: int) -> list[Sentence]:
    """A record's standing sentences, or all of them if it has none and is only marked so."""
    content = source.record(doc).row.content
    spans = [(each.start, each.end or len(content)) for each in source.annotations(doc).statements]
    return [Sentence(span, span[0]) for span in spans] or list(opening_sentences(content))
