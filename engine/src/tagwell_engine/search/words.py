"""A query's words with their related forms, and where they occur."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, compress, islice, pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from tagwell.contracts.tags import Term
from tagwell_engine.pipeline.query_parser import Prefix, Query
from tagwell_engine.search.clauses import MIN_WEIGHT, PostingList
from tagwell_engine.store.indexes.terms.postings import (
    CONTENT,
    MAX_PLUGIN,
    TITLE,
    Floats,
    Ints,
    counts_of,
    docs_of,
    fields_of,
    plugins_of,
    slot,
)
from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange
from tagwell_engine.store.indexes.terms.view import IndexView

WORDS_PER_READ = 64
# However often a record repeats related forms, they count for less than the word said once.
MAX_RELATED_TF = 0.8
# A related term that weighs at least this is a form of the word itself.
OWN_FORM = 0.5


class Word(NamedTuple):
    """Terms that count as one, and the share of an occurrence that each counts for."""

    forms: tuple[Lookup, ...]
    shares: tuple[float, ...]

    @classmethod
    def of(cls, forms: Sequence[Lookup]) -> "Word":
        return cls(tuple(forms), (1.0,) * len(forms))

    def own_forms(self) -> tuple[Lookup, ...]:
        """Without distant relations, such as synonyms or the parts of a compound."""
        return tuple(compress(self.forms, (share >= OWN_FORM for share in self.shares)))


class Occurrences(msgspec.Struct, frozen=True):
    """Where a word occurs in the namespace."""

    postings: PostingList
    titles: PostingList | None
    in_properties: bool
    nearest: float
    """The largest share among the forms that occur."""

    @property
    def nbytes(self) -> int:
        return self.postings.nbytes + (self.titles.nbytes if self.titles else 0)


def words_in(query: Query, related: float = 1) -> dict[Word, float]:
    """Each word with its weight."""
    return dict(_grouped(query.terms, related)) | {_expanded(each): 1 for each in query.prefixes}


def occurrences_of(view: IndexView, words: Iterable[Word]) -> dict[Word, Occurrences | None]:
    found: dict[Word, Occurrences | None] = {}
    remaining = iter(words)
    while batch := {word: word.forms for word in islice(remaining, WORDS_PER_READ)}:
        found |= view.computed(batch, partial(_occurrences, view))
    return found


def _grouped(terms: list[Term], related: float) -> Iterator[tuple[Word, float]]:
    """A term that weighs less than 1 is a form of the last full term before it, if there is one."""
    weights: dict[str, float] = {}
    forms_of: dict[str, dict[str, float]] = {}
    head = None
    for term in terms:
        if term.weight < 1 and head is not None:
            forms_of[head].setdefault(term.term, max(term.weight * related, MIN_WEIGHT))
        else:
            weights[term.term] = max(term.weight, weights.get(term.term, 0))
            forms_of.setdefault(term.term, {})
            head = term.term if term.weight >= 1 else None
    for head, weight in weights.items():
        forms = {form: share for form, share in forms_of[head].items() if form not in weights}
        yield Word((head, *forms), (1.0, *forms.values())), weight


def _expanded(prefix: Prefix) -> Word:
    """The index holds lemmas, so `running*` also needs "run", which does not start so."""
    ranges = [TermRange.starting(spelling) for spelling in prefix.spellings]
    others = [term for term in prefix.terms if not any(each.holds(term) for each in ranges)]
    return Word.of([*ranges, *others])


def _occurrences(view: IndexView, word: Word, lists: list[Ints]) -> Occurrences | None:
    held = [(share, each) for share, each in zip(word.shares, lists, strict=True) if len(each)]
    if not held:
        return None
    # The form's number takes the place of the plugin's, so one sort groups by doc, then by form.
    postings = np.concatenate([each for _, each in held])
    postings &= ~slot(0, MAX_PLUGIN)
    ends = accumulate(len(each) for _, each in held)
    for number, (start, stop) in enumerate(pairwise(ends), 1):
        postings[start:stop] |= slot(0, min(number, MAX_PLUGIN))
    postings.sort(kind="stable")  # This kind merges runs that are in order already.
    shares, titles = [share for share, _ in held], None
    fields = fields_of(np.bitwise_or.reduce(postings, keepdims=True)).item()
    if fields & TITLE:
        in_title = fields_of(postings) == TITLE
        docs, tf = _frequencies(postings[in_title], shares)
        titles = PostingList.of(view, docs, np.minimum(tf, 1))
        postings = postings[~in_title]  # A title's terms are also those of a property.
    everywhere = PostingList.of(view, *_frequencies(postings, shares))
    return Occurrences(everywhere, titles, fields != CONTENT, max(shares))


def _frequencies(postings: Ints, shares: list[float]) -> tuple[Ints, Floats]:
    """Each doc once, with its count over all forms, plugins and fields."""
    docs, tf = docs_of(postings), counts_of(postings).astype(np.float32)
    share = np.array(shares, np.float32).take(plugins_of(postings)) if min(shares) < 1 else None
    if share is not None:
        tf *= share
    if len(repeats := (docs[1:] == docs[:-1]).nonzero()[0]):
        first = np.ones(len(docs), bool)
        first[repeats + 1] = False
        more, docs, tf = tf.take(repeats + 1), docs[first], tf[first]
        np.add.at(tf, repeats - np.arange(len(repeats)), more)
        share = None if share is None else share[first]
    if share is not None:
        tf[(share < 1) & (tf > MAX_RELATED_TF)] = MAX_RELATED_TF
    return docs, tf
