"""What each signal added to a hit's score, through which tag, made by which plugin version."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.hits import Contribution
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.tags import Interval
from tagwell.search.clues import Clue
from tagwell.search.context import Strip
from tagwell.search.filters import bounds
from tagwell.search.scoring import OWN, Scorer, Step, Watcher
from tagwell.store.index.postings import Ints
from tagwell.store.tables import Tables

Derived = list[tuple[PluginVersion, Tags]]


class _Part(NamedTuple):
    signal: str
    score: float
    tag: str | None
    clue: Clue | None
    holder: int
    """The doc whose tag it is: the hit's own, or a neighbour's."""


def explanations(tables: Tables, scorer: Scorer, docs: Ints) -> dict[int, list[Contribution]]:
    """Scores the hits again, and notes what each step changes."""
    parts: dict[int, list[_Part]] = {doc: [] for doc in docs.tolist()}
    k1 = scorer.ranking.k1
    for clue in scorer.clues:
        scores = clue.scores(clue.holders.strengths_of(docs), k1)
        for doc, score in zip(docs[scores > 0].tolist(), scores[scores > 0].tolist(), strict=True):
            parts[doc].append(_Part(clue.signal, score, None, clue, doc))

    def watcher(scored: Ints, strip: Strip | None) -> Watcher:
        slots = np.flatnonzero(np.isin(scored, docs))
        before = np.zeros(len(slots))

        def watch(step: Step) -> None:
            gains = step.scores[slots] - before
            before[:] = step.scores[slots]
            holders = scored[slots].tolist()
            if strip and step.clue and step.signal == "neighbours":
                strengths = strip.spread(step.clue)
                own, lent = strengths[slots], strip.with_loans(strengths)[slots]
                gains[:] = step.clue.scores(lent, k1) - step.clue.scores(own, k1)
                holders = [strip.lender(strengths, slot) for slot in slots.tolist()]
            for doc, gain, holder in zip(
                scored[slots].tolist(), gains.tolist(), holders, strict=True
            ):
                if gain and step.signal != OWN:
                    parts[doc].append(_Part(step.signal, gain, step.tag, step.clue, holder))

        return watch

    threads = scorer.view.columns.thread[docs].astype(np.int64)
    scorer.alone(docs[threads == 0], watcher(docs[threads == 0], None))
    if threads.any():
        strip = Strip(scorer.view, scorer.ranking, np.unique(threads[threads > 0]))
        scorer.in_threads(strip, watcher(strip.docs, strip))
    holders = {part.holder for each in parts.values() for part in each}
    derived = derived_tags(tables, scorer.view.plugins, holders)
    return {
        doc: [_credited(part, derived[part.holder]) for part in each] for doc, each in parts.items()
    }


def derived_tags(tables: Tables, plugins: list[int], docs: Iterable[int]) -> dict[int, Derived]:
    derived: dict[int, Derived] = {doc: [] for doc in docs}
    for derivation in tables.derivations.of(derived, plugins):
        version = tables.registry.taggers[derivation.tagger].version
        derived[derivation.doc].append((version, Tags.unpack(derivation.tags)))
    return derived


def overlapping(spans: list[StoredInterval], date: Interval) -> list[str]:
    """The words of those of `spans` that overlap the date."""
    start, end = bounds(date)
    return [span.text for span in spans if span.start < end and span.end > start]


def _credited(part: _Part, derived: Derived) -> Contribution:
    signal, score, tag, clue, _ = part
    if clue and clue.interval and signal == "written":
        return Contribution(signal, score, clue.interval.text)
    if clue and clue.interval:
        for version, tags in derived:
            for words in overlapping(tags.intervals + tags.property_intervals, clue.interval):
                return Contribution(signal, score, words, version.name, version.version)
    for form in clue.forms if clue else ():
        for version, tags in derived:
            if form in tags.terms or form in tags.property_terms:
                return Contribution(signal, score, form, version.name, version.version)
    return Contribution(signal, score, tag)
