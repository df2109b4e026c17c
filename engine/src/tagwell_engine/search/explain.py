"""What each signal added to a hit's score, through which tag, made by which plugin version."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.hits import Contribution
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.tags import Interval
from tagwell_engine.search.clauses import frequencies
from tagwell_engine.search.filters import bounds
from tagwell_engine.search.neighbours import ThreadBatch
from tagwell_engine.search.scoring import Scorer, Step
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, distinct
from tagwell_engine.store.indexes.terms.terms import TermRange
from tagwell_engine.store.tables import Tables

Derived = list[tuple[PluginVersion, Tags]]


class _Part(NamedTuple):
    doc: int
    score: float
    step: Step
    source: int
    """The doc whose tag it came through: the hit's own, or a neighbour's."""


def explanations(tables: Tables, scorer: Scorer, docs: Ints) -> dict[int, list[Contribution]]:
    """Scores the hits again, and notes what each step changes."""
    in_thread = scorer.view.columns.thread[docs] > 0
    parts = [*_parts_alone(scorer, docs[~in_thread]), *_parts_in_threads(scorer, docs[in_thread])]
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


def _parts_alone(scorer: Scorer, docs: Ints) -> list[_Part]:
    if not len(docs):
        return []
    parts, scores = _own_parts(scorer, docs, scorer.ranking.b), scorer.base_alone(docs)
    return parts + _changes(scorer.adjust_alone(docs, scores), docs, scores, np.arange(len(docs)))


def _parts_in_threads(scorer: Scorer, docs: Ints) -> list[_Part]:
    if not len(docs):
        return []
    parts = _own_parts(scorer, docs, scorer.ranking.thread_b)
    batch = ThreadBatch(scorer.view, scorer.ranking, distinct(scorer.view.columns.thread[docs]))
    columns = np.flatnonzero(np.isin(batch.docs, docs))
    tf = scorer.normalised_tf(batch)
    blended = batch.with_neighbours(tf)
    gains = scorer.saturated(blended[:, columns]) - scorer.saturated(tf[:, columns])
    for row, place in zip(*gains.nonzero(), strict=True):
        clause, column = scorer.shared[row], columns[place]
        gain, source = float(gains[row, place]), batch.main_source(tf[row], column)
        step = Step("neighbours", clause=clause)
        parts.append(_Part(int(batch.docs[column]), gain * clause.weight, step, source))
    scores = scorer.base_scores(batch, blended)
    steps = scorer.adjust_in_threads(batch, tf, scores)
    return parts + _changes(steps, batch.docs[columns], scores, columns)


def _own_parts(scorer: Scorer, docs: Ints, b: float) -> list[_Part]:
    lengths = scorer.view.columns.length[docs]
    return [
        part
        for clause, tf in zip(scorer.clauses, frequencies(scorer.clauses, docs), strict=True)
        for scores in [scorer.clause_scores(clause, tf, lengths, b)]
        for part in _nonzero(docs, scores, Step(clause.signal, clause=clause))
    ]


def _changes(steps: Iterator[Step], docs: Ints, scores: Floats, places: Ints) -> list[_Part]:
    """Run `steps`, which change `scores` in place. `places` says where `docs` are in those."""
    parts, before = [], scores[places].astype(float)
    for step in steps:
        parts += _nonzero(docs, scores[places] - before, step)
        before = scores[places].astype(float)
    return parts


def _nonzero(docs: Ints, gains: np.ndarray, step: Step) -> list[_Part]:
    pairs = zip(docs[gains != 0].tolist(), gains[gains != 0].tolist(), strict=True)
    return [_Part(doc, gain, step, doc) for doc, gain in pairs]


def _credited(part: _Part, derived: Derived) -> Contribution:
    (signal, tag, clause), score = part.step, part.score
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
