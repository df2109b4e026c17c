"""A clause is one thing that a query asks for, with its posting list and its weight."""

from collections.abc import Sequence

import msgspec
import numpy as np

from tagwell.contracts.tags import Interval
from tagwell_engine.store.indexes.terms.postings import Floats, Ints
from tagwell_engine.store.indexes.terms.terms import Lookup
from tagwell_engine.store.indexes.terms.view import IndexView

# A score of 0 means "no match", so a disabled signal keeps this tiny weight.
MIN_WEIGHT = 1e-6


class PostingList(msgspec.Struct, frozen=True):
    docs: Ints
    """Sorted and distinct. A clause's are never empty."""
    tf: Floats
    """Term frequencies. A related form or a vague date counts as a fraction."""
    df: float
    """Document frequency, with a fraction for each doc whose `tf` is below 1."""
    thread_df: float
    """The same by thread. A record with no thread counts as a thread of its own."""

    @classmethod
    def of(cls, view: IndexView, docs: Ints, tf: Floats) -> "PostingList":
        threads, present = view.columns.thread.take(docs), np.minimum(tf, 1, dtype=float)
        held = np.zeros(len(view.threads), bool)
        held[threads.astype(np.intp)] = True  # An index of any other type is twice as slow.
        thread_df = np.count_nonzero(held) + (present[threads == 0].sum() - 1 if held[0] else 0)
        return cls(docs, tf, float(present.sum()), float(thread_df))

    @property
    def nbytes(self) -> int:
        return 12 * len(self.docs) + 500


class Clause(msgspec.Struct, frozen=True):
    signal: str
    weight: float
    postings: PostingList
    forms: tuple[Lookup, ...] = ()
    """The terms that it stands for, nearest first."""
    bm25: bool = False
    """Whether `tf` is normalised by length and saturates. If not, it is at most 1."""
    interval: Interval | None = None


def frequencies(clauses: Sequence[Clause], docs: Ints) -> Floats:
    """Term frequencies, with a row for each clause and a column for each of `docs`."""
    nearest = np.empty((len(clauses), len(docs)), np.int64)
    tf = np.empty(nearest.shape, np.float32)
    for row, clause in enumerate(clauses):
        places = clause.postings.docs.searchsorted(docs)
        clause.postings.docs.take(places, out=nearest[row], mode="clip")
        clause.postings.tf.take(places, out=tf[row], mode="clip")
    tf *= nearest == docs
    return tf
