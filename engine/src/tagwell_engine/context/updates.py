"""Following a hit forward in time, to the later records that may have changed what it says."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from tagwell_engine.context.ranked import Ranked
from tagwell_engine.context.source import Source
from tagwell_engine.search.corpus import idf
from tagwell_engine.store.indexes.terms.postings import Ints, distinct, docs_of

# A term is rare if at most this share of the records hold it, within these bounds.
RARE_SHARE, RARE_BOUNDS = 0.03, (6, 50)
# The likelihood that a later record has the same subject, if it shares the rarest of terms; and if
# it is the user's next to say that "it" has changed.
SAME_TERM, NEXT_UNNAMED = 0.6, 0.4
UNNAMED_TURNS = 3
# The same if it is the user's only later turn with a value of the same kind, such as a price.
SAME_KIND, KINDS_OF_VALUE = 0.8, ("price", "code", "weekday", "date")
# In characters. Terms count in full between short records, and not at all for a long one.
SHORT, LONG = 100, 250
# The likelihood that a turn on the same subject changes it, if nothing in its words says so.
UNANNOUNCED = 0.4
MAX_UPDATES = 3
# What an update of an update counts for, and how likely the first must be.
CHAINED, MIN_CHAINED = 0.8, 0.3


class Updates:
    def __init__(self, ranked: Ranked, followed: Collection[int]) -> None:
        self._ranked, source = ranked, ranked.source
        source.fetch(followed)
        source.annotate(doc for doc in followed if source.view.columns.length[doc] <= LONG)
        changes = source.featuring("change")
        # What an assistant says is advice, and no report.
        self._reports = (changes | source.is_user) & source.allowed & ~source.is_assistant
        # By kind of value and by doc, whether a turn of the user's holds one.
        self._kinds = np.array([source.featuring(kind) & source.is_user for kind in KINDS_OF_VALUE])
        self._unnamed = np.flatnonzero(changes & source.featuring("anaphora") & source.is_user)

    def of(self, hit: int, stated: int) -> dict[int, float]:
        """The likeliest updates of a hit, and of the likeliest in turn, with their likelihoods.

        `stated` is the hit itself or, if that is an assistant's reply, the turn that it answers.
        """
        found = self._likeliest(stated, hit)
        if (first := next(iter(found.items()), None)) and first[1] >= MIN_CHAINED:
            for doc, likelihood in self._likeliest(first[0], None).items():
                found[doc] = max(found.get(doc, 0), CHAINED * likelihood * first[1] ** 0.5)
        return found

    def _likeliest(self, stated: int, hit: int | None) -> dict[int, float]:
        ranked, source = self._ranked, self._ranked.source
        # The longer two records are, the more terms they share by chance.
        lengths = source.view.columns.length
        shared = _shared_terms(source, stated) if lengths[stated] <= LONG else {}
        unnamed = self._next_unnamed(stated)
        alike = self._with_a_like_value(stated)
        linked = {*shared, *unnamed, *alike, *(() if hit is None else ranked.docs.tolist())}
        later = self._later(np.array(sorted(linked), np.int64), stated)
        if not len(later):
            return {}
        chances = np.maximum(lengths[later] / SHORT, 1) * max(lengths[stated] / SHORT, 1)
        terms = np.array([shared.get(doc, 0) for doc in later.tolist()]) / chances
        unlinked = (1 - SAME_TERM) ** terms
        if hit is not None:
            unlinked *= 1 - ranked.coverage(later, of=hit)
        unlinked *= 1 - np.array([alike.get(doc, 0) for doc in later.tolist()])
        for count, doc in enumerate(unnamed, 1):
            unlinked[later == doc] *= 1 - NEXT_UNNAMED**count
        change = source.feature("change", later)
        likelihoods = (1 - unlinked) * np.where(change > 0, (1 + change) / 2, UNANNOUNCED)
        best = np.argsort(-likelihoods, kind="stable")[:MAX_UPDATES]
        best = best[likelihoods[best] > 0]
        return dict(zip(later[best].tolist(), likelihoods[best].tolist(), strict=True))

    def _next_unnamed(self, after: int) -> list[int]:
        """The user's next turns to report a change of "it", if `after` is the user's too."""
        source = self._ranked.source
        if not source.is_user[after]:
            return []
        docs = source.view.columns.in_time_order(self._later(self._unnamed, after))
        is_priced = source.featuring("price")
        if self._kinds[:, after].any() and not is_priced[after]:
            # "They put it up to £35" is not about a meeting's date.
            docs = docs[~is_priced[docs]]
        return list(map(int, docs[:UNNAMED_TURNS]))

    def _with_a_like_value(self, stated: int) -> dict[int, float]:
        """The later turns with the same kind of value, which share one likelihood equally."""
        found: dict[int, float] = {}
        for holders in self._kinds[self._kinds[:, stated]]:
            docs = self._later(np.flatnonzero(holders), stated).tolist()
            found |= {doc: max(found.get(doc, 0), SAME_KIND / len(docs)) for doc in docs}
        return found

    def _later(self, docs: Ints, than: int) -> Ints:
        source = self._ranked.source
        docs = docs[self._reports[docs]]
        later: Ints = docs[source.view.columns.compare(docs, source.record(than).position) > 0]
        return later


def _shared_terms(source: Source, doc: int) -> dict[int, float]:
    """By doc, the rare terms that other records share with this one. The rarest counts 1."""
    view = source.view
    terms = {term for term in source.annotations(doc).first_terms if not term.isdigit()}
    lookups = {("holders", term): (term,) for term in sorted(terms)}
    holders = view.computed(lookups, lambda _, lists: distinct(docs_of(lists[0])))
    most = min(max(RARE_SHARE * view.records, RARE_BOUNDS[0]), RARE_BOUNDS[1])
    shared: dict[int, float] = defaultdict(float)
    for docs in holders.values():
        if 1 < len(docs) <= most:
            weight = idf(len(docs), view.records) / idf(2, view.records)
            for other in docs.tolist():
                shared[other] += weight
    return shared
