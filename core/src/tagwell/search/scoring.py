"""BM25 and the signals on top of it. No step here depends on a filter, a limit or a page."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell.search.clauses import MIN_WEIGHT, Clause
from tagwell.search.dates import date_clauses
from tagwell.search.neighbours import ThreadBatch, max_share
from tagwell.search.signals import DIALOGUE_SIGNALS, SIGNALS, Boost, Search
from tagwell.search.words import word_clauses
from tagwell.store.index.postings import NO_INTS, Floats, Ints
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables

# In a longer query, only this many of the weightiest words are shared between neighbours.
MAX_SHARED = 32
# A record counts as at least this many characters, and this share of the mean length, so that
# one does not win for saying a word less, or for saying almost nothing.
MIN_LENGTH, MIN_LENGTH_SHARE = 80, 0.25
# A word is rare in this many records, or in this share of all, whichever is more.
RARE_RECORDS, RARE_SHARE = 3, 0.001
# How far an exact hit on a rare word is put above a neighbour.
EXACT_LEAD = 1.001
# Keeps an upper bound above the score, whatever float32 rounds.
ROUNDING = 1.0001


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
        unshared = by_weight[len(self.shared) :] if view.threads.count else []
        self._unshared = self._sum_of(unshared, ranking.thread_b) if unshared else None
        self._rare = self._rare_rows()
        search = Search(view, ranking, parser, query, self.clauses, in_properties)
        self._boosts = [boost for signal in SIGNALS for boost in signal(search)]
        dialogue = DIALOGUE_SIGNALS if view.threads.count else ()
        self._thread_boosts = self._boosts + [b for signal in dialogue for b in signal(search)]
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
            batch = ThreadBatch(self.view, self.ranking, np.unique(threads[~alone]))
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
        return batch.tf(self.shared) / self._length_norm(batch.docs, self.ranking.thread_b)

    def base_alone(self, docs: Ints) -> Floats:
        return self._sum_of(self.clauses, self.ranking.b)[docs]

    def base_scores(self, batch: ThreadBatch, tf: Floats) -> Floats:
        weights = np.array([clause.weight for clause in self.shared], np.float32)
        scores: Floats = (self.saturated(tf) * weights[:, None]).sum(axis=0)
        return scores if self._unshared is None else scores + self._unshared[batch.docs]

    def saturated(self, tf: Floats) -> Floats:
        return tf / (tf + np.float32(self.ranking.k1 or MIN_WEIGHT))

    def clause_scores(self, clause: Clause, docs: Ints, tf: Floats, b: float) -> Floats:
        """What records score by a clause that they hold `tf` times themselves."""
        if clause.bm25:
            tf = self.saturated(tf / self._length_norm(docs, b))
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

    def upper_bounds(self) -> Floats:
        """By thread, a score that none of its records can pass. 0 where none can score."""
        bounds = np.zeros(len(self.view.threads), np.float32)
        b, mean = self.ranking.thread_b, self._mean_length
        scale = np.float32(max_share(self.ranking) / (1 - b + b * self._min_length / mean))
        for clause in self.clauses:
            total = clause.postings.thread_tf
            most = self.saturated(total * scale) if clause.bm25 else np.minimum(total, 1)
            np.add.at(bounds, clause.postings.threads, most * np.float32(clause.weight))
        everywhere = EXACT_LEAD ** len(self._rare) * ROUNDING
        for boost in self._thread_boosts:
            factor = boost.most or max(1, 1 + boost.weight)
            if boost.threads is None:
                everywhere *= factor
            else:
                bounds[boost.threads] *= factor
        bounds *= everywhere
        bounds[0] = 0
        return bounds

    def _length_norm(self, docs: Ints, b: float) -> Floats:
        lengths = np.maximum(self.view.columns.length.take(docs), self._min_length)
        return lengths.astype(np.float32) * np.float32(b / self._mean_length) + np.float32(1 - b)

    def _sum_of(self, clauses: list[Clause], b: float) -> Floats:
        """By doc, what records score by those of `clauses` that they hold themselves."""
        sums = np.zeros(len(self.view.columns), np.float32)
        for clause in clauses:
            docs = clause.postings.docs
            sums[docs] += self.clause_scores(clause, docs, clause.postings.tf, b)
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
        scores *= 1 + np.float32(boost.weight) * boost.fit(docs, places).astype(np.float32)
        yield Step(boost.signal, boost.tag)
