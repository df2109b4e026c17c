"""One search, inside one snapshot."""

from collections.abc import Callable

import msgspec
import numpy as np

from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell_engine.search import recency
from tagwell_engine.search.around import records_around
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.cursors import cursor_after, shown_before
from tagwell_engine.search.explain import explanations
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.search.hits import hit_maker
from tagwell_engine.search.meaning import add_meaning
from tagwell_engine.search.phrases import Precedence, precedences, put_first
from tagwell_engine.search.reranking import rerank
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

# Each adds candidates or changes their scores, in this order.
RESCORERS: tuple[Callable[[Candidates], None], ...] = (add_meaning, rerank, recency.prefer_later)
# Whatever the limit, this many by keywords and as many by meaning are scored on both.
MODEL_CANDIDATES = 50


class Request(msgspec.Struct, frozen=True):
    query: Query
    filters: RecordFilter
    limit: int
    cursor: str | None = None
    exact: bool = False
    explain: bool = False
    around: int = 0


def search(tables: Tables, view: IndexView, pipeline: Pipeline, request: Request) -> Page[Hit]:
    filters = request.filters
    shown = shown_before(request.cursor, len(view.columns)) if request.cursor else NO_INTS
    allowed, depth = filters.allowed(tables, view), len(shown) + request.limit + 1
    candidates = rank(tables, view, pipeline, request.query, allowed, depth, exact=request.exact)
    unseen = np.isin(candidates.docs, shown, invert=True) if len(shown) else slice(None)
    remaining = candidates.docs[unseen]
    docs, scores = remaining[: request.limit], candidates.scores[unseen][: request.limit]
    explained = explanations(tables, candidates.scorer, docs) if request.explain else {}
    make_hit = hit_maker(candidates, docs)
    if not request.around:
        tables.session.end_with_next_read()
    found, hits = tables.records.by_doc(docs.tolist()), []
    for doc, score in zip(docs.tolist(), scores.tolist(), strict=True):
        hits.append(hit := make_hit(found[doc], score))
        if request.explain:
            hit.explanation.extend(explained[doc] + candidates.contributions.get(doc, []))
        if request.around:
            hit.before[:], hit.after[:] = records_around(
                tables, found[doc], request.around, include_past=filters.include_past
            )
    return Page(
        hits,
        total=int(np.count_nonzero(candidates.matches)),
        next_cursor=cursor_after(np.append(shown, docs)) if len(remaining) > len(docs) else None,
        about=filters.about,
        written=filters.written,
    )


def rank(
    tables: Tables,
    view: IndexView,
    pipeline: Pipeline,
    query: Query,
    allowed: Mask,
    depth: int,
    *,
    exact: bool = False,
) -> Candidates:
    """At least the best `depth` of the `allowed` records, if that many score."""
    scorer, first, matches = _match(tables, view, pipeline, query, allowed, depth)
    uses_model = pipeline.parser.vector_plugins or pipeline.rerankers
    depth = max(depth, MODEL_CANDIDATES if uses_model else recency.WINDOW)
    candidates = Candidates(tables, pipeline, query, scorer, allowed, matches, depth, exact=exact)
    for rescore in RESCORERS:
        rescore(candidates)
    put_first(candidates, first)
    return candidates


def matching(
    tables: Tables, view: IndexView, pipeline: Pipeline, query: Query, allowed: Mask
) -> Mask:
    """By doc, the `allowed` records that match the query without their thread's help."""
    return _match(tables, view, pipeline, query, allowed, view.records)[2]


def _match(
    tables: Tables, view: IndexView, pipeline: Pipeline, query: Query, allowed: Mask, depth: int
) -> tuple[Scorer, list[Precedence], Mask]:
    scorer = Scorer(tables, view, pipeline.ranking, pipeline.parser, query)
    first = list(precedences(tables, scorer, pipeline.parser, query, allowed, depth))
    matches = scorer.matches & allowed
    for precedence in first:
        matches[precedence.docs] = True
    return scorer, first, matches
