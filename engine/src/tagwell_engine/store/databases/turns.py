"""Locks that are granted in the order of asking.

A plain lock goes to whoever asks first once it is free, which is often the one that just had it.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tagwell_engine.store.databases.pool import after_fork


class LockTimeout(Exception):
    """The wait for another writer ran out. The database turns this into a message."""


class Turns:
    """A queue for each key. Writers wait here, so that they hold no connection meanwhile."""

    def __init__(self) -> None:
        self._forget()
        after_fork(self._forget)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._queues: dict[str | None, list[threading.Lock]] = {}

    @contextmanager
    def take(self, key: str | None, deadline: float) -> Iterator[None]:
        gate = threading.Lock()
        try:
            with self._lock:
                queue = self._queues.setdefault(key, [])
                if queue:
                    gate.acquire()
                queue.append(gate)
            if not gate.acquire(timeout=max(0, deadline - time.monotonic())):
                raise LockTimeout
            yield
        finally:
            with self._lock:
                self._leave(key, gate)

    def _leave(self, key: str | None, gate: threading.Lock) -> None:
        queue = self._queues.get(key, [])
        if gate in queue:
            was_first = queue[0] is gate
            queue.remove(gate)
            if not queue:
                del self._queues[key]
            elif was_first:
                queue[0].release()
