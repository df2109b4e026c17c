"""One namespace's index as one snapshot sees it."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.errors import StoreError
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.cache import Cache
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.postings import (
    MAX_PLUGIN,
    NO_INTS,
    STORE,
    Ints,
    Mask,
    counts_of,
    docs_of,
    plugins_of,
    unpack,
)
from tagwell_engine.store.indexes.terms.segments import Segments
from tagwell_engine.store.indexes.terms.state import IndexState, current_state
from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange
from tagwell_engine.store.namespaces import Namespace


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Sized | None)
Lookups = tuple[Lookup, ...]

BYTES_PER_WORD, BYTES_PER_ARRAY = 70, 200


class IndexView:
    """Belongs to one transaction. What it works out is kept in the store's cache."""

    def __init__(self, session: Session, namespace: Namespace, state: IndexState, cache: Cache):
        self.namespace = namespace
        self.ns, self.epoch, self.stamp = namespace.ns, namespace.epoch, namespace.stamp
        self.records = namespace.records
        self.columns, self.threads = state.columns, state.threads
        self.plugins = list(state.plugins)
        self.now = to_micros(now())
        self.cache = cache
        self._state = state
        self._segments = Segments(session, namespace)
        # What is cached is stored with a version, and used only while that is the same.
        self._segments_version = state.epoch, state.flushed_at, state.plugins

    @classmethod
    def open(
        cls, session: Session, name: str, plugin_names: Sequence[str], cache: Cache
    ) -> "IndexView":
        """Call it before anything else in the session, so that no cached state is newer."""
        key = "state", name
        known = cache.get(key)
        namespace, state = current_state(session, name, plugin_names, known)
        if state is not known:
            cache.put(key, state, state.nbytes)
        return cls(session, namespace, state, cache)

    @property
    def live(self) -> Mask:
        return self.columns.current(None)

    def holders(self, *lookups: Lookup) -> Mask:
        """By doc, the records that hold any of the terms. The array may be shared."""
        return self._by_doc(lookups, np.bool_)

    def holders_of_each(self, *terms: str) -> list[Mask]:
        """As `holders`, for each term, with at most one read for all."""
        self.read_ahead(terms)
        return [self.holders(term) for term in terms]

    def read_ahead(self, terms: Sequence[str]) -> None:
        """Read the postings of terms that are about to be asked for one by one."""
        self._flushed([(term,) for term in terms])

    def counts(self, term: str) -> NDArray[np.uint8]:
        """By doc, the count of a term that a record has at most one posting for."""
        return self._by_doc((term,), np.uint8)

    def computed(
        self,
        lookups: Mapping[Key, Lookups],
        compute: Callable[[Key, list[Ints]], Value],
    ) -> dict[Key, Value]:
        """`compute(key, postings of each of its lookups)` for each key, with one read for all.

        A result is kept until a record is edited, or a new one holds one of its terms.
        """
        tail, results, versions = self._state.tail, {}, {}
        for key, own in lookups.items():
            version = self._segments_version, self._state.edited_at, self._added(own)
            if found := self._get(key, version):
                results[key] = found[0]
            else:
                versions[key] = version
        flushed = self._flushed([lookups[key] for key in versions]) if versions else {}
        for key, version in versions.items():
            lists = flushed[own := lookups[key]]
            if tail.terms or len(tail.tombstones.slots):
                lists = list(map(self._with_tail, own, lists))
            value = results[key] = compute(key, lists)
            self._put(key, version, value, 0 if value is None else value.nbytes)
        return results

    def words(self, lengths: range) -> Iterator[list[str]]:
        """Lists that include every all-letter term of those lengths. Some terms may be dead."""
        yield [term for term in self._state.tail.terms if len(term) in lengths]
        if found := self._get(("by length",), self._segments_version):
            by_length = found[0]
        else:
            words, by_length = self._dictionary(), {}
            for word in words:
                by_length.setdefault(len(word), []).append(word)
            self._put(("by length",), self._segments_version, by_length, 8 * len(words))
        yield from (by_length[length] for length in lengths if length in by_length)

    def known(self, words: Set[str]) -> list[str]:
        """Those of these all-letter words that are terms, in order. Some may be dead."""
        flushed = self._dictionary().intersection(words)
        return sorted(flushed | (self._state.tail.terms.keys() & words))

    def _dictionary(self) -> set[str]:
        if found := self._get(("words",), self._segments_version):
            words: set[str] = found[0]
        else:
            words = self._segments.words() if self._state.segments else set()
            self._put(("words",), self._segments_version, words, BYTES_PER_WORD * len(words))
        return words

    def _by_doc(self, lookups: Lookups, dtype: type[np.generic]) -> NDArray[Any]:
        version = self._segments_version, self._state.edited_at, self.columns.capacity
        key, additions = (dtype.__name__, lookups), sum(self._added(lookups))
        [(cached_additions, array)] = self._get(key, version) or [(-1, NO_INTS)]
        # An older snapshot's array lacks only postings of the tail. A newer one's is of no use.
        if not 0 <= cached_additions <= additions:
            cached_additions, array = -1, self._flushed_by_doc(lookups, dtype)
        if cached_additions < additions:
            if len(recent := self._state.tail.postings(lookups)):
                array = _filled(array.copy(), self._visible(recent))
            array.flags.writeable = False
            nbytes = array.nbytes + BYTES_PER_WORD * len(lookups)
            self._put(key, version, (additions, array), nbytes)
        own: NDArray[Any] = array[: len(self.columns)]
        return own

    def _added(self, lookups: Lookups) -> list[int]:
        """For each, a number that grows whenever the tail gains one of its postings."""
        tail = self._state.tail
        return [tail.count(e) if isinstance(e, str) else self.stamp for e in lookups]

    def _flushed_by_doc(self, lookups: Lookups, dtype: type[np.generic]) -> NDArray[Any]:
        array = np.zeros(self.columns.capacity, dtype)
        for postings in self._flushed([lookups])[lookups]:
            _filled(array, self._state.tail.tombstones.without_dead(postings, 0))
        return array

    def _with_tail(self, lookup: Lookup, flushed: Ints) -> Ints:
        tail = self._state.tail
        alive, recent = tail.tombstones.without_dead(flushed, 0), tail.postings((lookup,))
        return np.concatenate([alive, self._visible(recent)]) if len(recent) else alive

    def _flushed(self, groups: Sequence[Lookups]) -> dict[Lookups, list[Ints]]:
        """For each lookup of each group, the postings that were alive at the last flush."""
        results, missing = {}, []
        for group in groups:
            if found := self._get(("postings", group), self._segments_version):
                results[group] = found[0]
            else:
                missing.append(group)
        read = self._read([TermRange.of(lookup) for group in missing for lookup in group])
        if self._state.has_other_plugins:
            read = map(self._visible, read)
        for group in missing:
            lists = results[group] = list(islice(read, len(group)))
            nbytes = sum([BYTES_PER_ARRAY + postings.nbytes for postings in lists])
            self._put(("postings", group), self._segments_version, lists, nbytes)
        return results

    def _read(self, ranges: list[TermRange]) -> Iterator[Ints]:
        segments, tombstones = self._state.segments, self._state.tombstones
        places = [
            [(number, each.stamp) for each in segments for number in each.blocks_for(terms)]
            for terms in ranges
        ]
        wanted = {number for row in places for number, _ in row}
        blocks = self._segments.blocks(sorted(wanted)) if wanted else {}
        if len(blocks) != len(wanted):
            raise StoreError(
                "part of the index is missing; rebuild it with 'tagwell check --repair'"
            )
        for terms, row in zip(ranges, places, strict=True):
            parts = [(part, at) for number, at in row if (part := blocks[number].postings(terms))]
            if parts and len(tombstones.slots):
                yield np.concatenate([tombstones.without_dead(unpack([p]), at) for p, at in parts])
            else:
                yield unpack([part for part, _ in parts]) if parts else NO_INTS

    def _visible(self, postings: Ints) -> Ints:
        visible = _plugin_mask(self._state.plugins).take(plugins_of(postings))
        return postings if visible.all() else postings[visible]

    def _get(self, key: Hashable, version: object) -> tuple[Any] | None:
        entry = self.cache.get((self.ns, key))
        return entry[1:] if entry and entry[0] == version else None

    def _put(self, key: Hashable, version: object, value: object, nbytes: int) -> None:
        self.cache.put((self.ns, key), (version, value), nbytes)


def _filled(array: NDArray[Any], postings: Ints) -> NDArray[Any]:
    array[docs_of(postings)] = True if array.dtype == bool else counts_of(postings)
    return array


@lru_cache(maxsize=16)
def _plugin_mask(plugins: tuple[int, ...]) -> Mask:
    return np.isin(np.arange(MAX_PLUGIN + 1), [STORE, *plugins])
