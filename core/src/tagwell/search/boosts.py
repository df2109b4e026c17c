"""Boosts multiply the score of records that fit the query in some way. They find no record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.query_parser import QueryParser
from tagwell.search.clues import Floats
from tagwell.store.index.postings import (
    LONGEST_VALUE_WORDS,
    MENTIONS_A_TIME,
    Ints,
    Mask,
    docs_of,
    value_term,
    words_of,
)
from tagwell.store.index.view import IndexView

MOST_NAMED = 8
# A longer query is a document, whose later words name nothing on purpose.
NAMING_WORDS = 100
OPENING_WORDS = 3


@dataclass(frozen=True, slots=True)
class Boost:
    signal: str
    tag: str | None
    weight: float
    fits: Mask | Floats
    """By doc, from 0 to 1."""
    threads: Mask | None = None
    """By thread, whether any of its records fits. None if that is not known."""

    @classmethod
    def of(
        cls,
        view: IndexView,
        signal: str,
        tag: str,
        weight: float,
        fits: Mask | Floats,
        threads: np.ndarray,
    ) -> "Boost":
        marked = np.zeros(len(view.threads), bool)
        marked[threads] = True
        return cls(signal, tag, weight, fits, marked)

    def factors(self, docs: Ints) -> Floats:
        return 1 + np.float32(self.weight) * self.fits[docs].astype(np.float32)

    def ceilings(self) -> Floats | float:
        if self.threads is None:
            return 1 + self.weight
        return 1 + np.float32(self.weight) * self.threads.astype(np.float32)


def named_properties(
    view: IndexView,
    ranking: Ranking,
    parser: QueryParser,
    words: list[str],
    in_properties: set[str],
) -> list[Boost]:
    """Property values that the query spells out whole. The first is most likely its subject."""

    def read(values: list[tuple[str, ...]]) -> list[Boost | None]:
        boosts: list[Boost | None] = []
        for value, postings in zip(values, view.postings([*map(value_term, values)]), strict=True):
            docs = docs_of(postings)
            fits, threads = _mask(view, [docs]), view.columns.thread[docs]
            boost = Boost.of(view, "property", " ".join(value), 0, fits, threads)
            boosts.append(boost if len(docs) else None)
        return boosts

    if not in_properties:
        return []
    values = list(dict.fromkeys(_possible_values(parser, words[:NAMING_WORDS], in_properties)))
    found = view.cached_each(values, read, lambda boost: boost.fits.nbytes if boost else 0)
    return [
        replace(boost, weight=ranking.other_properties if place else ranking.first_property)
        for place, boost in enumerate([boost for boost in found if boost][:MOST_NAMED])
    ]


def kind_of_answer(
    view: IndexView, ranking: Ranking, parser: QueryParser, words: list[str]
) -> list[Boost]:
    """Asking when favours turns that speak of a time; asking where or who, those with a name."""
    if ranking.time_answer and _opens_with(words, ranking.time_questions):
        terms = [term for word in ranking.time_words for term in parser.terms_of(word)]
        fits = holding(view, (MENTIONS_A_TIME, *terms))
        return [Boost("time_answer", None, ranking.time_answer, fits)]
    if ranking.name_answer and _opens_with(words, ranking.name_questions):
        return [Boost("name_answer", None, ranking.name_answer, view.columns.names)]
    return []


def holding(view: IndexView, terms: tuple[str, ...]) -> Mask:
    """By doc, the records that hold any of `terms`."""
    return view.cached(
        ("holding", terms),
        lambda: _mask(view, [docs_of(postings) for postings in view.postings(terms)]),
        lambda mask: mask.nbytes,
    )


def _mask(view: IndexView, lists: list[Ints]) -> Mask:
    mask = np.zeros(len(view.columns), bool)
    for docs in lists:
        mask[docs] = True
    return mask


def _possible_values(
    parser: QueryParser, words: list[str], in_properties: set[str]
) -> Iterator[tuple[str, ...]]:
    """Runs of words whose terms were all seen in properties, longest first; then lone terms."""
    terms = [parser.terms_of(word) for word in words]
    for start in range(len(words)):
        for stop in range(min(start + LONGEST_VALUE_WORDS, len(words)), start, -1):
            held = [not in_properties.isdisjoint(each) for each in terms[start:stop] if each]
            if held and all(held):
                yield tuple(words[start:stop])
        yield from ((term,) for term in terms[start] if term in in_properties)


def _opens_with(words: list[str], phrases: tuple[str, ...]) -> bool:
    opening = f" {' '.join(words[:OPENING_WORDS])} "
    return any(f" {' '.join(words_of(phrase))} " in opening for phrase in phrases)
