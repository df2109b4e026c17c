"""One search, inside one snapshot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell.search import recency
from tagwell.search.around import records_around
from tagwell.search.candidates import Candidates
from tagwell.search.cursors import cursor_after, shown_before
from tagwell.search.explain import explanations
from tagwell.search.filters import RecordFilter
from tagwell.search.highlights import snippet_maker
from tagwell.search.phrases import Precedence, precedences, put_first
from tagwell.search.scoring import Scorer
from tagwell.store.index.postings import NO_INTS, Mask
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables

# Each adds candidates or changes their scores, in this order.
RESCORERS: tuple[Callable[[Candidates], None], ...] = (recency.prefer_later,)
# Rescorers see at least this many, whatever the limit.
MIN_CANDIDATES = recency.WINDOW


@dataclass(frozen=True)
class Request:
    query: Query
    filters: RecordFilter
    limit: int
    cursor: str | None = None
    exact: bool = False
    explain: bool = False
    around: int = 0


def search(tables: Tables, view: IndexView, pipeline: Pipeline, request: Request) -> Page[Hit]:
    query, filters = request.query, request.filters
    shown = shown_before(request.cursor, len(view.columns)) if request.cursor else NO_INTS
    allowed = filters.allowed(tables, view)
    scorer, first, matches = _match(tables, view, pipeline, query, allowed)
    depth = max(len(shown) + request.limit + 1, MIN_CANDIDATES)
    wanted = matches if request.exact else allowed
    candidates = Candidates(tables, pipeline, query, scorer, wanted, depth)
    for rescore in RESCORERS:
        rescore(candidates)
    put_first(candidates, first)
    unseen = np.isin(candidates.docs, shown, invert=True) if len(shown) else slice(None)
    remaining = candidates.docs[unseen]
    docs, scores = remaining[: request.limit], candidates.scores[unseen][: request.limit]
    explained = explanations(tables, scorer, docs) if request.explain else {}
    snippet_of = snippet_maker(tables, scorer, pipeline.parser, query, docs)
    if not request.around:
        tables.session.end_with_next_read()
    found = tables.records.by_doc(docs.tolist())
    around = partial(
        records_around, tables, count=request.around, include_past=filters.include_past
    )
    return Page(
        (
            Hit(
                found[doc].row.to_record(),
                score,
                bool(matches[doc]),
                snippet_of(found[doc]),
                explained[doc] + candidates.contributions.get(doc, []) if explained else [],
                *around(found[doc]),
            )
            for doc, score in zip(docs.tolist(), scores.tolist(), strict=True)
        ),
        total=int(np.count_nonzero(matches)),
        next_cursor=cursor_after(np.append(shown, docs)) if len(remaining) > len(docs) else None,
        about=filters.about,
        written=filters.written,
    )


def matching(
    tables: Tables, view: IndexView, pipeline: Pipeline, query: Query, allowed: Mask
) -> Mask:
    """By doc, the `allowed` records that match the query without their thread's help."""
    return _match(tables, view, pipeline, query, allowed)[2]


def _match(
    tables: Tables, view: IndexView, pipeline: Pipeline, query: Query, allowed: Mask
) -> tuple[Scorer, list[Precedence], Mask]:
    scorer = Scorer(tables, view, pipeline.ranking, pipeline.parser, query)
    first = list(precedences(tables, scorer, pipeline.parser, query, allowed))
    matches = scorer.matches & allowed
    for precedence in first:
        matches[precedence.docs] = True
    return scorer, first, matches
