"""Dates in the query, against the times that a record mentions and the time it was written."""

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.contracts.tags import Interval
from tagwell.pipeline.query_parser import Query
from tagwell.search.boosts import Boost
from tagwell.search.clues import TRACE, Clue, Floats, Holders, rarity
from tagwell.search.filters import bounds, written_in
from tagwell.store.index.postings import Ints
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables

MOST_DATES = 16
DAY = 86_400_000_000


def dates_in(query: Query) -> list[Interval]:
    distinct = {(interval.start, interval.end): interval for interval in query.intervals}
    return list(distinct.values())[:MOST_DATES]


def date_clues(
    tables: Tables, view: IndexView, ranking: Ranking, dates: list[Interval]
) -> list[Clue]:
    clues = []
    for date in dates:
        written = np.flatnonzero(written_in(view, date) & (view.columns.length > 0))
        for signal, weight, (docs, strengths) in (
            ("mentioned", ranking.mentioned, _mentions(tables, view, date)),
            ("written", ranking.written, (written, np.ones(len(written), np.float32))),
        ):
            if len(docs):
                weight = max(weight, TRACE) * rarity(strengths.sum(dtype=float), view.records)
                clues.append(Clue(signal, weight, Holders.of(view, docs, strengths), interval=date))
    return clues


def near_date(
    view: IndexView, ranking: Ranking, dates: list[Interval], clues: list[Clue]
) -> list[Boost]:
    """Favour what mentions a date, or was written then or soon after: people tell of it later."""
    if not (dates and ranking.near_date):
        return []
    written_at, soon = view.columns.written_at, np.zeros(len(view.columns), bool)
    for start, end in map(bounds, dates):
        soon |= (written_at >= start) & (written_at < end + int(ranking.near_days * DAY))
    nearness = soon.astype(np.float32)
    for clue in clues:
        if clue.signal == "mentioned":
            docs = clue.holders.docs
            nearness[docs] = np.maximum(nearness[docs], clue.holders.strengths)
    threads = view.columns.thread[nearness > 0]
    tag = ", ".join(dict.fromkeys(date.text for date in dates))
    return [Boost.of(view, "near_date", tag, ranking.near_date, nearness, threads)]


def _mentions(tables: Tables, view: IndexView, date: Interval) -> tuple[Ints, Floats]:
    """A mention counts fully if it lies within the date, and less the vaguer it is."""
    start, end = bounds(date)
    mentions = np.array(tables.intervals.overlapping(start, end, view.plugins), np.int64)
    docs, starts, ends = mentions.reshape(-1, 3).T
    inside = (np.minimum(ends, end) - np.maximum(starts, start)) / (ends - starts)
    docs, places = np.unique(docs, return_inverse=True)
    strengths = np.zeros(len(docs), np.float32)
    np.maximum.at(strengths, places, np.sqrt(np.sqrt(inside)).astype(np.float32))
    return docs, strengths
