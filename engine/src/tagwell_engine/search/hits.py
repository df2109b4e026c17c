"""Turning ranked candidates into hits. A hit's snippet and dates are worked out when read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.hits import Hit, Snippet, lazy_hit
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.highlights import snippet_maker
from tagwell_engine.search.snippets import WIDTH
from tagwell_engine.store.indexes.terms.postings import Ints
from tagwell_engine.store.indexes.terms.terms import MENTIONS_A_TIME
from tagwell_engine.store.records.current import Live


def hits_at(
    ranked: Sequence[Candidates], places: Sequence[tuple[int, int]], *, last_read: bool = False
) -> list[tuple[Live, Hit]]:
    """The records and hits at places that `merged` gave.

    `last_read` promises that the transaction reads nothing afterwards.
    """
    by_source: dict[int, list[int]] = defaultdict(list)
    for source, at in places:
        by_source[source].append(at)
    found = {}
    for source, own in by_source.items():
        candidates = ranked[source]
        docs, scores = candidates.docs[own], candidates.scores[own].tolist()
        make_hit = hit_maker(candidates, docs)
        if last_read and len(by_source) == 1:
            candidates.tables.session.end_with_next_read()
        records = candidates.tables.records.by_doc(docs.tolist())
        for at, doc, score in zip(own, docs.tolist(), scores, strict=True):
            found[source, at] = records[doc], make_hit(records[doc], score)
    return [found[place] for place in places]


def hit_maker(candidates: Candidates, docs: Ints) -> Callable[[Live, float], Hit]:
    """Reads what the hits among `docs` need of the store, apart from their records."""
    namespace = candidates.view.namespace.name if len(candidates.scorer.corpus.views) > 1 else None
    scorer, pipeline, view = candidates.scorer, candidates.pipeline, candidates.view
    snippet_of = snippet_maker(candidates.tables, scorer, pipeline.parser, candidates.query, docs)
    dated = docs[view.holders(MENTIONS_A_TIME)[docs]].tolist() if pipeline.dates.is_needed else []
    mentions: dict[int, list[StoredInterval]] = defaultdict(list)
    for derivation in candidates.tables.derivations.of(dated, view.plugins) if dated else ():
        mentions[derivation.doc] += Tags.unpack(derivation.tags).intervals

    def make(live: Live, score: float) -> Hit:
        nearest, record = candidates.nearest.get(live.doc), live.row.to_record()
        snippet = partial(snippet_of, live)
        if nearest and nearest.start and not scorer.matches[live.doc]:
            snippet = partial(_passage_at, record.content, nearest.start)
        dates = (
            partial(pipeline.dates.resolve, mentions[live.doc], record.written_at)
            if dated
            else list
        )
        matched, cosine = bool(candidates.matches[live.doc]), nearest.cosine if nearest else None
        return lazy_hit(record, score, matched, cosine, namespace, snippet=snippet, dates=dates)

    return make


def _passage_at(content: str, start: int) -> Snippet:
    text = content[start : start + WIDTH]
    if start + WIDTH >= len(content):
        return Snippet(f"…{text}", [])
    return Snippet(f"…{text.rpartition(' ')[0] or text}…", [])
