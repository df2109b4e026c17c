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
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from enum import Enum, auto
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

import tagwell
from tagwell_server.http.errors import Refusal

Result = TypeVar("Result")

# Threads share one interpreter, so more of them only help while some wait for the database.
SQLITE_SLOTS = 2
POSTGRES_SLOTS = 6
SLOT_SECONDS = 0.1
# On an overloaded machine every call is slow, and letting them all run on would slow it further.
OVERDUE_SLOTS = 4
OVERDUE_SECONDS = 2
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
    """Imports, exports and large writes."""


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


class _Call(NamedTuple):
    namespace: str | None
    lane: Lane
    started: float


class Scheduler:
    """Use it from the event loop only. A namespace of None is for calls about the whole store."""

    def __init__(self, store: tagwell.Store) -> None:
        is_sqlite = os.path.isfile(store.label)  # noqa: PTH113 (a URL may be too long for a Path)
        self._threads = ThreadPoolExecutor(THREADS, "tagwell-call")
        slots = SQLITE_SLOTS if is_sqlite else POSTGRES_SLOTS
        self._shared = [_Slots(slots + OVERDUE_SLOTS, OVERDUE_SECONDS), _Slots(slots, SLOT_SECONDS)]
        self._shared_bulk = [_Slots(BULK_SLOTS, BULK_SLOT_SECONDS)]
        self._own: WeakValueDictionary[tuple[str | None, Lane], _Slots] = WeakValueDictionary()
        self._running: list[_Call] = []
        self._last_write_ended = 0.0

    async def run(self, namespace: str | None, lane: Lane, call: Callable[[], Result]) -> Result:
        """Wait for a turn, then run `call` on a thread."""
        async with self.turn(namespace, lane):
            in_context = contextvars.copy_context().run
            return await asyncio.wrap_future(self._threads.submit(in_context, call))

    @asynccontextmanager
    async def turn(self, namespace: str | None, lane: Lane) -> AsyncIterator[None]:
        if lane is Lane.BULK:
            own, shared, patience = _Slots(1, BULK_SLOT_SECONDS), self._shared_bulk, None
        else:
            own = _Slots(NAMESPACE_SLOTS, NAMESPACE_SLOT_SECONDS)
            shared, patience = self._shared, LONGEST_QUEUEING_SECONDS
        own = self._own.setdefault((namespace, lane), own)
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(patience):
                    for slots in own, *shared:
                        await held.enter_async_context(slots.lease())
            except TimeoutError:
                raise _busy(f"the request waited {patience} s for its turn") from None
            with self._counted_as_running(namespace, lane):
                yield

    def writes_have_hung(self) -> bool:
        """Whether several writes have run for a long time, and none has ended in that time."""
        long_ago = time.monotonic() - HUNG_SECONDS
        hung = sum(call.lane is Lane.WRITE and call.started < long_ago for call in self._running)
        return hung >= NAMESPACE_SLOTS and self._last_write_ended < long_ago

    def close(self) -> None:
        """Waits for no call, since one may have hung."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _counted_as_running(self, namespace: str | None, lane: Lane) -> Iterator[None]:
        alike = sum(call.namespace == namespace and call.lane is lane for call in self._running)
        if alike >= NAMESPACE_THREADS or len(self._running) >= THREADS:
            raise _busy("too many earlier calls have not ended")
        call = _Call(namespace, lane, time.monotonic())
        self._running.append(call)
        try:
            yield
        finally:
            self._running.remove(call)
            if lane is Lane.WRITE:
                self._last_write_ended = time.monotonic()


def _busy(cause: str) -> Refusal:
    return Refusal(503, f"{cause}; nothing was done", headers={"Retry-After": "5"})
