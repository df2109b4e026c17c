"""Which call to the store runs next, so that no namespace's calls hold up the others'.

A call queues twice: for one of its namespace's slots, and then for one of the process's. So a
busy namespace has only a few calls in the shared queue, however many it has sent. Slots are
leases: a call that is slow, or has hung, gives its slot up after a while and runs on beside the
others.
"""

import asyncio
import contextvars
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from enum import Enum, auto
from typing import NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

import tagwell
from tagwell_server.http.errors import Refusal

Result = TypeVar("Result")

# Threads share one interpreter, so more of them only help while some wait for the database.
SQLITE_SLOTS = 2
POSTGRES_SLOTS = 6
SLOT_SECONDS = 0.1
NAMESPACE_SLOTS = 4
NAMESPACE_SLOT_SECONDS = 5
BULK_SLOTS = 2
BULK_SLOT_SECONDS = 60
# A thread cannot be stopped, so these bound how many hung calls can pile up.
THREADS = 256
NAMESPACE_THREADS = 16
LONGEST_QUEUEING_SECONDS = 60
HUNG_SECONDS = 30


class Lane(Enum):
    """A namespace has slots in each lane, so that its writes never keep its reads waiting."""

    READ = auto()
    WRITE = auto()
    BULK = auto()
    """Imports, exports, erasure and large writes."""


class _Slots:
    """A first-come-first-served semaphore whose holders lose their slot after `seconds`."""

    def __init__(self, count: int, seconds: float) -> None:
        self._free = asyncio.Semaphore(count)
        self._seconds = seconds

    @asynccontextmanager
    async def lease(self) -> AsyncIterator[None]:
        await self._free.acquire()
        # An ExitStack runs its callbacks once, whichever closes it first.
        with ExitStack() as slot:
            slot.callback(self._free.release)
            slot.callback(asyncio.get_running_loop().call_later(self._seconds, slot.close).cancel)
            yield


class _Queue(NamedTuple):
    namespace: str | None
    lane: Lane


class Scheduler:
    """Use it from the event loop only. A namespace of None is for calls about the whole store."""

    def __init__(self, slots: int) -> None:
        self._threads = ThreadPoolExecutor(THREADS, "tagwell-call")
        self._shared = _Slots(slots, SLOT_SECONDS)
        self._shared_bulk = _Slots(BULK_SLOTS, BULK_SLOT_SECONDS)
        self._own: WeakValueDictionary[_Queue, _Slots] = WeakValueDictionary()
        self._running: Counter[_Queue] = Counter()
        self._writes_started: list[float] = []
        self._last_write_ended = 0.0

    @classmethod
    def for_store(cls, store: tagwell.Store) -> Self:
        return cls(SQLITE_SLOTS if os.path.isfile(store.label) else POSTGRES_SLOTS)  # noqa: PTH113

    async def run(self, namespace: str | None, lane: Lane, call: Callable[[], Result]) -> Result:
        """Wait for a turn, then run `call` on a thread."""
        async with self.turn(namespace, lane):
            in_context = contextvars.copy_context().run
            return await asyncio.wrap_future(self._threads.submit(in_context, call))

    @asynccontextmanager
    async def turn(self, namespace: str | None, lane: Lane) -> AsyncIterator[None]:
        queue, is_bulk = _Queue(namespace, lane), lane is Lane.BULK
        own = self._own.get(queue)
        if own is None:
            own = self._own[queue] = (
                _Slots(1, BULK_SLOT_SECONDS)
                if is_bulk
                else _Slots(NAMESPACE_SLOTS, NAMESPACE_SLOT_SECONDS)
            )
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(None if is_bulk else LONGEST_QUEUEING_SECONDS):
                    await held.enter_async_context(own.lease())
                    shared = self._shared_bulk if is_bulk else self._shared
                    await held.enter_async_context(shared.lease())
            except TimeoutError:
                raise _busy(
                    f"the request waited {LONGEST_QUEUEING_SECONDS} s for its turn"
                ) from None
            if self._running[queue] >= NAMESPACE_THREADS or self._running.total() >= THREADS:
                raise _busy("too many earlier calls have not ended")
            held.callback(self._note_end, queue, self._note_start(queue))
            yield

    def writes_have_hung(self) -> bool:
        """Whether several writes have run for a long time, and none has ended in that time."""
        long_ago = time.monotonic() - HUNG_SECONDS
        hung = sum(start < long_ago for start in self._writes_started)
        return hung >= NAMESPACE_SLOTS and self._last_write_ended < long_ago

    def close(self) -> None:
        """Waits for no call, since one may have hung."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _note_start(self, queue: _Queue) -> float:
        start = time.monotonic()
        self._running[queue] += 1
        if queue.lane is Lane.WRITE:
            self._writes_started.append(start)
        return start

    def _note_end(self, queue: _Queue, start: float) -> None:
        self._running -= Counter([queue])
        if queue.lane is Lane.WRITE:
            self._writes_started.remove(start)
            self._last_write_ended = time.monotonic()


def _busy(cause: str) -> Refusal:
    return Refusal(503, f"{cause}; nothing was done", headers={"Retry-After": "5"})
