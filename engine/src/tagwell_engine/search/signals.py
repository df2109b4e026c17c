"""Signals that multiply the score of records that already have one.

A signal is one function from a search to its boosts. List it in `SIGNALS` to rank every record
by it, or in `DIALOGUE_SIGNALS` for records in threads only.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.query_parser import Query, QueryParser, says
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause
from tagwell_engine.search.filters import bounds
from tagwell_engine.search.neighbours import QUESTION, follows_a_question
from tagwell_engine.search.words import Word, occurrences_of
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Ints
from tagwell_engine.store.indexes.terms.terms import (
    IS_STUB,
    MAX_VALUE_WORDS,
    MENTIONS_A_TIME,
    Lookup,
    feature_term,
    value_term,
)
from tagwell_engine.store.indexes.terms.view import IndexView

MAX_NAMED = 8
# A longer query is a document, whose later words name nothing on purpose.
NAMING_WORDS = 100
OPENING_WORDS = 3
DAY = 86_400_000_000
STUBS = Word.of([IS_STUB])


class Search(NamedTuple):
    """What a signal may look at."""

    view: IndexView
    ranking: Ranking
    parser: QueryParser
    query: Query
    clauses: list[Clause]
    in_properties: set[Lookup]
    """The query's terms that some property value holds."""


class Boost(NamedTuple):
    """Multiplies a score by 1 + `weight` × how well the record fits."""

    signal: str
    weight: float
    fit: Callable[[Ints, Ints], NDArray[Any]]
    """From 0 to 1, given docs and, for a dialogue signal, their places in their threads."""
    tag: str | None = None


def named_properties(search: Search) -> Iterator[Boost]:
    """Property values that the query spells out whole. The first is most likely its subject."""
    if not search.in_properties:
        return
    view, ranking = search.view, search.ranking
    values = {Word.of([value_term(value)]): " ".join(value) for value in _possible_values(search)}
    found = occurrences_of(view, values)
    for place, word in enumerate([word for word in values if found[word]][:MAX_NAMED]):
        weight = ranking.other_properties if place else ranking.first_property
        yield Boost("property", weight, _by_doc(view.holders(*word.forms)), values[word])


def near_date(search: Search) -> Iterator[Boost]:
    """Favour what mentions a date, or was written then or soon after: people tell of it later."""
    columns, ranking, dates = search.view.columns, search.ranking, search.query.dates
    if not (dates and ranking.near_date):
        return
    soon = np.zeros(len(columns), bool)
    for start, end in map(bounds, dates):
        last = end + int(ranking.near_days * DAY)
        soon |= (columns.written_at >= start) & (columns.written_at < last)
    nearness = soon.astype(np.float32)
    for clause in search.clauses:
        if clause.signal == "mentioned":
            docs = clause.postings.docs
            nearness[docs] = np.maximum(nearness[docs], clause.postings.tf)
    tag = ", ".join(dict.fromkeys(date.text for date in dates))
    yield Boost("near_date", ranking.near_date, _by_doc(nearness), tag)


def titles(search: Search) -> Iterator[Boost]:
    """Favour a title that holds every word. Otherwise a stub must not win for being short."""
    view, ranking = search.view, search.ranking
    in_titles = [clause.postings.docs for clause in search.clauses if clause.signal == "title"]
    covered = NO_INTS
    if in_titles and len(in_titles) == sum(clause.bm25 for clause in search.clauses):
        covered = reduce(np.intersect1d, in_titles)
        yield Boost("title", ranking.title, lambda docs, _: np.isin(docs, covered))
    if ranking.stub and occurrences_of(view, [STUBS])[STUBS]:
        stubs = view.holders(IS_STUB).copy()
        stubs[covered] = False
        yield Boost("stub", -min(ranking.stub, 1 - MIN_WEIGHT), _by_doc(stubs))


def kind_of_answer(search: Search) -> Iterator[Boost]:
    """Asking when favours turns that speak of a time; asking where or who, those with a name."""
    view, ranking, opening = search.view, search.ranking, search.query.words[:OPENING_WORDS]
    if ranking.time_answer and says(opening, ranking.time_questions):
        terms = [term for word in ranking.time_words for term in search.parser.terms_of(word)]
        fit = _by_doc(view.holders(MENTIONS_A_TIME, *terms))
        yield Boost("time_answer", ranking.time_answer, fit)
    elif ranking.name_answer and says(opening, ranking.name_questions):
        yield Boost("name_answer", ranking.name_answer, _by_doc(view.holders(feature_term("name"))))


def opening(search: Search) -> Iterator[Boost]:
    """News comes first in a conversation."""
    if weight := search.ranking.opening:
        yield Boost("opening", weight, lambda docs, places: 1 / (1 + places))


def asking(search: Search) -> Iterator[Boost]:
    """A question names a topic, and leaves the facts to its answer."""
    if weight := search.ranking.asking:
        percent = search.view.counts(QUESTION)
        # Dividing by 101 keeps the score of a record that is all questions above 0.
        yield Boost("asking", -weight, lambda docs, places: percent[docs] / np.float32(101))


def replying(search: Search) -> Iterator[Boost]:
    if weight := search.ranking.replying:
        yield Boost("replying", weight, partial(follows_a_question, search.view))


SIGNALS = (named_properties, near_date, titles)
DIALOGUE_SIGNALS = (kind_of_answer, opening, asking, replying)


def _by_doc(values: NDArray[Any]) -> Callable[[Ints, Ints], NDArray[Any]]:
    return lambda docs, places: values.take(docs)


def _possible_values(search: Search) -> Iterator[tuple[str, ...]]:
    """Runs of words whose terms were all seen in properties, longest first; then lone terms."""
    words, in_properties = search.query.words[:NAMING_WORDS], search.in_properties
    terms = [search.parser.terms_of(word) for word in words]
    for start in range(len(words)):
        for stop in range(min(start + MAX_VALUE_WORDS, len(words)), start, -1):
            held = [not in_properties.isdisjoint(each) for each in terms[start:stop] if each]
            if held and all(held):
                yield tuple(words[start:stop])
        yield from ((term,) for term in terms[start] if term in in_properties)
