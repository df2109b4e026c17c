"""A context: standing statements and evidence, sharing one budget."""

from collections.abc import Sequence

import numpy as np

from tagwell.contracts.context import Context
from tagwell_engine.context.evidence import Evidence, worth_of
from tagwell_engine.context.filling import Filler
from tagwell_engine.context.packing import Packer
from tagwell_engine.context.ranked import Ranked, ranked_together
from tagwell_engine.context.relevance import FIRM
from tagwell_engine.context.request import Request
from tagwell_engine.context.source import Source
from tagwell_engine.context.standing import Statement, add_statements, in_order, standing_docs
from tagwell_engine.pipeline.query_parser import Query

# Asking for a hit for every this many tokens fills the budget, unless many are repeats.
TOKENS_PER_HIT = 25
MIN_HITS, MAX_HITS = 30, 5000
# The share of the budget that standing statements may take before any evidence, and in all once
# the strong evidence is in. They bear on a request, and seldom on a question about a fact.
FOR_A_REQUEST, FOR_A_FACT = (0.4, 0.6), (0.1, 0.25)
# In tokens. A larger budget does not make more statements matter.
MAX_STANDING_BUDGET = 800
STRONG_WORTH = 0.5
# A query's strength is the share of its idf that one hit holds. At these strengths the evidence is
# more or less a guess, and gets at most so many tokens. A guess about the user gets at least
# USER_TOKENS, as their own words often share none with a question.
WEAK_STRENGTHS, WEAK_TOKENS, USER_TOKENS = (0.1, 0.2, 0.3), (250, 700, 2000), 350


def build_context(
    sources: Sequence[Source], query: Query, request: Request, *, standing: bool
) -> Context:
    """The first of `sources` is the user's own."""
    depth = max(request.max_tokens // TOKENS_PER_HIT, MIN_HITS)
    while True:
        ranked = ranked_together(sources, query, min(depth, MAX_HITS), request.keep)
        packer = _packed(ranked, request, standing=standing)
        has_more = depth < MAX_HITS and any(len(each.docs) >= depth for each in ranked)
        if packer.is_full or packer.repeats < depth // 3 or not has_more:
            return packer.finish()
        depth *= 5


def _packed(ranked: list[Ranked], request: Request, *, standing: bool) -> Packer:
    own, best = ranked[0], max(float(each.scores.max(initial=0)) for each in ranked) or 1
    found = (each for each in ranked if each is own or len(each.docs))
    evidence = [Evidence(each, best, standing=standing) for each in found]
    choices = sorted((c for each in evidence for c in each.choices()), key=lambda c: -c.worth)
    budget = min(request.max_tokens, MAX_STANDING_BUDGET)
    first, most = (int(budget * s) for s in (FOR_A_FACT if own.asks_for_a_fact else FOR_A_REQUEST))
    statements = _statements(own, best, most) if standing else []
    for each in statements:
        evidence[0].keep_together(each.doc, each.later)

    packer, strength = Packer(request), max(each.strength for each in ranked)
    # With no firm hit, the statements are all that memory has to offer a request.
    up_front = first if strength >= FIRM or own.asks_for_a_fact else most
    spent = add_statements(packer, own.source, statements, up_front)
    # A speaker's name is too common to add strength, and yet their turns are the place to look.
    if strength < WEAK_STRENGTHS[-1] and not own.asks_about_a_speaker:
        tokens = int(np.interp(strength, WEAK_STRENGTHS, WEAK_TOKENS))
        packer.room = min(packer.room, max(tokens, USER_TOKENS * own.asks_about_the_user))
    filler = Filler(packer, choices)
    filler.add(each for each in choices if each.worth >= STRONG_WORTH)
    if strength >= FIRM:
        add_statements(packer, own.source, statements, most - spent)
    filler.add(each for each in choices if each.worth < STRONG_WORTH)
    return packer


def _statements(ranked: Ranked, best: float, tokens: int) -> list[Statement]:
    if not len(docs := standing_docs(ranked.source)):
        return []
    statements = in_order(ranked.source, docs, worth_of(ranked.scores_of(docs), best), tokens)
    kept = set(ranked.kept([each.doc for each in statements]))
    return [each for each in statements if each.doc in kept]
