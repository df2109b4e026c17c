"""A context: standing statements and evidence, sharing one budget."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tagwell.contracts.context import Context
from tagwell_engine.context.evidence import Evidence, gather, worth_of
from tagwell_engine.context.packing import Packer
from tagwell_engine.context.ranked import Ranked, ranked_together
from tagwell_engine.context.request import Request
from tagwell_engine.context.sentences import best_sentences
from tagwell_engine.context.source import Source
from tagwell_engine.context.standing import Statement, add_statements, in_order, standing_docs
from tagwell_engine.pipeline.query_parser import Query

# Asking for a hit for every this many tokens fills the budget, unless many are repeats.
TOKENS_PER_HIT = 20
MIN_HITS, MAX_HITS = 30, 5000
HITS_PER_READ = 20
# Standing statements take the first share of the budget before any evidence, and up to the second
# once the strong evidence is in.
STANDING_FIRST, STANDING_MOST = 0.25, 0.5
# In tokens. A larger budget does not make more statements matter.
MAX_STANDING = 600
STRONG = 0.5
FIRM = 0.7
FACT_FIRST, FACT_MOST = 0.1, 0.25
WEAK, WEAK_TOKENS = 0.2, 400
# In tokens: the least that a long record may take, and an assistant's long reply.
MIN_SHARE, MIN_REPLY_SHARE = 100, 60
# Of any but the best hit, a sentence is shown only if it scores this share of the record's best.
MIN_SENTENCE = 0.3
SHARPNESS = 3


def build_context(
    sources: Sequence[Source], query: Query, request: Request, *, standing: bool
) -> Context:
    """The first of `sources` is the user's own."""
    depth = max(request.max_tokens // TOKENS_PER_HIT, MIN_HITS)
    while True:
        ranked = ranked_together(sources, query, min(depth, MAX_HITS))
        packer = _packed(ranked, request, standing=standing)
        # Only where many hits were repeats can the budget outlast them.
        has_more = depth < MAX_HITS and any(len(each.docs) >= depth for each in ranked)
        if packer.is_full or packer.repeats < depth // 3 or not has_more:
            return packer.finish()
        depth *= 5


def _packed(ranked: list[Ranked], request: Request, *, standing: bool) -> Packer:
    best = max(float(each.scores.max(initial=0)) for each in ranked) or 1
    evidence = [found for each in ranked for found in gather(each, best)]
    evidence.sort(key=lambda each: -each.worth)
    statements = _statements(ranked[0], best, request) if standing else []
    if request.keep:
        evidence = _kept(ranked, evidence, request)
    packer, own = Packer(request), ranked[0].source
    filler = _Filler(packer, evidence)
    budget = min(request.max_tokens, MAX_STANDING / STANDING_MOST)
    first, most = (
        (FACT_FIRST, FACT_MOST) if ranked[0].asks_for_a_fact else (STANDING_FIRST, STANDING_MOST)
    )
    strength = max(each.strength() for each in ranked)
    spent = add_statements(
        packer, own, statements, int(budget * (first if strength >= FIRM else most))
    )
    if strength < WEAK:
        packer.room = min(packer.room, WEAK_TOKENS)
    filler.add(each for each in evidence if each.worth >= STRONG)
    add_statements(packer, own, statements, int(budget * most) - spent)
    filler.add(each for each in evidence if each.worth < STRONG)
    return packer


def _statements(ranked: Ranked, best: float, request: Request) -> list[Statement]:
    if not len(docs := standing_docs(ranked.source)):
        return []
    most = max(min(request.max_tokens, MAX_STANDING) // TOKENS_PER_HIT, 1)
    statements = in_order(ranked.source, docs, worth_of(ranked.scores_of(docs), best), most)
    if request.keep:
        kept = ranked.kept([each.doc for each in statements], request.keep)
        return [each for each in statements if each.doc in kept]
    return statements


def _kept(ranked: list[Ranked], evidence: list[Evidence], request: Request) -> list[Evidence]:
    assert request.keep
    kept = {}
    for each in ranked:
        docs = [e.doc for e in evidence if e.ranked is each and e.brought_by is None]
        kept[each] = each.kept(docs, request.keep)
    return [
        e for e in evidence if (e.doc if e.brought_by is None else e.brought_by) in kept[e.ranked]
    ]


class _Filler:
    """Adds evidence, giving each long record a share of the budget that follows its worth."""

    def __init__(self, packer: Packer, evidence: list[Evidence]) -> None:
        self._packer = packer
        self._total = sum(each.worth**SHARPNESS for each in evidence)

    def add(self, evidence: Iterable[Evidence]) -> None:
        packer, remaining = self._packer, iter(evidence)
        while batch := list(islice(remaining, HITS_PER_READ)):
            for source in {each.ranked.source for each in batch}:
                own = (each for each in batch if each.ranked.source is source)
                source.fetch(doc for each in own for doc in (each.doc, *each.first, *each.then))
            for each in batch:
                if packer.is_full:
                    return
                self._add(each)

    def _add(self, evidence: Evidence) -> None:
        packer = self._packer
        share = int(packer.max_tokens * evidence.worth**SHARPNESS / self._total)
        for doc in (*evidence.first, evidence.doc, *evidence.then):
            is_main = doc == evidence.doc
            if not self._show(evidence, doc, share if is_main else 0):
                return

    def _show(self, evidence: Evidence, doc: int, share: int) -> bool:
        packer, ranked = self._packer, evidence.ranked
        source = ranked.source
        if packer.shown(source, doc):
            return True
        content = source.record(doc).row.content
        if statement := packer.shown(source, doc, standing=True):
            found = {number for _, number in ranked.words.found_in(content)}
            if found <= {number for _, number in ranked.words.found_in(statement.words)}:
                return True
        is_aside = source.is_assistant[doc] and not ranked.asks_for_assistant
        least = MIN_REPLY_SHARE if is_aside else MIN_SHARE
        share = max(share, least)
        room = packer.room_for(source, doc)
        # After the first record, none is cut just to fill a gap.
        if room >= MIN_REPLY_SHARE or not packer:
            share = min(share, room)
        elif len(content) > room * 8:
            packer.misfits += 1
            return False
        min_score = 0 if evidence.worth >= 1 and doc == evidence.doc else MIN_SENTENCE
        sentences = best_sentences(content, ranked.words, ranked.nearest_passage(doc), min_score)
        if line := packer.whole(source, doc, share) or packer.cut(source, doc, sentences, share):
            return packer.add([line])
        packer.misfits += 1
        return False
