"""Search's ranking of one namespace, and what the query asks for."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tagwell.contracts.hits import Hit
from tagwell_engine.context.relevance import strength_of
from tagwell_engine.context.sentences import Sentence, best_sentences
from tagwell_engine.context.source import Source
from tagwell_engine.context.words import QueryWords
from tagwell_engine.pipeline.query_parser import Query, says
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.clauses import frequencies
from tagwell_engine.search.engine import rank
from tagwell_engine.search.hits import hit_maker
from tagwell_engine.search.scoring import Doubles
from tagwell_engine.search.signals import asks_for_assistant
from tagwell_engine.store.indexes.terms.postings import Ints

Keep = Callable[[Hit], bool]

# In choosing sentences, so many of the words on a query word's topic count for so much of it.
TOPIC_WORDS, TOPIC_SHARE = 5, 0.3


def ranked_together(
    sources: Sequence[Source], query: Query, depth: int, keep: Keep | None
) -> list["Ranked"]:
    snapshots = [(source.tables, source.view) for source in sources]
    allowed = [source.allowed for source in sources]
    found = rank(snapshots, sources[0].pipeline, query, allowed, depth)
    return [Ranked(*pair, keep) for pair in zip(sources, found, strict=True)]


class Ranked:
    def __init__(self, source: Source, found: Candidates, keep: Keep | None) -> None:
        self.source, self._found, self.keep = source, found, keep
        query, ranking = found.query, source.pipeline.ranking
        strength = strength_of(found)
        self.strength = strength or 0
        """The largest share of the query's idf that one hit holds."""
        count = 0 if strength is None else len(found.docs)
        self.docs, self.scores = found.docs[:count], found.scores[:count]
        """Best first."""
        self.matches = found.matches
        """By doc, the records that match by a word, a date or their meaning."""
        self.is_person = found.scorer.kinds.person
        """By doc, the turns of speakers other than the user and the assistant."""
        words = [(clause.forms, clause.weight) for clause in found.scorer.words]
        topics = (clause for clause in found.scorer.clauses if clause.signal == "topic")
        words += [(clause.forms[:TOPIC_WORDS], TOPIC_SHARE * clause.weight) for clause in topics]
        self._words = QueryWords(words, source.pipeline.parser.terms_of)
        self.asks_for_earlier = says(query.words, ranking.earlier_words)
        self.asks_about_the_user = says(query.words, ranking.user_words)
        names_a_property = count > 0 and any(e.signal == "property" for e in found.scorer.priors)
        self.asks_about_a_speaker = names_a_property and bool(self.is_person[self.docs[0]])
        self.asks_for_assistant = asks_for_assistant(query, ranking)
        is_request = says(query.words, ranking.request_words)
        self.asks_for_advice = is_request and not self.asks_for_assistant
        self.asks_for_a_fact = self.asks_for_assistant or (
            says(query.words, ranking.fact_questions) and not is_request
        )

    def coverage(self, docs: Ints, of: int) -> Doubles:
        """For each of `docs`, its share by idf of the query's words that the record `of` holds."""
        words = self._found.scorer.words
        held = frequencies(words, np.append(docs, of)).clip(max=1)
        weights = np.array([clause.weight for clause in words]) * held[:, -1]
        shares: Doubles = weights @ held[:, :-1] / (weights.sum() or 1)
        return shares

    def words_in(self, text: str) -> set[int]:
        """The numbers of the query's own words that a text holds."""
        own = len(self._found.scorer.words)
        return {number for _, number in self._words.found_in(text) if number < own}

    def share_in(self, text: str) -> float:
        """The share of the query's idf that a text holds."""
        scorer = self._found.scorer
        return sum(scorer.words[n].weight for n in self.words_in(text)) / (scorer.query_weight or 1)

    def scores_of(self, docs: Ints) -> Doubles:
        """Of any `docs`, also those that are not among the best."""
        return self._found.scores_of(docs)

    def best_sentences(self, doc: int, min_share: float) -> Iterator[Sentence]:
        """A record's sentences, less those that score under `min_share` of its best."""
        content, nearest = self.source.record(doc).row.content, self._found.nearest.get(doc)
        found = self._words.found_in(content)
        if not found and self._found.scorer.matches[doc]:
            found = self._words.found_by_terms(content)
        start = nearest.start if nearest else None
        yield from best_sentences(content, found, self._words.weights, start, min_share)

    def kept(self, docs: list[int]) -> list[int]:
        """Those that the caller's `keep` accepts."""
        if not (self.keep and docs):
            return docs
        self.source.fetch(docs)
        hit = hit_maker(self._found, np.array(docs, np.int64))
        scores = dict(zip(self.docs.tolist(), self.scores.tolist(), strict=True))
        return [doc for doc in docs if self.keep(hit(self.source.record(doc), scores.get(doc, 0)))]
