"""Search's ranking of one namespace. Nothing else in this package knows search's insides."""

from collections.abc import Callable

import numpy as np

from tagwell.contracts.hits import Hit
from tagwell.pipeline.query_parser import Query, says
from tagwell_engine.context.relevance import is_off_topic
from tagwell_engine.context.source import Source
from tagwell_engine.context.words import QueryWords
from tagwell_engine.search.clauses import frequencies
from tagwell_engine.search.engine import rank
from tagwell_engine.search.hits import hit_maker
from tagwell_engine.store.indexes.terms.postings import Floats, Ints


class Ranked:
    def __init__(self, source: Source, query: Query, depth: int) -> None:
        self.source, pipeline = source, source.pipeline
        [found] = rank([(source.tables, source.view)], pipeline, query, [source.allowed], depth)
        self._found = found
        count = 0 if is_off_topic(found) else len(found.docs)
        self.docs, self.scores = found.docs[:count], found.scores[:count]
        """Best first."""
        self.matches = found.matches
        """By doc, the records that match without their thread's help."""
        self._clauses = [clause for clause in found.scorer.clauses if clause.bm25]
        words = [(clause.forms, clause.weight) for clause in self._clauses]
        self.words = QueryWords(words, pipeline.parser.terms_of)
        self.asks_about_the_past = bool(query.dates) or says(
            query.words, ("before", "used to", "previously", "originally", "first")
        )
        self.asks_about_the_user = says(query.words, ("i", "my", "me", "we", "our"))

    def coverage(self, docs: Ints, of: int) -> Floats:
        """For each of `docs`, its share by idf of the query's words that the record `of` holds."""
        held = frequencies(self._clauses, np.append(docs, of)).clip(max=1)
        weights = np.array(self.words.weights) * held[:, -1]
        shares: Floats = weights @ held[:, :-1] / (weights.sum() or 1)
        return shares

    def relevance(self, docs: Ints) -> Floats:
        """Scores of any `docs`, also of those that are not among the best."""
        scores = dict(zip(self.docs.tolist(), self.scores.tolist(), strict=True))
        own = self._found.scores_of(docs).tolist()
        return np.array(
            [scores.get(doc, other) for doc, other in zip(docs.tolist(), own, strict=True)]
        )

    def nearest_passage(self, doc: int) -> int | None:
        """Where the record's passage that is nearest in meaning starts."""
        return nearest.start if (nearest := self._found.nearest.get(doc)) else None

    def kept(self, docs: list[int], keep: Callable[[Hit], bool]) -> set[int]:
        self.source.fetch(docs)
        hit = hit_maker(self._found, np.array(docs, np.int64))
        scores = dict(zip(self.docs.tolist(), self.scores.tolist(), strict=True))
        return {doc for doc in docs if keep(hit(self.source.record(doc), scores.get(doc, 0)))}
