"""`AsyncStore` and its parts: each method runs its synchronous twin on a thread."""

import asyncio
import threading
import weakref
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from tagwell.contracts.errors import StoreError
from tagwell.contracts.text import checked_name
from tagwell_engine.api.store import DEFAULT_NAMESPACE, Memory, Store
from tagwell_engine.api.threads import Threads
from tagwell_engine.graph.operators import Graph
from tagwell_engine.store.databases.pool import after_fork
from tagwell_engine.store.erasure import fence
from tagwell_engine.store.state import State

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Twin = TypeVar("Twin")
Twin_co = TypeVar("Twin_co", covariant=True)


class _Threads:
    """Reads and writes have a pool each, so that writes that wait for a lock delay no read."""

    def __init__(self) -> None:
        self._closed = False
        self._make_pools()
        after_fork(self._make_pools)

    def _make_pools(self) -> None:
        self._reads, self._writes = Threads("tagwell-read"), Threads("tagwell-write")
        for pool in self._reads, self._writes:
            weakref.finalize(self, pool.end).atexit = False

    async def run(
        self, call: Callable[[], Result], namespace: str | None, *, writes: bool
    ) -> Result:
        if self._closed:
            raise StoreError("the store is closed")
        return await (self._writes if writes else self._reads).run(call, namespace)

    async def close(self, then: Callable[[], None]) -> None:
        def finish() -> None:
            self._writes.close()
            self._reads.close()
            then()

        self._closed = True
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, finish))


class _Async(Generic[Twin_co]):
    def __init__(
        self, threads: _Threads, twin: Callable[[], Twin_co], namespace: str | None = None
    ) -> None:
        self._threads = threads
        self._twin = twin
        self._namespace = namespace

    async def _run(self, call: Callable[[], Result], *, writes: bool = False) -> Result:
        return await self._threads.run(call, self._namespace, writes=writes)


def _awaited(
    method: Callable[Concatenate[Twin, Arguments], Result], *, writes: bool = False
) -> Callable[Concatenate[_Async[Twin], Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(
        self: _Async[Twin], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self._run(lambda: method(self._twin(), *args, **kwargs), writes=writes)

    return call


class AsyncState(_Async[State]):
    """A `State` whose methods are awaited."""

    items = _awaited(State.items)
    update = _awaited(State.update, writes=True)
    discard = _awaited(State.discard, writes=True)
    pop = _awaited(State.pop, writes=True)

    async def get(self, key: str, default: Any = None) -> Any:
        """An entry's value.

        Args:
            key: The entry's key.
            default: What to return if it is not there.
        """
        return await self._run(lambda: self._twin().get(key, default))


class AsyncGraph(_Async[Graph]):
    """A `Graph` whose methods are awaited."""

    tags = _awaited(Graph.tags)
    contents = _awaited(Graph.contents)
    links = _awaited(Graph.links)
    tag = _awaited(Graph.tag)
    is_empty = _awaited(Graph.is_empty)
    walk = _awaited(Graph.walk)


class AsyncMemory(_Async[Memory]):
    """A `Memory` whose methods are awaited. Get one from `AsyncStore.namespace`."""

    def __init__(self, store: "AsyncStore", namespace: str) -> None:
        super().__init__(store._threads, lambda: store.sync_store.namespace(namespace), namespace)
        self.store = store
        self.namespace = namespace
        self.graph = AsyncGraph(store._threads, lambda: self._twin().graph, namespace)

    add = _awaited(Memory.add, writes=True)
    add_many = _awaited(Memory.add_many, writes=True)
    add_messages = _awaited(Memory.add_messages, writes=True)
    rename = _awaited(Memory.rename, writes=True)
    ingest = _awaited(Memory.ingest, writes=True)
    update = _awaited(Memory.update, writes=True)
    delete = _awaited(Memory.delete, writes=True)
    import_files = _awaited(Memory.import_files, writes=True)
    sync = _awaited(Memory.sync, writes=True)
    restore = _awaited(Memory.restore, writes=True)
    retag = _awaited(Memory.retag, writes=True)
    catch_up = _awaited(Memory.catch_up, writes=True)
    check = _awaited(Memory.check, writes=True)

    get = _awaited(Memory.get)
    get_many = _awaited(Memory.get_many)
    purged = _awaited(Memory.purged)
    deleted = _awaited(Memory.deleted)
    existing = _awaited(Memory.existing)
    history = _awaited(Memory.history)
    around = _awaited(Memory.around)
    tags = _awaited(Memory.tags)
    search = _awaited(Memory.search)
    context = _awaited(Memory.context)
    brief = _awaited(Memory.brief)
    file_of = _awaited(Memory.file_of)
    similar = _awaited(Memory.similar)
    timeline = _awaited(Memory.timeline)
    histogram = _awaited(Memory.histogram)
    fields = _awaited(Memory.fields)
    counts = _awaited(Memory.counts)
    snippet = _awaited(Memory.snippet)
    when = _awaited(Memory.when)
    moment = _awaited(Memory.moment)
    status = _awaited(Memory.status)
    export = _awaited(Memory.export)
    close = _awaited(Memory.close)

    def state(self, scope: str) -> AsyncState:
        """Your own bookkeeping for this namespace.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return AsyncState(self._threads, lambda: self._twin().state(scope), self.namespace)


class AsyncStore(_Async[Store]):
    """A `Store` whose methods are awaited. It opens in `async with`, or else at its first call.

    A call that is cancelled once it has started still runs to its end, so a write is then stored
    whole although nobody hears of it.

    Args:
        args: The store's path or URL, as for `Store`.
        options: `Store`'s keyword arguments.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        opener = self._opener = _Opener(partial(Store, *args, **options))
        super().__init__(_Threads(), opener)

    async def __aenter__(self) -> Self:
        try:
            await self._run(self._opener, writes=True)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def sync_store(self) -> Store:
        """The `Store` beneath. Reading this opens it, and so blocks, if it is not yet open."""
        return self._opener()

    async def close(self) -> None:
        """Wait for the calls under way, then close the store."""
        await self._threads.close(self._opener.close)

    def namespace(self, name: str = DEFAULT_NAMESPACE) -> AsyncMemory:
        """An isolated set of records. This does no I/O, so it is not awaited.

        Args:
            name: Any text of up to 512 characters, such as a user's id.
        """
        return AsyncMemory(self, checked_name(name, "namespace"))

    def state(self, scope: str) -> AsyncState:
        """Your own bookkeeping for the whole store.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return AsyncState(self._threads, lambda: self.sync_store.state(scope))

    def health(self, *, stuck_calls: bool = True) -> list[str]:
        """As `Store.health`. It is not awaited, so that it answers while every thread is busy.

        Args:
            stuck_calls: Also report calls that have waited long for a plugin or a lock.
        """
        store = self._opener.store
        return store.health(stuck_calls=stuck_calls) if store else []

    def fence(self) -> AbstractContextManager[None]:
        """As `Store.fence`, for a plain `with`."""
        return fence()

    namespaces = _awaited(Store.namespaces)
    erase = _awaited(Store.erase, writes=True)
    erased_at = _awaited(Store.erased_at)
    compact = _awaited(Store.compact, writes=True)
    backup = _awaited(Store.backup, writes=True)
    poll = _awaited(Store.poll)
    profile_changed = _awaited(Store.profile_changed)


class _Opener:
    """Opens a store once, on whichever thread first needs it."""

    def __init__(self, open_store: Callable[[], Store]) -> None:
        self._open_store = open_store
        self.store: Store | None = None
        self._lock = threading.Lock()

    def __call__(self) -> Store:
        with self._lock:
            if self.store is None:
                self.store = self._open_store()
            return self.store

    def close(self) -> None:
        if self.store is not None:
            self.store.close()
