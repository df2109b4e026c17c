"""A clue is one thing that a query asks for, with the records that hold it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.tags import Interval
from tagwell.store.index.postings import Ints, counts_of, docs_of, from_property, plugins_of
from tagwell.store.index.view import IndexView

Floats = NDArray[np.float32]

# What a signal that is switched off still weighs: the records that it finds stay matches.
TRACE = 1e-6


@dataclass(frozen=True, slots=True)
class Holders:
    """Docs in rising order, how strongly each holds something, and the sum of that by thread."""

    docs: Ints
    strengths: Floats
    threads: Ints
    totals: Floats

    @classmethod
    def of(cls, view: IndexView, docs: Ints, strengths: Floats) -> "Holders":
        return cls(docs, strengths, *sum_by(view.columns.thread[docs], strengths))

    @property
    def nbytes(self) -> int:
        return 12 * (len(self.docs) + len(self.threads))

    def strengths_of(self, docs: Ints) -> Floats:
        places = np.minimum(self.docs.searchsorted(docs), len(self.docs) - 1)
        return np.where(self.docs[places] == docs, self.strengths[places], np.float32(0))


@dataclass(frozen=True, slots=True)
class Clue:
    signal: str
    weight: float
    holders: Holders
    forms: tuple[str, ...] = ()
    """A word's term, then its related forms."""
    postings: Ints | None = None
    """A word's postings in doc order, each with its form's place in `forms` for a plugin."""
    interval: Interval | None = None

    def said_in(self, docs: Ints) -> Iterator[tuple[int, str, int]]:
        """(doc, form, count) for each form in the content of one of `docs`."""
        if self.postings is not None:
            starts, stops = self.postings.searchsorted([docs << 32, docs + 1 << 32]).tolist()
            found = self.postings[[at for run in map(range, starts, stops) for at in run]]
            found = found[~from_property(found)]
            forms = map(self.forms.__getitem__, plugins_of(found).tolist())
            yield from zip(docs_of(found).tolist(), forms, counts_of(found).tolist(), strict=True)

    def scores(self, strengths: Floats, k1: float) -> Floats:
        """Repeats of a word count for less and less, as in BM25."""
        if not self.forms:
            return strengths * np.float32(self.weight)
        scores: Floats = strengths / (strengths + np.float32(k1 or TRACE))
        scores *= np.float32(self.weight)
        return scores


def rarity(holders: float, among: float) -> float:
    return math.log1p((max(among - holders, 0) + 0.5) / (holders + 0.5))


def sum_by(keys: NDArray[np.integer], values: Floats) -> tuple[Ints, Floats]:
    """The distinct keys in rising order, and the sum of each one's values, which are positive."""
    if len(keys) and 16 * len(keys) > keys.max():
        sums = np.bincount(keys, values)
        distinct = np.flatnonzero(sums > 0)
        return distinct, sums[distinct].astype(np.float32)
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct.astype(np.int64), np.bincount(places, values).astype(np.float32)
