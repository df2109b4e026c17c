"""A posting is one int64: doc (31 bits), plugin (15), whether from a property (1), count (16).

Terms are known by a 64-bit hash, so the index holds no text and its keys have one size.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tagwell.contracts.text import fold

Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]

INT = np.dtype("<i8")
KEY = np.dtype("<u8")
MAX_COUNT = 0xFFFF

# The store's own postings, one for each whole property, go under a number that no plugin has.
STORE = 0
# No tag can hold a NUL, so these terms are the index's own.
MENTIONS_A_TIME = "\0time"
LONGEST_VALUE_WORDS = 4
_WORD = re.compile(r"[^\W_]+")


def property_term(text: str) -> str:
    return f"\0:{fold(text)}"


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def value_term(words: Iterable[str]) -> str:
    """Stands for a short property value, whatever its label, so that a query can name it."""
    return f"\0={' '.join(words)}"


def keys_of(terms: Iterable[str]) -> Keys:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), KEY)


def slot(doc: int, plugin: int) -> int:
    """What a tombstone names: the posting of that doc and plugin with every other bit zero."""
    return doc << 32 | plugin << 17


def docs_of(postings: Ints) -> Ints:
    return postings >> 32


def plugins_of(postings: Ints) -> Ints:
    return postings >> 17 & 0x7FFF


def from_property(postings: Ints) -> Mask:
    return (postings & 0x10000).astype(bool)


def counts_of(postings: Ints) -> Ints:
    return postings & MAX_COUNT


class Entries(NamedTuple):
    """Postings, each beside its term's key."""

    keys: Keys
    postings: Ints

    def where(self, chosen: Mask | Ints) -> "Entries":
        return Entries(self.keys[chosen], self.postings[chosen])

    @classmethod
    def joined(cls, parts: Iterable["Entries"]) -> "Entries":
        keys, postings = zip(cls(np.empty(0, KEY), np.empty(0, INT)), *parts, strict=True)
        return cls(np.concatenate(keys), np.concatenate(postings))


class EntryBuilder:
    """Gathers postings in plain lists, which is several times faster than growing arrays."""

    def __init__(self) -> None:
        self._terms: list[str] = []
        self._counts: list[int] = []
        self._heads: list[int] = []
        self._sizes: list[int] = []

    def add(
        self, doc: int, plugin: int, terms: Mapping[str, int], of_property: bool = False
    ) -> None:
        self._terms += terms
        self._counts += terms.values()
        self._heads.append(doc << 32 | plugin << 17 | of_property << 16)
        self._sizes.append(len(terms))

    def build(self) -> Entries:
        heads = np.repeat(np.array(self._heads, INT), np.array(self._sizes, INT))
        counts = np.minimum(np.array(self._counts, INT), MAX_COUNT)
        return Entries(keys_of(self._terms), heads | counts)
