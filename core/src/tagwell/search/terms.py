"""The `terms` signal: BM25 over a query's words, each taken together with its related forms."""

from dataclasses import dataclass

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.contracts.tags import Term
from tagwell.search.clues import TRACE, Clue, Floats, Holders, rarity
from tagwell.store.index.postings import Ints, counts_of, docs_of, from_property, plugins_of, slot
from tagwell.store.index.view import IndexView

WORDS_PER_READ = 64
# However often a record repeats related forms, they count for less than the word said once.
RELATED_CEILING = 0.8
MOST_FORMS = 0x7FFF


@dataclass(frozen=True, slots=True)
class Word:
    """A term of the query and the forms related to it, with their weights relative to it."""

    forms: tuple[str, ...]
    shares: tuple[float, ...]
    weight: float


@dataclass(frozen=True, slots=True)
class _Found:
    holders: Holders
    postings: Ints
    rarity: float
    in_properties: bool

    @property
    def nbytes(self) -> int:
        return self.holders.nbytes + self.postings.nbytes


def words_in(terms: list[Term]) -> list[Word]:
    """A term that weighs less than 1 is a form of the last full term before it, if there is one."""
    weights: dict[str, float] = {}
    related: dict[str, dict[str, float]] = {}
    head = None
    for term in terms:
        if term.weight < 1 and head is not None:
            related[head].setdefault(term.term, term.weight)
        else:
            weights[term.term] = max(term.weight, weights.get(term.term, 0))
            related.setdefault(term.term, {})
            head = term.term if term.weight >= 1 else None
    words = []
    for head, weight in weights.items():
        forms = {form: share for form, share in related[head].items() if form not in weights}
        words.append(Word((head, *forms), (1.0, *forms.values()), weight))
    return words


def term_clues(
    view: IndexView, ranking: Ranking, words: list[Word], of_dates: set[str]
) -> tuple[list[Clue], set[str]]:
    """A clue for each word that any record holds, and the terms of those found in properties."""
    clues = []
    in_properties: set[str] = set()
    for start in range(0, len(words), WORDS_PER_READ):
        batch = words[start : start + WORDS_PER_READ]
        for word, found in zip(batch, _look_up(view, ranking, batch), strict=True):
            if found:
                share = ranking.date_words if word.forms[0] in of_dates else 1
                weight = min(max(word.weight * share, TRACE), 1 / TRACE) * found.rarity
                clues.append(Clue("terms", weight, found.holders, word.forms, found.postings))
                if found.in_properties:
                    in_properties.update(word.forms)
    return clues, in_properties


def _look_up(view: IndexView, ranking: Ranking, words: list[Word]) -> list[_Found | None]:
    def read(missing: list[Word]) -> list[_Found | None]:
        postings = iter(view.postings([form for word in missing for form in word.forms]))
        return [_found(view, ranking, w, [next(postings) for _ in w.forms]) for w in missing]

    return view.cached_each(words, read, lambda found: found.nbytes if found else 0)


def _found(view: IndexView, ranking: Ranking, word: Word, lists: list[Ints]) -> _Found | None:
    if not any(map(len, lists)):
        return None
    postings = _merged(lists)
    shares = [1.0, *(max(share * ranking.related, TRACE) for share in word.shares[1:])]
    docs, counts = _counts(postings, shares)
    present = np.minimum(counts, 1)
    alone = view.columns.thread[docs] == 0 if view.threads.sizes[0] else np.False_
    b = np.where(alone, np.float32(ranking.b), np.float32(ranking.thread_b))
    lengths = view.columns.length[docs].astype(np.float32) / np.float32(view.mean_length)
    holders = Holders.of(view, docs, counts / (1 - b + b * lengths))
    # A word that fills a few threads is a topic; one that is in every thread is small talk.
    in_threads = int(np.count_nonzero(holders.threads)) + float(present[alone].sum(dtype=float))
    by_record = rarity(present.sum(dtype=float), view.records)
    by_thread = rarity(in_threads, view.threads.count + int(view.threads.sizes[0]))
    mixed = by_record + ranking.thread_rarity * (by_thread - by_record)
    return _Found(holders, postings, mixed, bool(from_property(postings).any()))


def _merged(lists: list[Ints]) -> Ints:
    """The form's number takes the place of the plugin's, so that one sort groups everything."""
    keep = ~slot(0, MOST_FORMS)
    forms = enumerate(lists[:MOST_FORMS])
    merged = np.concatenate([each & keep | slot(0, form) for form, each in forms if len(each)])
    merged.sort()
    return merged


def _counts(postings: Ints, shares: list[float]) -> tuple[Ints, Floats]:
    """Each doc once, with its count over all forms, plugins and fields."""
    docs, forms = docs_of(postings), plugins_of(postings)
    counts = counts_of(postings).astype(np.float32) * np.array(shares, np.float32)[forms]
    ceilings = np.full(len(shares), RELATED_CEILING, np.float32)
    ceilings[0] = np.inf
    if len(repeats := np.flatnonzero(docs[1:] == docs[:-1]) + 1):
        first = np.ones(len(docs), bool)
        first[repeats] = False
        docs, forms, counts, more = docs[first], forms[first], counts[first], counts[repeats]
        np.add.at(counts, repeats - np.arange(1, len(repeats) + 1), more)
    return docs, np.minimum(counts, ceilings[forms])
