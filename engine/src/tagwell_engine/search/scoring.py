"""BM25, the neighbours' words, and the signals. No score depends on a filter, a limit or a page."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwell_engine.pipeline.query_parser import Query, QueryParser
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause
from tagwell_engine.search.corpus import Corpus
from tagwell_engine.search.dates import date_clauses
from tagwell_engine.search.neighbours import Neighbourhood
from tagwell_engine.search.signals import PRIORS, WORD_SIGNALS, Boost, Search, multipliers
from tagwell_engine.search.weighing import WordClauses, word_clauses
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Floats, Ints

# In a longer query, only this many of the weightiest words pass between neighbours.
MAX_SHARED = 32
# Bounds the memory that scoring takes.
DOCS_PER_BATCH = 8000

Doubles = NDArray[np.float64]


class Scores(NamedTuple):
    scores: Doubles
    priors: Doubles
    """What the signals that do not depend on the record's words multiplied each by."""


def scorers_for(
    corpus: Corpus, parser: QueryParser, query: Query, *, topics: bool = True
) -> list["Scorer"]:
    """One for each of the corpus's namespaces."""
    words = word_clauses(corpus, parser, query, topics=topics)
    return [
        Scorer(corpus, source, parser, query, words, dates)
        for source, dates in enumerate(date_clauses(corpus, query))
    ]


class Scorer:
    def __init__(
        self,
        corpus: Corpus,
        source: int,
        parser: QueryParser,
        query: Query,
        words: WordClauses,
        dates: list[Clause],
    ) -> None:
        self.corpus, self.source, self.ranking = corpus, source, corpus.ranking
        self.view, self.kinds = corpus.views[source], corpus.kinds[source]
        self.clauses = words.clauses[source] + dates
        self.query_weight = words.weight
        """Of all the query's words, also those that no record holds."""
        direct = [clause for clause in self.clauses if clause.signal != "topic"]
        self.words = [clause for clause in direct if clause.bm25]
        self.shared = sorted(self.words, key=lambda clause: -clause.weight)[:MAX_SHARED]
        """The words that pass between neighbours."""
        self.matches = np.zeros(len(self.view.columns), bool)
        """By doc, whether a record holds a word or a date of the query."""
        for clause in direct:
            self.matches[clause.postings.docs] = True
        self._search = Search(
            view=self.view,
            kinds=self.kinds,
            ranking=self.ranking,
            parser=parser,
            query=query,
            query_weight=words.weight,
            clauses=self.clauses,
            shared=self.shared,
            matches=self.matches,
            in_properties=words.in_properties,
        )

    @cached_property
    def own_scores(self) -> Floats:
        """By doc, BM25 with topics and dates, before neighbours and signals."""
        scores = np.zeros(len(self.view.columns), np.float32)
        if not self.clauses:
            return scores
        ordered = sorted(self.clauses, key=lambda clause: not clause.bm25)
        sizes = [len(clause.postings.docs) for clause in ordered]
        docs = np.concatenate([NO_INTS, *(clause.postings.docs for clause in ordered)])
        tf = np.concatenate([clause.postings.tf for clause in ordered])
        bm25 = slice(sum(size for size, clause in zip(sizes, ordered, strict=True) if clause.bm25))
        tf[bm25] = self.saturated(tf[bm25] / self.length_norms(docs[bm25]))
        tf *= np.array([clause.weight for clause in ordered], np.float32).repeat(sizes)
        np.add.at(scores, docs, tf)
        return scores

    @cached_property
    def word_boosts(self) -> list[Boost]:
        return [boost for signal in WORD_SIGNALS for boost in signal(self._search) if boost.gain]

    @cached_property
    def priors(self) -> list[Boost]:
        return [boost for signal in PRIORS for boost in signal(self._search) if boost.gain]

    def score(self, docs: Ints) -> Scores:
        """The full scores of any live records."""
        scores, priors = np.empty(len(docs)), np.empty(len(docs))
        for start in range(0, len(docs), DOCS_PER_BATCH):
            batch = slice(start, start + DOCS_PER_BATCH)
            around = self.neighbourhood(docs[batch])
            scores[batch] = self.own_scores[around.docs] + self.neighbour_gains(around).sum(axis=0)
            scores[batch] *= multipliers(self.word_boosts, around)
            priors[batch] = multipliers(self.priors, around)
        # Rounding hides the last bits, which can depend on the size of the batch.
        return Scores((scores * priors).astype(np.float32).astype(np.float64), priors)

    def neighbourhood(self, docs: Ints) -> Neighbourhood:
        return Neighbourhood(self.corpus, self.source, self.shared, docs)

    def neighbour_gains(self, around: Neighbourhood) -> Doubles:
        """What each shared word adds to each doc through its neighbours."""
        own = around.normalised
        weights: Doubles = np.array([clause.weight for clause in self.shared])[:, None]
        return weights * (self.saturated(own + around.lent) - self.saturated(own))

    def saturated(self, tf: Floats) -> Floats:
        return tf / (tf + (self.ranking.k1 or MIN_WEIGHT))

    def length_norms(self, docs: Ints) -> Floats:
        return self.corpus.length_norms(self.source, docs)
