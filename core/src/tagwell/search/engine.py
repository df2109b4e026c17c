"""One search, inside one snapshot."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tagwell.contracts.hits import Hit, Snippet
from tagwell.contracts.pages import Page
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell.search.around import records_around
from tagwell.search.best import best
from tagwell.search.boosts import holding
from tagwell.search.cursors import cursor_after, shown_before
from tagwell.search.dates import dates_in
from tagwell.search.explain import derived_tags, explanations, overlapping
from tagwell.search.filters import RecordFilter, mentioning, written_in
from tagwell.search.scoring import Scorer
from tagwell.search.snippets import snippet
from tagwell.store.index.postings import Ints, Mask
from tagwell.store.index.view import IndexView
from tagwell.store.records import Live
from tagwell.store.tables import Tables


@dataclass(frozen=True)
class Request:
    query: Query
    filters: RecordFilter
    limit: int
    cursor: str | None
    exact: bool
    explain: bool
    around: int


def matching(tables: Tables, view: IndexView, query: Query) -> Mask:
    """By doc, the records that match the query themselves, without their thread's help."""
    mask = holding(view, tuple(dict.fromkeys(term.term for term in query.terms)))
    for date in dates_in(query):
        mask = mask | mentioning(tables, view, date) | written_in(view, date)
    return mask & (view.columns.length > 0)


def search(tables: Tables, view: IndexView, pipeline: Pipeline, request: Request) -> Page[Hit]:
    filters, shown = request.filters, np.zeros(0, np.int64)
    if request.cursor:
        shown = shown_before(request.cursor, tables.namespace.next_doc)
    scorer = Scorer(tables, view, pipeline.profile.search, pipeline.parser, request.query)
    allowed = filters.allowed(tables, view)
    matches = scorer.matches & allowed
    wanted = (matches if request.exact else allowed).copy()
    wanted[shown] = False
    scores = best(scorer, wanted, request.limit + 1)
    docs = np.array(list(scores)[: request.limit], np.int64)
    found = tables.records.by_doc(docs.tolist())
    snippets = _snippets(tables, scorer, pipeline.parser, docs, found)
    explained = explanations(tables, scorer, docs) if request.explain else {}
    return Page(
        (
            Hit(
                found[doc].row.to_record(),
                scores[doc],
                bool(matches[doc]),
                snippets[doc],
                explained.get(doc, []),
                *records_around(tables, found[doc], request.around),
            )
            for doc in docs.tolist()
        ),
        total=int(np.count_nonzero(matches)),
        next_cursor=cursor_after(np.append(shown, docs)) if len(scores) > len(docs) else None,
        about=filters.about,
        written=filters.written,
    )


def _snippets(
    tables: Tables, scorer: Scorer, parser: QueryParser, docs: Ints, found: dict[int, Live]
) -> dict[int, Snippet]:
    weights: dict[int, dict[str, float]] = {doc: {} for doc in found}
    occurrences: Counter[int] = Counter()
    for clue in scorer.clues:
        for doc, form, count in clue.said_in(docs):
            weights[doc][form] = clue.weight if form == clue.forms[0] else clue.weight / 2
            occurrences[doc] += count
    phrases: dict[int, list[str]] = {doc: [] for doc in found}
    if any(clue.signal == "mentioned" for clue in scorer.clues):
        for doc, derived in derived_tags(tables, scorer.view.plugins, found).items():
            spans = [span for _, tags in derived for span in tags.intervals]
            phrases[doc] = [words for date in scorer.dates for words in overlapping(spans, date)]
    return {
        doc: snippet(
            row.content, parser.terms_of, weights[doc], phrases[doc], occurrences=occurrences[doc]
        )
        for doc, _, row in found.values()
    }
