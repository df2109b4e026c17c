"""An open store, which lends out its tables one transaction at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tagwell.contracts.errors import NoStoreError, StoreError
from tagwell.contracts.graph import CueNaming, node_number
from tagwell.contracts.reports import Migrated
from tagwell.store import index
from tagwell.store.database import Location, Session, connect
from tagwell.store.formats import FORMAT, create_store, identify
from tagwell.store.index.view import IndexView
from tagwell.store.meta import drop_meta, read_meta, write_meta
from tagwell.store.migration import migrate
from tagwell.store.namespaces import (
    all_namespaces,
    ensure_namespace,
    find_namespace,
    save_namespace,
)
from tagwell.store.tables import Tables
from tagwell.store.verify import rebuild


class Storage:
    def __init__(self, location: Location, *, read_only: bool, create: bool) -> None:
        create = create and not read_only
        self.read_only = read_only
        self._database = connect(location, read_only=read_only, create=create)
        self.label = self._database.label
        self.cues = CueNaming("none yet", node_number)
        """Whoever opened the store sets this, once the profile's plugins are loaded."""
        self.migrated: Migrated | None = None
        try:
            with self._database.reading() as session:
                meta = identify(session, self.label)
            if meta is None and not create:
                raise NoStoreError(self.label)
            meta = meta or create_store(self._database)
            if not read_only:
                self._database.claim()
            if int(meta["format"]) != FORMAT:
                self._refuse_if_read_only(f"format {meta['format']}")
                self.migrated = migrate(self._database)
            if int(meta["index"]) != index.VERSION:
                self._rebuild_every_index()
        except BaseException:
            self.close()
            raise
        self.origin = meta["origin"]
        self.profile = meta.get("profile")
        """The remembered profile, as it was on opening."""

    def close(self) -> None:
        self._database.close()

    def scrub(self) -> None:
        self._database.scrub()

    @contextmanager
    def surveying(self) -> Iterator[Session]:
        """A read that belongs to no namespace."""
        with self._database.reading() as session:
            yield session

    @contextmanager
    def reading(self, name: str) -> Iterator[Tables]:
        with self._database.reading() as session:
            yield Tables(session, find_namespace(session, name), self.cues)

    @contextmanager
    def reading_all(self) -> Iterator[list[Tables]]:
        with self._database.reading() as session:
            yield [Tables(session, namespace, self.cues) for namespace in all_namespaces(session)]

    @contextmanager
    def writing(self, name: str) -> Iterator[Tables]:
        with self.administering() as session:
            namespace = ensure_namespace(session, name)
            yield Tables(session, namespace, self.cues)
            save_namespace(session, namespace)

    @contextmanager
    def administering(self) -> Iterator[Session]:
        """A write that belongs to no namespace."""
        self.require_writable()
        with self._database.writing() as session:
            meta = read_meta(session)
            if (meta["format"], meta["index"]) != (str(FORMAT), str(index.VERSION)):
                raise StoreError(f"a newer Tagwell has upgraded {self.label}; upgrade this one too")
            yield session

    def require_writable(self) -> None:
        if self.read_only:
            raise StoreError(f"the store at {self.label} is open read-only")

    def _refuse_if_read_only(self, outdated: str) -> None:
        if self.read_only:
            raise StoreError(
                f"{self.label} has {outdated} and is open read-only; run 'tagwell migrate' first"
            )

    def _rebuild_every_index(self) -> None:
        self._refuse_if_read_only("an older index")
        with self._database.writing() as session:
            if int(read_meta(session)["index"]) < index.VERSION:
                for namespace in all_namespaces(session):
                    rebuild(Tables(session, namespace, self.cues))
                    save_namespace(session, namespace)
                write_meta(session, index=index.VERSION)
                # No plugin is loaded yet, so the cues are left for whoever loads them to number.
                drop_meta(session, "cue_naming")


class IndexReader:
    """Lends a namespace's tables with a view of its index that matches their snapshot."""

    def __init__(self, store: Storage, name: str, plugin_names: Sequence[str]) -> None:
        self._store = store
        self._name = name
        self._plugin_names = plugin_names
        self._view: IndexView | None = None
        self._lock = threading.Lock()

    @contextmanager
    def __call__(self) -> Iterator[tuple[Tables, IndexView]]:
        # The snapshot starts under the lock, so the view never has to go back in time.
        with self._lock, self._store.reading(self._name) as tables:
            namespace = tables.namespace
            # A view that is interrupted halfway through a refresh is not used again.
            view, self._view = self._view, None
            if view is None or view.epoch != namespace.epoch or view.stamp > namespace.stamp:
                view = IndexView(self._plugin_names, namespace.epoch)
            view.refresh(tables.session, namespace)
            self._view = view
            yield tables, view
