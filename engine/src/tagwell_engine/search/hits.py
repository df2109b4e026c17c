"""Turning ranked candidates into hits. A hit's snippet and dates are worked out when read."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.hits import Hit, Snippet, lazy_hit
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.highlights import snippet_maker
from tagwell_engine.search.snippets import WIDTH
from tagwell_engine.store.indexes.terms.postings import Ints
from tagwell_engine.store.indexes.terms.terms import MENTIONS_A_TIME
from tagwell_engine.store.records.current import Live


def hit_maker(candidates: Candidates, docs: Ints) -> Callable[[Live, float], Hit]:
    """Reads what the hits among `docs` need of the store, apart from their records."""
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
        dates = partial(pipeline.dates.resolve, mentions[live.doc]) if dated else list
        matched, cosine = bool(candidates.matches[live.doc]), nearest.cosine if nearest else None
        return lazy_hit(record, score, matched, cosine, snippet=snippet, dates=dates)

    return make


def _passage_at(content: str, start: int) -> Snippet:
    text = content[start : start + WIDTH]
    if start + WIDTH >= len(content):
        return Snippet(f"…{text}", [])
    return Snippet(f"…{text.rpartition(' ')[0] or text}…", [])
