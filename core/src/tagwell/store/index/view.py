"""A reader's picture of one namespace's index, brought up to date inside each snapshot."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from tagwell.contracts.errors import StoreError
from tagwell.store.database import Session
from tagwell.store.index.columns import Columns
from tagwell.store.index.postings import (
    INT,
    STORE,
    Entries,
    Ints,
    Keys,
    Mask,
    docs_of,
    keys_of,
    plugins_of,
    property_term,
)
from tagwell.store.index.segments import Segment, Segments, postings_in
from tagwell.store.index.tail import read_tail, stamps_of
from tagwell.store.index.threads import Threads
from tagwell.store.index.tombstones import Tombstones
from tagwell.store.namespaces import Namespace
from tagwell.store.registry import Registry

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

CACHE_BYTES = 64 << 20
CACHE_ENTRY_COST = 300
TERMS_PER_READ = 256


class IndexView:
    """Not safe to share: the store lends it to one transaction at a time."""

    def __init__(self, plugin_names: Sequence[str], epoch: int) -> None:
        self._plugin_names = plugin_names
        self.epoch = epoch
        self.stamp = -1
        self.columns = Columns()
        self.threads = Threads(self.columns)
        self.plugins: list[int] = []
        """The numbers of the reader's plugins. Other plugins' postings are not seen."""
        self.records = 0
        self.mean_length = 1.0
        self._sees_every_plugin = True
        self._segments: list[Segment] = []
        self._tombstones = Tombstones()
        self._tail = Entries.joined([])
        self._tail_stamps = np.empty(0, INT)
        self._cache: dict[Hashable, tuple[Any, int]] = {}
        self._cached_bytes = 0

    def refresh(self, session: Session, namespace: Namespace) -> None:
        self._blocks = Segments(session, namespace)
        if namespace.stamp == self.stamp:
            return
        registry = Registry(session)
        self.plugins = registry.numbers(self._plugin_names)
        self._sees_every_plugin = len(self.plugins) == len(registry.leads)
        self._segments = self._blocks.all()
        self._tombstones.load(session, namespace.ns, self.stamp)
        self._refresh_tail(session, namespace)
        changed = self.columns.load(session, namespace, self.stamp)
        self.threads.refresh(changed, namespace.last_thread, namespace.records)
        self.records = namespace.records
        self.mean_length = max(1, int(self.columns.length.sum())) / max(1, self.records)
        self._cache.clear()
        self._cached_bytes = 0
        self.stamp = namespace.stamp

    def postings(self, terms: Sequence[str]) -> list[Ints]:
        """Each term's live postings, in no order. A doc has one for each plugin and field."""
        found: list[Ints] = []
        for start in range(0, len(terms), TERMS_PER_READ):
            found += self._read(keys_of(terms[start : start + TERMS_PER_READ]))
        return found

    def having(self, properties: Iterable[str]) -> Mask:
        """The live records that have all of `properties`, whatever their case."""
        terms = sorted(map(property_term, properties))

        def mask() -> Mask:
            allowed = self.columns.length > 0
            for postings in self.postings(terms):
                holders = np.zeros(len(allowed), bool)
                holders[docs_of(postings)] = True
                allowed &= holders
            allowed.flags.writeable = False
            return allowed

        return self.cached(("having", tuple(terms)), mask, lambda allowed: allowed.nbytes)

    def cached(
        self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int]
    ) -> Value:
        """Keep a result until the index changes, or until newer ones need the room."""
        return self.cached_each([key], lambda _: [make()], size)[0]

    def cached_each(
        self,
        keys: Sequence[Key],
        make: Callable[[list[Key]], list[Value]],
        size: Callable[[Value], int],
    ) -> list[Value]:
        """`cached` for distinct keys, making in one call all that are missing."""
        cache = self._cache
        entries = {key: cache[key] for key in keys if key in cache}
        if missing := [key for key in keys if key not in entries]:
            for key, value in zip(missing, make(missing), strict=True):
                entries[key] = value, size(value) + CACHE_ENTRY_COST
        for key, entry in entries.items():
            self._cached_bytes += entry[1] - cache.pop(key, (None, 0))[1]
            cache[key] = entry
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= cache.pop(next(iter(cache)))[1]
        return [entries[key][0] for key in keys]

    def all_entries(self) -> Iterator[Entries]:
        """Every plugin's live postings, a segment at a time."""
        for segment in self._segments:
            entries = self._blocks.read(segment)
            yield entries.where(self._tombstones.spares(entries.postings, segment.stamp))
        yield self._tail

    def _refresh_tail(self, session: Session, namespace: Namespace) -> None:
        first = session.value("SELECT min(stamp) FROM tw_tail WHERE ns = ?", namespace.ns)
        still_there = self._tail_stamps >= (namespace.stamp + 1 if first is None else first)
        writes = read_tail(session, namespace.ns, self.stamp)
        for write in writes:
            self._tombstones.add(write.tombstones, write.stamp)
        tail = Entries.joined([self._tail.where(still_there), *(write.entries for write in writes)])
        stamps = np.concatenate([self._tail_stamps[still_there], stamps_of(writes)])
        alive = self._tombstones.spares(tail.postings, stamps)
        self._tail, self._tail_stamps = tail.where(alive), stamps[alive]

    def _read(self, keys: Keys) -> list[Ints]:
        places = [segment.directory.searchsorted(keys, "right") - 1 for segment in self._segments]
        numbers = [
            np.where(place < 0, -1, place + segment.first_block).tolist()
            for segment, place in zip(self._segments, places, strict=True)
        ]
        wanted = {number for row in numbers for number in row} - {-1}
        blocks = self._blocks.blocks(sorted(wanted)) if wanted else {}
        if len(blocks) != len(wanted):
            raise StoreError(
                "part of the index is missing; rebuild it with 'tagwell check --repair'"
            )
        lists = []
        for index, key in enumerate(keys):
            parts = [self._tail.postings[self._tail.keys == key]]
            for segment, row in zip(self._segments, numbers, strict=True):
                postings = postings_in(blocks[row[index]], key) if row[index] >= 0 else None
                if postings is not None:
                    if self._tombstones:
                        postings = postings[self._tombstones.spares(postings, segment.stamp)]
                    parts.append(postings)
            lists.append(self._seen(np.concatenate(parts)))
        return lists

    def _seen(self, postings: Ints) -> Ints:
        if self._sees_every_plugin:
            return postings
        return postings[np.isin(plugins_of(postings), [STORE, *self.plugins], kind="table")]
