"""Dates in the query, against the times that a record mentions and the time it was written."""

from datetime import tzinfo
from functools import partial

import numpy as np

from tagwell.contracts.tags import Interval
from tagwell.contracts.zones import zone_of
from tagwell_engine.pipeline.query_parser import Query
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause, PostingList
from tagwell_engine.search.corpus import Corpus, idf
from tagwell_engine.search.filters import bounds, mentions_of, written_on
from tagwell_engine.store.indexes.terms.postings import Floats, Ints
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables


def date_clauses(corpus: Corpus, query: Query) -> list[list[Clause]]:
    """For each of the corpus's namespaces."""
    clauses: list[list[Clause]] = [[] for _ in corpus.views]
    for date in query.dates:
        for signal, weight, find in (
            ("mentioned", corpus.ranking.mentioned, partial(_precision, zone=query.zone)),
            ("written", corpus.ranking.written, partial(_written, zone=query.zone)),
        ):
            lists = [
                PostingList.of(view, *find(tables, view, date)) for tables, view in corpus.snapshots
            ]
            weight = max(weight, MIN_WEIGHT) * idf(sum(each.df for each in lists), corpus.records)
            for own, postings in zip(clauses, lists, strict=True):
                if len(postings.docs):
                    own.append(Clause(signal, weight, postings, interval=date))
    return clauses


def _written(
    tables: Tables, view: IndexView, date: Interval, zone: tzinfo | None
) -> tuple[Ints, Floats]:
    docs = np.flatnonzero(written_on(tables, view, date, zone_of(zone)) & view.live)
    return docs, np.ones(len(docs), np.float32)


def _precision(
    tables: Tables, view: IndexView, date: Interval, zone: tzinfo | None
) -> tuple[Ints, Floats]:
    """A mention counts fully if it lies within the date, and less the vaguer it is."""
    start, end = bounds(date)
    docs, starts, ends = mentions_of(tables, view, date, zone).T
    inside = (np.minimum(ends, end) - np.maximum(starts, start)) / (ends - starts)
    docs, places = np.unique(docs, return_inverse=True)
    precision = np.zeros(len(docs), np.float32)
    np.maximum.at(precision, places, (inside**0.25).astype(np.float32))
    return docs, precision
