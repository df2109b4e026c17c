"""What each signal added to a hit's score, through which tag, made by which plugin version."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.hits import Contribution
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.tags import Interval
from tagwell_engine.search.clauses import Clause, frequencies
from tagwell_engine.search.filters import bounds
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.search.signals import multipliers
from tagwell_engine.store.indexes.terms.postings import Ints
from tagwell_engine.store.indexes.terms.terms import TermRange
from tagwell_engine.store.tables import Tables

Derived = list[tuple[PluginVersion, Tags]]


class _Part(NamedTuple):
    doc: int
    score: float
    signal: str
    source: int
    """The doc whose tag it came through: the hit's own, or a neighbour's."""
    clause: Clause | None = None
    tag: str | None = None


def explanations(tables: Tables, scorer: Scorer, docs: Ints) -> dict[int, list[Contribution]]:
    """Scores the hits again, and notes what each signal adds."""
    parts = list(_parts(scorer, docs))
    derived = derived_tags(tables, scorer.view.plugins, {part.source for part in parts})
    explained: dict[int, list[Contribution]] = {doc: [] for doc in docs.tolist()}
    for part in parts:
        explained[part.doc].append(_credited(part, derived[part.source]))
    return explained


def derived_tags(tables: Tables, plugins: list[int], docs: Iterable[int]) -> dict[int, Derived]:
    derived: dict[int, Derived] = {doc: [] for doc in docs}
    for derivation in tables.derivations.of(derived, plugins):
        version = tables.registry.taggers[derivation.tagger].version
        derived[derivation.doc].append((version, Tags.unpack(derivation.tags)))
    return derived


def overlapping(mentions: Iterable[StoredInterval], date: Interval) -> list[str]:
    """The words of those of `mentions` that overlap the date."""
    start, end = bounds(date)
    return [each.text for each in mentions if each.start < end and each.end > start]


def _parts(scorer: Scorer, docs: Ints) -> Iterator[_Part]:
    hits, norms = docs.tolist(), scorer.length_norms(docs)
    for clause, tf in zip(scorer.clauses, frequencies(scorer.clauses, docs), strict=True):
        gains = clause.weight * (scorer.saturated(tf / norms) if clause.bm25 else tf)
        for at in np.flatnonzero(gains):
            yield _Part(hits[at], float(gains[at]), clause.signal, hits[at], clause)
    around = scorer.neighbourhood(docs)
    gains = scorer.neighbour_gains(around)
    for row, at in zip(*gains.nonzero(), strict=True):
        lender = around.main_lender(row, at)
        yield _Part(hits[at], float(gains[row, at]), "neighbours", lender, scorer.shared[row])
    scores = scorer.own_scores[docs] + gains.sum(axis=0)
    for boost in scorer.word_boosts + scorer.priors:
        changes = scores * (multipliers([boost], around) - 1)
        scores += changes
        for at in np.flatnonzero(changes):
            yield _Part(hits[at], float(changes[at]), boost.signal, hits[at], tag=boost.tag)


def _credited(part: _Part, derived: Derived) -> Contribution:
    _, score, signal, _, clause, tag = part
    if clause and clause.interval and signal == "written":
        return Contribution(signal, score, clause.interval.text)
    if clause and clause.interval:
        for version, tags in derived:
            for words in overlapping([*tags.intervals, *tags.property_intervals], clause.interval):
                return Contribution(signal, score, words, version.name, version.version)
    for form in clause.forms if clause else ():
        for version, tags in derived:
            fields = [tags.title_terms] if signal == "title" else [tags.terms, tags.property_terms]
            for term in (term for terms in fields for term in _matching(form, terms)):
                return Contribution(signal, score, term, version.name, version.version)
    return Contribution(signal, score, tag)


def _matching(form: str | TermRange, terms: dict[str, int]) -> Iterable[str]:
    return terms.keys() & {form} if isinstance(form, str) else filter(form.holds, terms)
