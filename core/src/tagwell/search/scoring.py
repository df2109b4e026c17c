"""How the signals make up a score. Every step is per record, so no score depends on a filter."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell.search import context
from tagwell.search.boosts import Boost, kind_of_answer, named_properties
from tagwell.search.clues import Clue, Floats
from tagwell.search.context import Strip
from tagwell.search.dates import date_clues, dates_in, near_date
from tagwell.search.priors import prior_ceiling, prior_factors
from tagwell.search.terms import term_clues, words_in
from tagwell.store.index.postings import Ints, words_of
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables

# In a longer query, only this many of the weightiest words pass between neighbours.
MOST_LENT = 32
ROUNDING = 1.0001
# The first step: what a record scores by the clues that are not lent.
OWN = "own"


class Step(NamedTuple):
    """The scores after one more signal. A `neighbours` step adds a record's own share too."""

    signal: str
    scores: Floats
    tag: str | None = None
    clue: Clue | None = None


Watcher = Callable[[Step], None]


class Scorer:
    def __init__(
        self, tables: Tables, view: IndexView, ranking: Ranking, parser: QueryParser, query: Query
    ) -> None:
        self.view = view
        self.ranking = ranking
        self.dates = dates_in(query)
        of_dates = {term for date in self.dates for term in parser.terms_of(date.text)}
        terms, in_properties = term_clues(view, ranking, words_in(query.terms), of_dates)
        dates = date_clues(tables, view, ranking, self.dates)
        self.clues = terms + dates
        by_weight = sorted(terms, key=lambda clue: -clue.weight)
        self._lent, self._kept = by_weight[:MOST_LENT], by_weight[MOST_LENT:] + dates
        self._keys = context.key_clues(view, self._lent)
        words = words_of(query.text)
        self._boosts = [
            *named_properties(view, ranking, parser, words, in_properties),
            *near_date(view, ranking, self.dates, dates),
        ]
        self._thread_boosts = [*self._boosts]
        if view.threads.sizes[0] < view.records:
            self._thread_boosts += kind_of_answer(view, ranking, parser, words)
        self.matches = np.zeros(len(view.columns), bool)
        """By doc, whether a record holds any clue itself."""
        for clue in self.clues:
            self.matches[clue.holders.docs] = True

    def alone(self, docs: Ints, watch: Watcher = lambda step: None) -> Floats:
        """The scores of records that have no thread."""
        scores = self._sum_of(self.clues)[docs]
        watch(Step(OWN, scores))
        return _boosted(scores, docs, self._boosts, watch)

    def in_threads(self, strip: Strip, watch: Watcher = lambda step: None) -> Floats:
        ranking, holds = self.ranking, {}
        scores = self._sum_of_kept[strip.docs] if self._kept else np.zeros(len(strip), np.float32)
        watch(Step(OWN, scores))
        for clue in self._lent:
            strengths = strip.spread(clue)
            scores += clue.scores(strip.with_loans(strengths), ranking.k1)
            holds[clue.forms] = strengths > 0
            watch(Step("neighbours", scores, clue=clue))
        scores = _boosted(scores, strip.docs, self._thread_boosts, watch)
        for signal, factors in prior_factors(ranking, strip):
            scores *= factors
            watch(Step(signal, scores))
        if ranking.thread:
            scores *= context.thread_factors(strip, scores, ranking.thread)
            watch(Step("thread", scores))
        for key in self._keys:
            as_rare = (k for k in self._keys if len(k.holders.docs) <= len(key.holders.docs))
            peers = np.logical_or.reduce([holds[each.forms] for each in as_rare])
            scores = context.ahead_of_neighbours(strip, scores, holds[key.forms], peers)
            watch(Step("exact", scores, clue=key))
        return scores

    def ceilings(self) -> Floats:
        """By thread, a score that none of its records can pass. 0 where none can score."""
        ranking, ceilings = self.ranking, np.zeros(len(self.view.threads), np.float32)
        loan = np.float32(context.largest_loan(ranking))
        for clue in self.clues:
            totals = clue.holders.totals
            most = totals * loan if clue.forms else np.minimum(totals, 1)
            np.add.at(ceilings, clue.holders.threads, clue.scores(most, ranking.k1))
        for boost in self._thread_boosts:
            ceilings *= boost.ceilings()
        ceilings *= prior_ceiling(ranking) * context.LEAD ** len(self._keys) * ROUNDING
        ceilings[0] = 0
        return ceilings

    @cached_property
    def _sum_of_kept(self) -> Floats:
        return self._sum_of(self._kept)

    def _sum_of(self, clues: list[Clue]) -> Floats:
        """By doc, what records score by those of `clues` that they hold themselves."""
        sums = np.zeros(len(self.view.columns), np.float32)
        for clue in clues:
            np.add.at(sums, clue.holders.docs, clue.scores(clue.holders.strengths, self.ranking.k1))
        return sums


def _boosted(scores: Floats, docs: Ints, boosts: list[Boost], watch: Watcher) -> Floats:
    for boost in boosts:
        scores *= boost.factors(docs)
        watch(Step(boost.signal, scores, boost.tag))
    return scores
