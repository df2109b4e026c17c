"""One search, inside one snapshot."""

from dataclasses import dataclass

import numpy as np

from tagwell.contracts.hits import Hit, Snippet
from tagwell.contracts.pages import Page, from_cursor, to_cursor
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.reader import Query
from tagwell.search.filters import Filters
from tagwell.store.index.postings import Mask, counts_of, docs_of
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables


@dataclass(frozen=True)
class Request:
    query: Query
    filters: Filters
    limit: int
    cursor: str | None
    exact: bool
    explain: bool
    around: int


def matching(tables: Tables, view: IndexView, query: Query) -> Mask:
    """By doc, the records that match the query themselves, without their thread's help."""
    mask = np.zeros(len(view.columns), bool)
    for postings in view.postings([term.term for term in query.terms]):
        mask[docs_of(postings)] = True
    return mask


def search(tables: Tables, view: IndexView, pipeline: Pipeline, request: Request) -> Page[Hit]:
    ranking, terms = pipeline.profile.search, request.query.terms
    scores = np.zeros(len(view.columns))
    for term, postings in zip(terms, view.postings([term.term for term in terms]), strict=True):
        docs, places = np.unique(docs_of(postings), return_inverse=True)
        counts = np.bincount(places, counts_of(postings))
        rarity = np.log1p((view.records - len(docs) + 0.5) / (len(docs) + 0.5))
        length = 1 - ranking.b + ranking.b * view.columns.length[docs] / view.mean_length
        scores[docs] += term.weight * rarity * counts / (counts + ranking.k1 * length)
    docs = np.flatnonzero((scores > 0) & request.filters.allowed(tables, view))
    docs = view.columns.in_time_order(docs)[::-1]
    (offset,) = from_cursor(request.cursor, [int]) if request.cursor else (0,)
    end = offset + request.limit
    best = docs[np.argsort(-scores[docs], kind="stable")][offset:end].tolist()
    found = tables.records.by_doc(best)
    records = [found[doc].row.to_record() for doc in best]
    return Page(
        (
            Hit(record, float(scores[doc]), True, Snippet(record.content[:200], []))
            for doc, record in zip(best, records, strict=True)
        ),
        total=len(docs),
        next_cursor=to_cursor([end]) if end < len(docs) else None,
        about=request.filters.about,
        written=request.filters.written,
    )
