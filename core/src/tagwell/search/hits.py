"""Turning ranked candidates into hits. A hit's snippet and dates are worked out when read."""

from collections.abc import Callable
from functools import partial

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.hits import Hit, Snippet, deferred
from tagwell.pipeline.resolved_dates import DateResolver
from tagwell.search.candidates import Candidates
from tagwell.search.highlights import snippet_maker
from tagwell.search.snippets import SHORT, WIDTH
from tagwell.store.index.postings import Ints
from tagwell.store.records import Live


def hit_maker(candidates: Candidates, docs: Ints) -> Callable[[Live, float], Hit]:
    """Reads what the hits among `docs` need of the store, apart from their records."""
    scorer, pipeline = candidates.scorer, candidates.pipeline
    snippet_of = snippet_maker(candidates.tables, scorer, pipeline.parser, candidates.query, docs)

    def make(live: Live, score: float) -> Hit:
        nearest, record = candidates.nearest.get(live.doc), live.row.to_record()
        if nearest and nearest.start and not scorer.matches[live.doc]:
            snippet = _passage_at(record.content, nearest.start)
        else:
            snippet = snippet_of(live)
        dates = deferred(partial(_dates_of, pipeline.dates, live, snippet))
        matched, cosine = bool(candidates.matches[live.doc]), nearest.cosine if nearest else None
        return Hit(record, score, matched, snippet, dates=dates, cosine=cosine)

    return make


def _passage_at(content: str, start: int) -> Snippet:
    text = content[start : start + WIDTH]
    if start + WIDTH >= len(content):
        return Snippet(f"…{text}", [])
    return Snippet(f"…{text.rpartition(' ')[0] or text}…", [])


def _dates_of(
    resolver: DateResolver, live: Live, snippet: Snippet | Callable[[], Snippet]
) -> list[ResolvedDate]:
    """Of a long record, only those in its snippet."""
    record = live.row.to_record()
    if len(text := record.content) > SHORT:
        text = (snippet() if callable(snippet) else snippet).text
    return resolver.resolve(text, record.written_at)
