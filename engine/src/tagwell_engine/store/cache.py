"""The store's one cache, shared by every namespace and thread."""

import threading
from collections.abc import Hashable
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

from tagwell_engine.store.databases.pool import after_fork

# Roughly what an entry's key, wrappers and array headers take, besides the size given for it.
ENTRY_OVERHEAD = 700


class Cache:
    """Drops the least recently used entries to stay within `max_bytes`. Values must not change."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(max_bytes, itemgetter(1))
        self._lock = threading.Lock()
        after_fork(self._renew_lock)

    @property
    def nbytes(self) -> int:
        return int(self._entries.currsize)

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        with self._lock:
            return self._entries[key][0] if key in self._entries else None

    def put(self, key: Hashable, value: object, nbytes: int) -> None:
        """A value that is larger than the whole cache is not kept."""
        nbytes += ENTRY_OVERHEAD
        with self._lock:
            if nbytes <= self._entries.maxsize:
                self._entries[key] = value, nbytes
            else:
                self._entries.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def _renew_lock(self) -> None:
        self._lock = threading.Lock()
