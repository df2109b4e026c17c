"""Signals that multiply the score of records that already have one.

A signal is one function from a search to its boosts. List it in `WORD_SIGNALS` if it judges how
a record holds the query's words. List it in `PRIORS` otherwise, and it also applies to a record
that is found by meaning alone.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.ranking import Ranking
from tagwell_engine.pipeline.query_parser import Query, QueryParser, says
from tagwell_engine.search.clauses import MIN_WEIGHT, Clause, frequencies
from tagwell_engine.search.corpus import Kinds
from tagwell_engine.search.filters import bounds
from tagwell_engine.search.neighbours import QUESTION, Neighbourhood
from tagwell_engine.search.words import Word, occurrences_of
from tagwell_engine.store.indexes.terms.postings import Mask
from tagwell_engine.store.indexes.terms.terms import (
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
# What a record loses for lacking the only word of a query, or an id in a longer one.
INDIRECT = 0.99
# An id has five characters or more, three of them digits, and few records hold it.
ID, ID_RECORDS = re.compile(r"(?=(?:\D*+\d){3})[\w-]{5,}"), 3

Fit = Callable[[Neighbourhood], NDArray[Any]]


class Search(NamedTuple):
    """What a signal may look at."""

    view: IndexView
    kinds: Kinds
    ranking: Ranking
    parser: QueryParser
    query: Query
    query_weight: float
    clauses: list[Clause]
    shared: list[Clause]
    """The words that are the rows of a `Neighbourhood`."""
    matches: Mask
    in_properties: set[Lookup]
    """The query's terms that some property value holds."""


class Boost(NamedTuple):
    """Multiplies a score by (1 + `gain`) to the power of how well the record fits."""

    signal: str
    gain: float
    """Negative for a loss, down to -1."""
    fit: Fit
    """From 0 to 1, for each doc."""
    tag: str | None = None


def multipliers(boosts: Sequence[Boost], around: Neighbourhood) -> NDArray[np.float64]:
    """What the boosts together multiply each doc's score by."""
    exponents = np.zeros(len(around.docs))
    for boost in boosts:
        exponents += boost.fit(around) * math.log(max(1 + boost.gain, MIN_WEIGHT))
    return np.exp(exponents)


def coverage(search: Search) -> Iterator[Boost]:
    """A turn loses by the share of the query that it lacks, and that its neighbours lack too."""
    if not search.query_weight:
        return
    kinds, ranking = search.kinds, search.ranking
    shares = np.array([clause.weight for clause in search.shared])[:, None] / search.query_weight

    def lacking(held: NDArray[Any], among: Mask, around: Neighbourhood) -> NDArray[Any]:
        return np.where(among.take(around.docs), (1 - (shares * held).sum(axis=0)).round(6), 0)

    def alone(around: Neighbourhood) -> NDArray[Any]:
        return lacking(np.minimum(around.tf, 1), kinds.turn, around)

    def together(around: Neighbourhood) -> NDArray[Any]:
        return lacking(around.tf + around.lent > 0, kinds.person, around)

    yield Boost("coverage", -ranking.coverage, alone)
    yield Boost("nearby", -ranking.nearby, together)


def titles(search: Search) -> Iterator[Boost]:
    """Favour a title that holds every word."""
    in_titles = [clause.postings.docs for clause in search.clauses if clause.signal == "title"]
    if in_titles and len(in_titles) == len(search.shared):
        covered = reduce(np.intersect1d, in_titles)
        yield Boost("title", search.ranking.title, lambda around: np.isin(around.docs, covered))


def indirect(search: Search) -> Iterator[Boost]:
    """Whoever asks for one word, or names an id, wants the records that hold it first."""
    query = search.query
    if len(query.text.split(maxsplit=1)) == 1 and search.shared:
        yield Boost("indirect", -INDIRECT, _by_doc(~search.matches))
        return
    of_dates = {term for date in query.dates for term in search.parser.terms_of(date.text)}
    ids = [
        row
        for row, clause in enumerate(search.shared)
        if len(clause.postings.docs) <= ID_RECORDS
        and ID.fullmatch(str(clause.forms[0]))
        and clause.forms[0] not in of_dates
    ]
    if ids:
        yield Boost("indirect", -INDIRECT, lambda around: around.tf[ids].sum(axis=0) == 0)


def named_properties(search: Search) -> Iterator[Boost]:
    """Property values that the query spells out whole. The first is most likely its subject."""
    if not search.in_properties:
        return
    view, ranking = search.view, search.ranking
    values = {Word.of([value_term(value)]): " ".join(value) for value in _possible_values(search)}
    found = occurrences_of(view, values)
    for place, word in enumerate([word for word in values if found[word]][:MAX_NAMED]):
        gain = ranking.other_properties if place else ranking.first_property
        yield Boost("property", gain, _by_doc(view.holders(*word.forms)), values[word])


def near_date(search: Search) -> Iterator[Boost]:
    """Favour what mentions a date, or was written then or soon after: people tell of it later."""
    ranking, dates = search.ranking, search.query.dates
    mentioned = [clause for clause in search.clauses if clause.signal == "mentioned"]

    def nearness(around: Neighbourhood) -> NDArray[Any]:
        written = search.view.columns.written_at.take(around.docs)
        near: NDArray[Any] = frequencies(mentioned, around.docs).max(axis=0, initial=0)
        for start, end in map(bounds, dates):
            near[(written >= start) & (written < end + int(ranking.near_days * DAY))] = 1
        return near

    if dates:
        tag = ", ".join(dict.fromkeys(date.text for date in dates))
        yield Boost("near_date", ranking.near_date, nearness, tag)


def kind_of_answer(search: Search) -> Iterator[Boost]:
    """Asking when favours turns that speak of a time; asking where or who, those with a name."""
    view, ranking, opening = search.view, search.ranking, search.query.words[:OPENING_WORDS]
    if ranking.time_answer and says(opening, ranking.time_questions):
        terms = [term for word in ranking.time_words for term in search.parser.terms_of(word)]
        fit = _by_doc(view.holders(MENTIONS_A_TIME, *terms), search.kinds.turn)
        yield Boost("time_answer", ranking.time_answer, fit)
    elif ranking.name_answer and says(opening, ranking.name_questions):
        fit = _by_doc(view.holders(feature_term("name")), search.kinds.turn)
        yield Boost("name_answer", ranking.name_answer, fit)


def roles(search: Search) -> Iterator[Boost]:
    """The facts are in the user's turns, unless the query asks what the assistant said."""
    ranking, (user, assistant, _, _) = search.ranking, search.kinds
    if not (user.any() or assistant.any()):
        return
    if asks_for_assistant(search.query, ranking):
        yield Boost("role", ranking.role, _by_doc(assistant), "assistant")
        return
    if says(search.query.words, ranking.user_words):
        yield Boost("role", ranking.role, _by_doc(user), "user")
    yield Boost("assistant", -ranking.assistant, _by_doc(assistant))
    speaks_of_self = search.view.holders(feature_term("first_person"))
    yield Boost("first_person", ranking.first_person, _by_doc(speaks_of_self, user))


def dialogue(search: Search) -> Iterator[Boost]:
    """Between people, news comes first, and a question leaves the facts to its answer."""
    view, ranking, person = search.view, search.ranking, search.kinds.person
    if not person.any():
        return

    def earliness(around: Neighbourhood) -> NDArray[Any]:
        places = np.maximum(view.threads.places(around.docs), 0)
        return np.where(person.take(around.docs), 1 / (1 + places), 0)

    yield Boost("opening", ranking.opening, earliness)
    yield Boost("asking", -ranking.asking, _percent(view.counts(QUESTION), person))
    yield Boost("replying", ranking.replying, lambda a: a.follows_a_question & person.take(a.docs))


def features(search: Search) -> Iterator[Boost]:
    """The rank features that the profile weights by name."""
    for name, gain in search.ranking.features.items():
        yield Boost("feature", gain, _percent(search.view.counts(feature_term(name))), name)


WORD_SIGNALS = (coverage, titles, indirect)
PRIORS = (named_properties, near_date, kind_of_answer, roles, dialogue, features)


def asks_for_assistant(query: Query, ranking: Ranking) -> bool:
    return says(query.words, ranking.assistant_words)


def _by_doc(*columns: NDArray[Any]) -> Fit:
    """The product of arrays that are indexed by doc."""
    return lambda around: reduce(np.multiply, [column.take(around.docs) for column in columns])


def _percent(*columns: NDArray[Any]) -> Fit:
    return lambda around: _by_doc(*columns)(around) / 100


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
