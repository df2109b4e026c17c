"""BM25 and the signals on top of it. No step here depends on a filter, a limit or a page."""

from collections import deque
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause, frequencies
from tagwell_engine.search.dates import date_clauses
from tagwell_engine.search.neighbours import ThreadBatch
from tagwell_engine.search.signals import DIALOGUE_SIGNALS, SIGNALS, Boost, Search
from tagwell_engine.search.words import word_clauses
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Floats, Ints, distinct
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

# In a longer query, only this many of the weightiest words are shared between neighbours.
MAX_SHARED = 32
# A record counts as at least this many characters, and this share of the mean length, so that
# one does not win for saying a word less, or for saying almost nothing.
MIN_LENGTH, MIN_LENGTH_SHARE = 80, 0.25
# A word is rare in this many records, or in this share of all, whichever is more.
RARE_RECORDS, RARE_SHARE = 3, 0.001
# How far an exact hit on a rare word is put above a neighbour.
EXACT_LEAD = 1.001


class Step(NamedTuple):
    """Names what has just changed the scores."""

    signal: str
    tag: str | None = None
    clause: Clause | None = None


class Scorer:
    def __init__(
        self, tables: Tables, view: IndexView, ranking: Ranking, parser: QueryParser, query: Query
    ) -> None:
        self.view = view
        self.ranking = ranking
        self._mean_length = max(view.mean_length, MIN_LENGTH)
        self._min_length = max(int(MIN_LENGTH_SHARE * view.mean_length), MIN_LENGTH)
        self.clauses, in_properties = word_clauses(view, ranking, parser, query)
        self.clauses += date_clauses(tables, view, ranking, query.dates)
        by_weight = sorted(self.clauses, key=lambda clause: (not clause.bm25, -clause.weight))
        self.shared = [clause for clause in by_weight[:MAX_SHARED] if clause.bm25]
        """The clauses that a record shares with its neighbours."""
        self.weights = np.array([clause.weight for clause in self.shared], np.float32)
        self.unshared = by_weight[len(self.shared) :] if view.threads.count else []
        if self.unshared:
            self._unshared_sums = self._sum_of(self.unshared, ranking.thread_b)
        self._rare = self._rare_rows()
        search = Search(view, ranking, parser, query, self.clauses, in_properties)
        self._boosts = [boost for signal in SIGNALS for boost in signal(search)]
        dialogue = DIALOGUE_SIGNALS if view.threads.count else ()
        self._thread_boosts = self._boosts + [b for signal in dialogue for b in signal(search)]
        self._max_lead = EXACT_LEAD ** len(self._rare)
        self.max_boost = self._max_lead * prod(1 + max(b.weight, 0) for b in self._thread_boosts)
        """The most by which the score of a record in a thread is multiplied."""
        self.matches = np.zeros(len(view.columns), bool)
        """By doc, whether a record matches any clause itself."""
        for clause in self.clauses:
            self.matches[clause.postings.docs] = True

    def scores_of(self, docs: Ints) -> Floats:
        """The scores of any live records."""
        scores, threads = np.zeros(len(docs), np.float32), self.view.columns.thread[docs]
        alone = threads == 0
        if alone.any():
            scores[alone] = self.score_alone(docs[alone])
        if not alone.all():
            batch = ThreadBatch(self.view, self.ranking, distinct(threads[~alone]))
            by_doc = np.zeros(len(self.view.columns), np.float32)
            by_doc[batch.docs] = self.score_threads(batch)
            scores[~alone] = by_doc[docs[~alone]]
        return scores

    def score_alone(self, docs: Ints) -> Floats:
        """The scores of records that have no thread."""
        scores = self.base_alone(docs)
        deque(self.adjust_alone(docs, scores), maxlen=0)
        return scores

    def score_threads(self, batch: ThreadBatch) -> Floats:
        tf = self.normalised_tf(batch)
        scores = self.base_scores(batch, batch.with_neighbours(tf))
        deque(self.adjust_in_threads(batch, tf, scores), maxlen=0)
        return scores

    def normalised_tf(self, batch: ThreadBatch) -> Floats:
        tf = frequencies(self.shared, batch.docs)
        tf /= self.length_norm(self.view.columns.length.take(batch.docs), self.ranking.thread_b)
        return tf

    def base_alone(self, docs: Ints) -> Floats:
        return self._sum_of(self.clauses, self.ranking.b)[docs]

    def base_scores(self, batch: ThreadBatch, tf: Floats) -> Floats:
        scores: Floats = (self.saturated(tf) * self.weights[:, None]).sum(axis=0)
        return scores + self._unshared_sums[batch.docs] if self.unshared else scores

    def saturated(self, tf: Floats) -> Floats:
        return tf / (tf + (self.ranking.k1 or MIN_WEIGHT))

    def own_scores(self, clause: Clause, b: float) -> Floats:
        """What each record of a clause's posting list scores by it, without its neighbours."""
        return self.clause_scores(clause, clause.postings.tf, clause.postings.lengths, b)

    def clause_scores(
        self, clause: Clause, tf: Floats, lengths: NDArray[np.integer], b: float
    ) -> Floats:
        """What records of these lengths score by a clause that they hold `tf` times."""
        if clause.bm25:
            tf = self.saturated(tf / self.length_norm(lengths, b))
        return tf * np.float32(clause.weight)

    def adjust_alone(self, docs: Ints, scores: Floats) -> Iterator[Step]:
        """Change `scores` in place, one step at a time."""
        return _boost(self._boosts, docs, NO_INTS, scores)

    def adjust_in_threads(self, batch: ThreadBatch, tf: Floats, scores: Floats) -> Iterator[Step]:
        yield from _boost(self._thread_boosts, batch.docs, batch.places, scores)
        if pull := self.ranking.thread:
            # Dividing the best by itself gives exactly 1, so the thread's best stays as it is.
            positive = np.maximum(scores, np.float32(1e-20))
            scores *= (batch.best_of_thread(positive) / positive) ** np.float32(pull)
            yield Step("thread")
        for row, as_rare in self._rare:
            rivals = scores * ~tf[as_rare].any(axis=0)
            to_beat = batch.best_of_neighbours(rivals) * np.float32(EXACT_LEAD)
            np.maximum(scores, to_beat, out=scores, where=tf[row] > 0)
            yield Step("exact", clause=self.shared[row])

    def boosted_bounds(self, docs: Ints, bounds: Floats) -> Floats:
        """Given bounds on the scores of `docs` before boosts, bounds on what each can lead to."""
        bounds = bounds * np.float32(self._max_lead)
        if len(docs) and self._thread_boosts:
            deque(_boost(self._thread_boosts, docs, self.view.threads.places(docs), bounds), 0)
        return bounds

    def length_norm(self, lengths: NDArray[np.integer], b: float) -> Floats:
        norm: Floats = np.maximum(lengths, self._min_length, dtype=np.float32)
        norm *= b / self._mean_length
        norm += 1 - b
        return norm

    def _sum_of(self, clauses: list[Clause], b: float) -> Floats:
        """By doc, what records score by those of `clauses` that they hold themselves."""
        sums = np.zeros(len(self.view.columns), np.float32)
        for clause in clauses:
            np.add.at(sums, clause.postings.docs, self.own_scores(clause, b))
        return sums

    def _rare_rows(self) -> list[tuple[int, list[int]]]:
        """The shared words that are rare or half of the query, each with those that are as rare."""
        rare = max(RARE_RECORDS, RARE_SHARE * self.view.records)
        half = sum(clause.weight for clause in self.shared) / 2
        sizes = {
            row: len(clause.postings.docs)
            for row, clause in enumerate(self.shared)
            if len(clause.postings.docs) <= rare or clause.weight >= half
        }
        rarest_last = sorted(sizes, key=lambda row: -sizes[row])
        return [(row, [r for r in sizes if sizes[r] <= sizes[row]]) for row in rarest_last]


def _boost(boosts: list[Boost], docs: Ints, places: Ints, scores: Floats) -> Iterator[Step]:
    for boost in boosts:
        scores *= 1 + np.multiply(boost.fit(docs, places), boost.weight, dtype=np.float32)
        yield Step(boost.signal, boost.tag)
