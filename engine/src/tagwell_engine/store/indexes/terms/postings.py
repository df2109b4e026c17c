"""A posting is 48 bits: doc (28), plugin (10), field (2) and count (8).

It is an int64 in memory, so that sorting postings groups them by doc, and six bytes in a block.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

INT = np.dtype("<i8")
NO_INTS: Ints = np.zeros(0, INT)
POSTING_BYTES = 6
DOC_SHIFT, PLUGIN_SHIFT, FIELD_SHIFT = 20, 10, 8
MAX_DOC, MAX_PLUGIN, MAX_COUNT = 2**28 - 1, 2**10 - 1, 2**8 - 1

# The fields in which a term can occur.
CONTENT, PROPERTY, TITLE = range(3)
# The terms that the store itself makes from properties go under a number that no plugin has.
STORE = 0


def slot(doc: int, plugin: int) -> int:
    """A doc and a plugin: what a tombstone names, and the high bits of each of their postings."""
    return doc << DOC_SHIFT | plugin << PLUGIN_SHIFT


def slots_of(postings: Ints) -> Ints:
    return postings & -(1 << PLUGIN_SHIFT)


def docs_of(postings: Ints) -> Ints:
    return postings >> DOC_SHIFT


def plugins_of(postings: Ints) -> Ints:
    return postings >> PLUGIN_SHIFT & MAX_PLUGIN


def fields_of(postings: Ints) -> Ints:
    return postings >> FIELD_SHIFT & 3


def counts_of(postings: Ints) -> Ints:
    return postings & MAX_COUNT


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """In rising order. `np.unique` takes several times as long, and is slow to import."""
    ordered, first = np.sort(values), np.ones(len(values), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered[first]


def pack(postings: Ints) -> bytes:
    low_bytes = np.ndarray(len(postings), f"V{POSTING_BYTES}", postings.astype(INT), strides=(8,))
    return low_bytes.tobytes()


def unpack(parts: Iterable[bytes | memoryview]) -> Ints:
    """Read eight bytes at every sixth, and mask off the two that belong to the next posting."""
    padded = b"".join([*parts, b"\0\0"])
    size = len(padded) // POSTING_BYTES
    overlapping: Ints = np.ndarray(size, INT, padded, strides=(POSTING_BYTES,))
    return overlapping & (1 << 8 * POSTING_BYTES) - 1


class PostingLists(NamedTuple):
    """Distinct terms in sorted order, how many postings each has, and those postings end to end."""

    terms: list[str]
    sizes: Ints
    postings: Ints

    @classmethod
    def of(cls, terms: Sequence[str], postings: Ints) -> "PostingLists":
        """Group postings, given the term of each."""
        ordered, ranks = _ranked(terms)
        return cls(ordered, np.bincount(ranks), postings.take(ranks.argsort(kind="stable")))

    @classmethod
    def merged(cls, parts: Iterable["PostingLists"]) -> "PostingLists":
        """Whole lists are moved, so only the terms are sorted."""
        terms, sizes, postings = zip(*parts, strict=True)
        ordered, ranks = _ranked(list(chain(*terms)))
        lengths, order = np.concatenate(sizes), ranks.argsort(kind="stable")
        starts = np.empty_like(lengths)
        starts[order] = lengths[order].cumsum() - lengths[order]
        merged, first = np.empty(lengths.sum(), INT), 0
        for own, moved in zip(sizes, postings, strict=True):
            shifts = starts[first : first + len(own)] - (own.cumsum() - own)
            merged[shifts.repeat(own) + np.arange(len(moved))] = moved
            first += len(own)
        return cls(ordered, np.bincount(ranks, lengths).astype(INT), merged)

    def where(self, kept: Mask) -> "PostingLists":
        """Only the `kept` postings. A term that has none left is dropped."""
        if kept.all():
            return self
        sizes = np.add.reduceat(kept, self.sizes.cumsum() - self.sizes, dtype=INT)
        terms = list(compress(self.terms, sizes.tolist()))
        return PostingLists(terms, sizes[sizes > 0], self.postings[kept])


def _ranked(terms: Sequence[str]) -> tuple[list[str], NDArray[np.unsignedinteger]]:
    """The distinct terms in sorted order, and the place of each of `terms` among them."""
    arrival: defaultdict[str, int] = defaultdict(count().__next__)
    arrivals = np.fromiter(map(arrival.__getitem__, terms), INT, len(terms))
    ordered = sorted(arrival)
    # numpy sorts 16-bit keys by radix, several times faster than wider ones.
    ranks = np.empty(len(ordered), np.min_scalar_type(len(ordered)))
    ranks[list(map(arrival.__getitem__, ordered))] = np.arange(len(ordered))
    return ordered, ranks.take(arrivals)
