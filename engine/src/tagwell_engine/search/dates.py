"""Dates in the query, against the times that a record mentions and the time it was written."""

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.contracts.tags import Interval
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause, PostingList, idf
from tagwell_engine.search.filters import bounds, mentions_of, written_in
from tagwell_engine.store.indexes.terms.postings import Floats, Ints
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables


def date_clauses(
    tables: Tables, view: IndexView, ranking: Ranking, dates: list[Interval]
) -> list[Clause]:
    clauses = []
    for date in dates:
        written = np.flatnonzero(written_in(view, date) & view.live)
        for signal, weight, (docs, tf) in (
            ("mentioned", ranking.mentioned, _precision(tables, view, date)),
            ("written", ranking.written, (written, np.ones(len(written), np.float32))),
        ):
            if len(docs):
                postings = PostingList.of(view, docs, tf)
                weight = max(weight, MIN_WEIGHT) * idf(postings.df, view.records)
                clauses.append(Clause(signal, weight, postings, interval=date))
    return clauses


def _precision(tables: Tables, view: IndexView, date: Interval) -> tuple[Ints, Floats]:
    """A mention counts fully if it lies within the date, and less the vaguer it is."""
    start, end = bounds(date)
    docs, starts, ends = mentions_of(tables, view, date).T
    inside = (np.minimum(ends, end) - np.maximum(starts, start)) / (ends - starts)
    docs, places = np.unique(docs, return_inverse=True)
    precision = np.zeros(len(docs), np.float32)
    np.maximum.at(precision, places, (inside**0.25).astype(np.float32))
    return docs, precision
