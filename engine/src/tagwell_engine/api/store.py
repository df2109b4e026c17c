"""`Store`, and `Memory`, which is one of its namespaces and has its methods in `operations/`."""

import os
import weakref
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Self

from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import checked_count
from tagwell.contracts.reports import Compacted
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import from_micros
from tagwell.pipeline.profile import ProfileSource, load_profile
from tagwell_engine.api.copies import remove_orphans
from tagwell_engine.api.operations.contexts import ContextOperations
from tagwell_engine.api.operations.files import FileOperations
from tagwell_engine.api.operations.listing import ListingOperations
from tagwell_engine.api.operations.records import RecordOperations
from tagwell_engine.api.operations.transfer import TransferOperations
from tagwell_engine.api.operations.upkeep import UpkeepOperations
from tagwell_engine.api.runtime import Runtime
from tagwell_engine.graph.operators import Graph
from tagwell_engine.pipeline.cues import cue_naming
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.remembered import recall_pipeline, remember
from tagwell_engine.store.erasure import Erasures, fence
from tagwell_engine.store.meta import read_meta
from tagwell_engine.store.namespaces import all_namespaces
from tagwell_engine.store.state import State
from tagwell_engine.store.storage import Storage
from tagwell_engine.upkeep import adoption
from tagwell_engine.writing.arguments import checked_flag

DEFAULT_NAMESPACE = "default"
CACHE_BYTES = 256 << 20


class Store:
    """An open store, shared by any number of namespaces and threads.

    Args:
        store: A SQLite file or a `postgresql://` URL; by default, a file in your data folder.
        profile: A shipped name, a YAML file or a mapping. The store adopts it, and uses it from
            then on when none is given, unless that would drop a plugin: see `Memory.retag`.
        create: Create the store if there is none.
        read_only: Refuse writes, and never migrate or re-tag.
        adopt: If false, the store's own profile and plugin versions stay as they are.
        background: Derive stale and deferred tags in the background: for all namespaces, for
            none, or for a list of them.
        cache_bytes: The most memory that cached indexes may take, over all namespaces.
        lock_timeout: How many seconds a write waits for another writer; by default, 600 on
            SQLite and 30 on PostgreSQL.
        progress: Called with the records done and their total while an older store is migrated.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        profile: ProfileSource | None = None,
        create: bool = True,
        read_only: bool = False,
        adopt: bool = True,
        background: bool | Collection[str] = True,
        cache_bytes: int = CACHE_BYTES,
        lock_timeout: float | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        flags = {"create": create, "read_only": read_only, "adopt": adopt}
        for name, flag in flags.items():
            checked_flag(flag, name)
        # Loaded first, so that a bad profile creates no store.
        chosen = None if profile is None else Pipeline(load_profile(profile))
        self._storage = storage = Storage(
            default_store() if store is None else store,
            read_only=read_only,
            create=create,
            cache_bytes=checked_count(cache_bytes, "cache_bytes", 0),
            lock_timeout=lock_timeout,
            progress=progress,
        )
        try:
            pipeline = chosen or recall_pipeline(storage.profile)
            storage.cues = cue_naming(pipeline.parser)
            if adopt and not read_only:
                adoption.adopt(storage, pipeline, chosen=chosen is not None)
            elif not read_only:
                adoption.fill_graph(storage)
            self._runtime = Runtime(storage, pipeline, chose_profile=chosen is not None)
        except BaseException:
            storage.close()
            raise
        self.label = storage.label
        """The path or URL, without any password."""
        self.read_only = read_only
        self.migrated = storage.migrated
        """What opening did to a store of an older format, if it was one."""
        # Also runs when a store that nobody closed is collected, or at exit.
        self._close = weakref.finalize(self, self._runtime.close)
        if background and not read_only:
            names = [background] if isinstance(background, str) else background
            self._runtime.worker.start(set(names) if isinstance(names, Collection) else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {self.label}>"

    def close(self) -> None:
        """Stop background work and close the connections. Unfinished tags are made next time."""
        self._close()

    def namespace(self, name: str = DEFAULT_NAMESPACE) -> "Memory":
        """An isolated set of records. This does no I/O: the first write creates the namespace.

        Args:
            name: Any text of up to 512 characters, such as a user's id.
        """
        return Memory(self, checked_name(name, "namespace"))

    def namespaces(self, prefix: str = "") -> dict[str, int]:
        """Each namespace, with its number of records.

        Args:
            prefix: Only those whose names start so.
        """
        with self._storage.reading_store() as session:
            found = all_namespaces(session, _checked_prefix(prefix))
        return {namespace.name: namespace.records for namespace in found}

    def state(self, scope: str) -> State:
        """Your own bookkeeping for the whole store.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return State(self._storage, None, scope, owner=self)

    def erase(self, namespace: str | None = None, *, prefix: str | None = None) -> int:
        """Remove a namespace for good, with its history, state and access tokens.

        Returns how many records it had.

        Args:
            namespace: Its name. Erasing one that does not exist is no error.
            prefix: In place of a name: every namespace whose name starts so. End it with your
                separator, or `user-4` takes `user-42` too.
        """
        if namespace is not None and prefix is None:
            records = self._storage.erase(checked_name(namespace, "namespace"), as_prefix=False)
        elif prefix is not None and namespace is None:
            records = self._storage.erase(checked_name(prefix, "prefix"), as_prefix=True)
        else:
            raise InputError("give either a namespace or a prefix to erase")
        remove_orphans(
            self._runtime, lambda name: name.startswith(prefix) if prefix else name == namespace
        )
        return records

    def erased_at(self, namespace: str) -> datetime | None:
        """When a namespace was last erased, if it ever was.

        Args:
            namespace: Its name.
        """
        with self._storage.reading_store() as session:
            micros = Erasures(session).time_of(checked_name(namespace, "namespace"))
        return None if micros is None else from_micros(micros)

    def fence(self) -> AbstractContextManager[None]:
        """A block whose writes raise `ConflictError` in a namespace that is erased meanwhile.

        Put a request in one, and it cannot bring back a user whom another process has erased.
        """
        return fence()

    def compact(self) -> Compacted:
        """Give the space of deleted data back to the disk. Writers wait meanwhile."""
        return self._storage.compact()

    def backup(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Copy the whole store, from one snapshot, to a SQLite file, and return that file's path.

        Args:
            path: The file. An earlier backup of this store is replaced once the copy is whole.
            overwrite: Replace any other file too.
        """
        from tagwell_engine.archive.backup import back_up

        return back_up(self._storage, path, overwrite=checked_flag(overwrite, "overwrite"))

    def poll(self) -> None:
        """Have the background worker look for tags that other processes have left stale."""
        self._runtime.worker.survey()

    def health(self, *, stuck_calls: bool = True) -> list[str]:
        """What is wrong with this process, such as outdated plugins. It does no I/O.

        Args:
            stuck_calls: Also report calls that have waited long for a plugin or a lock.
        """
        return self._runtime.problems(stuck_calls=stuck_calls)

    def profile_changed(self) -> bool:
        """Whether the store has adopted another profile than the one that this process runs."""
        recalled = not self._runtime.chose_profile and self._storage.profile
        own = recalled or remember(self._runtime.pipeline)
        with self._storage.reading_store() as session:
            return read_meta(session).get("profile") != own


class Memory(
    RecordOperations,
    ContextOperations,
    ListingOperations,
    UpkeepOperations,
    TransferOperations,
    FileOperations,
):
    """One namespace of a store, from `Store.namespace` or `tagwell.open`. Threads may share it."""

    def __init__(self, store: Store, namespace: str, *, owns_store: bool = False) -> None:
        super().__init__(store._runtime, namespace)
        self.store = store
        self._owns_store = owns_store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.namespace!r} in {self.store.label}>"

    def close(self) -> None:
        """Close the store if it came from `tagwell.open`. A shared `Store` stays open."""
        if self._owns_store:
            self.store.close()

    @property
    def graph(self) -> Graph:
        """The cue-tag-content graph of this namespace."""
        return Graph(self._storage, self.namespace, self._pipeline, self.search)


def open(  # noqa: A001
    store: str | os.PathLike[str] | None = None,
    *,
    profile: ProfileSource | None = None,
    namespace: str = DEFAULT_NAMESPACE,
    create: bool = True,
    read_only: bool = False,
    adopt: bool = True,
    background: bool | Collection[str] = True,
    cache_bytes: int = CACHE_BYTES,
    lock_timeout: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Memory:
    """One namespace, in a `Store` of its own that closes with it.

    Args:
        store: A SQLite file or a `postgresql://` URL; by default, a file in your data folder.
        profile: A shipped name, a YAML file or a mapping; by default, the store's own.
        namespace: The set of records to read and write.
        create: Create the store if there is none.
        read_only: Refuse writes, and never migrate or re-tag.
        adopt: If false, the store's own profile and plugin versions stay as they are.
        background: Derive stale and deferred tags in the background.
        cache_bytes: The most memory that cached indexes may take.
        lock_timeout: How many seconds a write waits for another writer; by default, 600 on
            SQLite and 30 on PostgreSQL.
        progress: Called with the records done and their total while an older store is migrated.
    """
    checked_name(namespace, "namespace")
    opened = Store(
        store,
        profile=profile,
        create=create,
        read_only=read_only,
        adopt=adopt,
        background=background,
        cache_bytes=cache_bytes,
        lock_timeout=lock_timeout,
        progress=progress,
    )
    return Memory(opened, namespace, owns_store=True)


def default_store() -> Path:
    """The file that is used when no store is named."""
    import platformdirs

    return platformdirs.user_data_path("tagwell", appauthor=False) / "memory.db"


def _checked_prefix(prefix: str) -> str:
    return prefix if prefix == "" else checked_name(prefix, "prefix")
