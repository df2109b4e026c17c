"""A clause is one thing that a query asks for, with its posting list and its weight."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.tags import Interval
from tagwell.store.index.postings import Floats, Ints
from tagwell.store.index.terms import Lookup
from tagwell.store.index.view import IndexView

# A score of 0 means "no match", so a disabled signal keeps this tiny weight.
MIN_WEIGHT = 1e-6


class PostingList(msgspec.Struct, frozen=True):
    docs: Ints
    """Sorted, distinct and never empty."""
    tf: Floats
    """Term frequencies. A related form or a vague date counts as a fraction."""
    threads: Ints
    """The threads of those docs, sorted and distinct."""
    thread_tf: Floats
    df: float
    """Document frequency, with a fraction for each doc whose `tf` is below 1."""
    thread_df: float
    """The same by thread. A record with no thread counts as a thread of its own."""

    @classmethod
    def of(cls, view: IndexView, docs: Ints, tf: Floats) -> "PostingList":
        of_doc, present = view.columns.thread.take(docs), np.minimum(tf, 1)
        threads, thread_tf = _sum_by(of_doc, tf)
        thread_df = float(len(threads))
        if threads[0] == 0:
            thread_df += float(present[of_doc == 0].sum(dtype=float)) - 1
        return cls(docs, tf, threads, thread_tf, float(present.sum(dtype=float)), thread_df)

    @property
    def nbytes(self) -> int:
        return 12 * (len(self.docs) + len(self.threads)) + 600

    def tf_of(self, docs: Ints) -> Floats:
        places = np.minimum(self.docs.searchsorted(docs), len(self.docs) - 1)
        return np.where(self.docs[places] == docs, self.tf[places], np.float32(0))


class Clause(msgspec.Struct, frozen=True):
    signal: str
    weight: float
    postings: PostingList
    forms: tuple[Lookup, ...] = ()
    """The terms that it stands for, nearest first."""
    bm25: bool = False
    """Whether `tf` is normalised by length and saturates. If not, it is at most 1."""
    interval: Interval | None = None


def idf(df: float, total: float) -> float:
    return math.log1p((max(total - df, 0) + 0.5) / (df + 0.5))


def _sum_by(keys: NDArray[np.integer], values: Floats) -> tuple[Ints, Floats]:
    """The distinct keys in rising order, and the sum of each one's values, which are positive."""
    if 16 * len(keys) + 1000 > keys.max():
        sums = np.bincount(keys, values)
        distinct = (sums > 0).nonzero()[0]
        return distinct, sums[distinct].astype(np.float32)
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct.astype(np.int64), np.bincount(places, values).astype(np.float32)
