"""One search of one or more namespaces, inside one transaction."""

from collections.abc import Sequence

import msgspec
import numpy as np

from tagwell.contracts.hits import Contribution, Hit
from tagwell.contracts.pages import Page
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.query_parser import Query
from tagwell_engine.search import recency
from tagwell_engine.search.around import records_around
from tagwell_engine.search.candidates import Candidates, merged
from tagwell_engine.search.corpus import Corpus, Snapshot
from tagwell_engine.search.cursors import cursor_after, shown_before
from tagwell_engine.search.explain import explanations
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.search.hits import hits_at
from tagwell_engine.search.meaning import meanings
from tagwell_engine.search.phrases import Precedence, precedences, put_first
from tagwell_engine.search.reranking import RERANKED, rerank
from tagwell_engine.search.scoring import Scorer, scorers_for
from tagwell_engine.search.shortlist import best_namespaces
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

# A page has room for this many hits of any size, and for more up to this much text and data.
UNMEASURED_HITS, PAGE_CHARACTERS = 10, 128 * 1024 * 1024


class Request(msgspec.Struct, frozen=True):
    query: Query
    filters: RecordFilter
    limit: int
    cursor: str | None = None
    exact: bool = False
    explain: bool = False
    around: int = 0


def search(snapshots: Sequence[Snapshot], pipeline: Pipeline, request: Request) -> Page[Hit]:
    filters, query = request.filters, request.query
    shown = shown_before(request.cursor, [len(view.columns) for _, view in snapshots])
    allowed = [filters.allowed(*snapshot) for snapshot in snapshots]
    depth = sum(map(len, shown)) + request.limit + 1
    ranked = rank(snapshots, pipeline, query, allowed, depth, exact=request.exact)
    if not query.text.strip() and filters != RecordFilter(include_past=filters.include_past):
        for candidates in ranked:
            _list_latest(candidates, depth)
    seen = [set(docs.tolist()) for docs in shown]
    remaining = [(s, at) for s, at in merged(ranked, depth) if ranked[s].docs[at] not in seen[s]]
    places = _fitting(ranked, remaining[: request.limit])
    docs = [each.docs[[at for s, at in places if s == own]] for own, each in enumerate(ranked)]
    found = hits_at(ranked, places, last_read=not (request.around or request.explain))
    explained = list(map(_explained, ranked, docs)) if request.explain else []
    for (source, _), (live, hit) in zip(places, found, strict=True):
        if explained:
            hit.explanation.extend(explained[source][live.doc])
        if request.around:
            hit.before[:], hit.after[:] = records_around(
                ranked[source].tables, live, request.around, include_past=filters.include_past
            )
    has_more = len(remaining) > len(places)
    return Page(
        [hit for _, hit in found],
        total=sum(int(np.count_nonzero(each.matches)) for each in ranked),
        next_cursor=cursor_after(list(map(np.append, shown, docs))) if has_more else None,
        about=filters.about,
        written=filters.written,
    )


def rank(
    snapshots: Sequence[Snapshot],
    pipeline: Pipeline,
    query: Query,
    allowed: Sequence[Mask],
    depth: int,
    *,
    exact: bool = False,
) -> list[Candidates]:
    """For each namespace, at least the best `depth` of its `allowed` records, if that many score.

    The scores of all the namespaces can be compared.
    """
    corpus = Corpus(snapshots, pipeline.ranking)
    scorers = scorers_for(corpus, pipeline.parser, query)
    vectors = list(meanings(scorers, pipeline.parser, query))
    ranked, first = [], []
    scored = range(len(scorers)) if vectors else best_namespaces(scorers, allowed, depth)
    for scorer, passing in zip(scorers, allowed, strict=True):
        own_first, matches = _match(scorer, pipeline, query, passing, depth)
        candidates = Candidates(pipeline, query, scorer, vectors, passing, matches, exact=exact)
        if scorer.source in scored:
            candidates.find(max(depth, RERANKED if pipeline.rerankers else recency.WINDOW))
        ranked.append(candidates)
        first.append(own_first)
    rerank(ranked)
    for candidates in ranked:
        recency.prefer_later(candidates)
    put_first(ranked, first)
    return ranked


def matching(
    tables: Tables, view: IndexView, pipeline: Pipeline, query: Query, allowed: Mask
) -> Mask:
    """By doc, the `allowed` records that hold a word, a phrase or a date of the query."""
    corpus = Corpus([(tables, view)], pipeline.ranking)
    [scorer] = scorers_for(corpus, pipeline.parser, query, topics=False)
    return _match(scorer, pipeline, query, allowed, view.records)[1]


def _match(
    scorer: Scorer, pipeline: Pipeline, query: Query, allowed: Mask, depth: int
) -> tuple[list[Precedence], Mask]:
    tables, _ = scorer.corpus.snapshots[scorer.source]
    first = list(precedences(tables, scorer, pipeline.parser, query, allowed, depth))
    matches = scorer.matches & allowed
    for precedence in first:
        matches[precedence.docs] = True
    return first, matches


def _fitting(ranked: list[Candidates], places: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A page of huge records ends early, so that its size in memory has a bound."""
    if len(places) <= UNMEASURED_HITS:
        return places
    docs = [(source, int(ranked[source].docs[at])) for source, at in places]
    sizes = {
        source: ranked[source].tables.records.sizes(doc for own, doc in docs if own == source)
        for source in {source for source, _ in docs}
    }
    totals = np.cumsum([sizes[source][doc] for source, doc in docs])
    return places[: max(int(totals.searchsorted(PAGE_CHARACTERS)), UNMEASURED_HITS)]


def _list_latest(candidates: Candidates, depth: int) -> None:
    """With no query, every record that passes the filters matches, with a score of 0."""
    candidates.matches |= candidates.passing
    docs = candidates.view.columns.in_time_order(np.flatnonzero(candidates.passing))
    candidates.include(docs[-depth:])


def _explained(candidates: Candidates, docs: Ints) -> dict[int, list[Contribution]]:
    by_keywords = explanations(candidates.tables, candidates.scorer, docs)
    return {doc: by_keywords[doc] + more for doc, more in candidates.contributions(docs).items()}
