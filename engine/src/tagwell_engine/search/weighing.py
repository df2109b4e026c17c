"""A query's words as clauses: each with its related forms, as a prefix, as a typo, and by topic."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from tagwell_engine.pipeline.query_parser import Query, QueryParser
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause, PostingList
from tagwell_engine.search.corpus import Corpus
from tagwell_engine.search.topics import topic_clauses
from tagwell_engine.search.typos import MAX_TYPOS, correctable_terms, near_spellings
from tagwell_engine.search.words import OWN_FORM, Occurrences, Word, occurrences_of, words_in
from tagwell_engine.store.indexes.terms.terms import Lookup

FRAMING_WEIGHT = 0.5
# A word is rare in this many records, or in this share of all, whichever is more.
RARE_RECORDS, RARE_SHARE = 3, 0.0001


class Asked(NamedTuple):
    signal: str
    word: Word
    weight: float
    """Before its idf."""
    found: list[Occurrences | None]
    """For each namespace."""

    @property
    def lists(self) -> list[PostingList]:
        return [each.postings for each in self.found if each]


class WordClauses(NamedTuple):
    clauses: list[list[Clause]]
    """For each namespace."""
    weight: float
    """Of all the query's words, also those that no record holds."""
    in_properties: set[Lookup]
    """The query's terms that some property value holds."""


def word_clauses(corpus: Corpus, parser: QueryParser, query: Query, *, topics: bool) -> WordClauses:
    asked = _asked(corpus, parser, query)
    clauses: list[list[Clause]] = [[] for _ in corpus.views]
    total, in_properties = 0.0, set[Lookup]()
    for each in asked:
        weight = min(max(each.weight, MIN_WEIGHT), 1 / MIN_WEIGHT) * corpus.word_idf(each.lists)
        total += weight
        holders = sum(len(postings.docs) for postings in each.lists)
        is_rare = holders <= max(RARE_RECORDS, RARE_SHARE * corpus.records)
        for source, found in enumerate(each.found):
            if found:
                clauses[source] += _clauses(corpus, source, each, found, weight, is_rare)
                in_properties.update(each.word.forms if found.in_properties else ())
    if topics and corpus.ranking.topic:
        words = [(each.word, each.weight, each.found) for each in asked if each.signal == "terms"]
        for source, clause in topic_clauses(corpus, parser, words):
            clauses[source].append(clause)
    return WordClauses(clauses, total, in_properties)


def _asked(corpus: Corpus, parser: QueryParser, query: Query) -> list[Asked]:
    ranking = corpus.ranking
    of_dates = {term for date in query.dates for term in parser.terms_of(date.text)}
    weights = words_in(query, ranking.related)
    found = [occurrences_of(view, weights) for view in corpus.views]
    asked = []
    for word, weight in weights.items():
        head = word.forms[0]
        if head in of_dates:
            weight *= ranking.date_words
        elif head in ranking.framing_words:
            weight *= FRAMING_WEIGHT
        signal = "terms" if isinstance(head, str) else "prefix"
        asked.append(Asked(signal, word, weight, [each[word] for each in found]))
    least = OWN_FORM * ranking.related
    unknown = {
        each.word.forms[0]: each.weight
        for each in asked
        if not any(own and own.nearest >= least for own in each.found)
    }
    if unknown and ranking.typo:
        held = {form for each in asked if each.lists for form in each.word.forms}
        typos = (t for t in correctable_terms(parser, query) if t in unknown and t not in of_dates)
        for term in islice(dict.fromkeys(typos), MAX_TYPOS):
            asked += _corrected(corpus, term, unknown[term] * ranking.typo, held)
    return asked


def _corrected(corpus: Corpus, term: str, weight: float, held: set[Lookup]) -> list[Asked]:
    """The nearest spellings that a live record holds, less any that the query already asks for."""
    for spellings in near_spellings(corpus.views, term):
        word = Word.of([spelling for spelling in spellings if spelling not in held])
        found = [occurrences_of(view, [word])[word] for view in corpus.views]
        if any(found):
            return [Asked("typo", word, weight, found)]
        if len(word.forms) < len(spellings):
            break
    return []


def _clauses(
    corpus: Corpus, source: int, asked: Asked, found: Occurrences, weight: float, is_rare: bool
) -> Iterator[Clause]:
    ranking, forms, postings = corpus.ranking, asked.word.forms, found.postings
    yield Clause(asked.signal, weight, postings, forms, bm25=True)
    if found.titles and ranking.title:
        yield Clause("title", weight * ranking.title, found.titles, forms)
    # An id is said once, however long the turn that says it.
    if is_rare and ranking.rare and (turns := corpus.kinds[source].turn[postings.docs]).any():
        docs, tf = postings.docs[turns], np.minimum(postings.tf[turns], 1)
        yield Clause("rare", weight * ranking.rare, PostingList(docs, tf, 0, 0), forms)
