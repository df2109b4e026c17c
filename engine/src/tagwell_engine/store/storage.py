"""An open database, which lends out its tables one transaction at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tagwell.contracts.errors import NoStoreError, StoreError
from tagwell.contracts.graph import CueNaming, node_number
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.reports import Compacted, Migrated
from tagwell_engine.store.cache import Cache
from tagwell_engine.store.databases.connecting import Location, connect
from tagwell_engine.store.databases.database import SCRUB_DUE, Database, Session
from tagwell_engine.store.erasure import Erasures, check_fence, erase_namespace, revoke_tokens
from tagwell_engine.store.formats import FORMAT, create_store, identify, is_current
from tagwell_engine.store.indexes.registry import Registry, Tagger, ask_leads
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.meta import ask_meta
from tagwell_engine.store.namespaces import (
    all_namespaces,
    ensure_namespace,
    find_namespace,
    save_namespace,
)
from tagwell_engine.store.records.origins import renew_origin
from tagwell_engine.store.tables import Tables

# No namespace has the empty name, so this lock waits for no namespace's writer.
STORE_STATE_LOCK = ""


class Storage:
    def __init__(
        self,
        location: Location | Database,
        *,
        read_only: bool,
        create: bool,
        cache_bytes: int = 0,
        lock_timeout: float | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        create = create and not read_only
        self.read_only = read_only
        self.cache = Cache(cache_bytes)
        self._database = (
            location
            if isinstance(location, Database)
            else connect(location, read_only=read_only, create=create, lock_timeout=lock_timeout)
        )
        self.label = self._database.label
        self.cues = CueNaming("none yet", node_number)
        """The `Store` sets this, once the profile's plugins are loaded."""
        self.migrated: Migrated | None = None
        self.leads: set[tuple[int]] = set()
        """The taggers that the store wanted its tags from, as of the last search."""
        self._taggers: dict[PluginVersion, Tagger] = {}
        try:
            with self._database.reading() as session:
                meta = identify(session, self.label)
            if meta is None and not create:
                raise NoStoreError(self.label)
            meta = meta or create_store(self._database)
            if not read_only:
                self._database.claim()
            if not is_current(meta):
                self._upgrade(meta, progress)
            elif SCRUB_DUE in meta and not read_only:
                self.scrub()
            self._unconfirmed_identity = None if read_only else self._database.identity()
        except BaseException:
            self.close()
            raise
        self.origin = meta["origin"]
        self.profile = meta.get("profile")
        """The remembered profile, as it was on opening."""

    def close(self) -> None:
        self._database.close()
        self.cache.clear()

    def scrub(self) -> None:
        self._database.scrub()

    def compact(self) -> Compacted:
        self.require_writable()
        before = self._database.size()
        self._database.compact()
        return Compacted(before, self._database.size())

    def erase(self, name: str, *, as_prefix: bool) -> int:
        """Tokens go first, so that none of them writes to a namespace that has just been erased."""

        def is_erased(each: str) -> bool:
            return each.startswith(name) if as_prefix else each == name

        with self.administering(STORE_STATE_LOCK) as session:
            stored = (each.name for each in all_namespaces(session, name))
            # A namespace that has only a token may have its first write under way.
            names = sorted(revoke_tokens(session, is_erased).union(filter(is_erased, stored)))
            Erasures(session).add(names)
        records = 0
        for each in names:
            with self.administering(each) as session:
                records += erase_namespace(session, each)
        self.scrub()
        return records

    @contextmanager
    def reading_store(self) -> Iterator[Session]:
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
    def searching(
        self, name: str, plugin_names: Sequence[str]
    ) -> Iterator[tuple[Tables, IndexView]]:
        """A read, with a view of the namespace's index that matches its snapshot."""
        with self._database.reading() as session:
            view = IndexView.open(session, name, plugin_names, self.cache)
            asked = ask_leads(session)
            yield Tables(session, view.namespace, self.cues), view
            session.end_with_next_read()
            self.leads = set(asked)

    @contextmanager
    def writing(self, name: str, *, create: bool = True) -> Iterator[Tables]:
        """A write, as the namespace's only writer. Without `create`, an erased one stays gone."""
        self.require_writable()
        with self._database.writing(name) as session:
            check_fence(session, name)
            asked = ask_meta(session)
            namespace = (ensure_namespace if create else find_namespace)(session, name)
            self._require_current(meta := dict(asked))
            origin, identity = meta["origin"], self._unconfirmed_identity
            if identity and identity != meta.get("identity"):
                origin = renew_origin(session, origin, identity)
            self.origin = origin
            yield Tables(session, namespace, self.cues)
            save_namespace(session, namespace)
        self._unconfirmed_identity = None

    @contextmanager
    def administering(self, lock: str | None = None) -> Iterator[Session]:
        """A write, as the only writer of the whole store, or of the namespace named by `lock`."""
        self.require_writable()
        with self._database.writing(lock) as session:
            self._require_current(dict(ask_meta(session)))
            yield session

    def taggers(self, versions: Sequence[PluginVersion]) -> list[Tagger]:
        """Their numbers, which never change. Any that is new is registered."""
        if not self._taggers.keys() >= set(versions):
            with self.reading_store() as session:
                registry = Registry(session)
            if not all(map(registry.find, versions)):
                with self.administering() as session:
                    registry = Registry(session)
                    for version in versions:
                        registry.register(version)
            self._taggers = {tagger.version: tagger for tagger in registry.taggers.values()}
        return [self._taggers[version] for version in versions]

    def file_state(self) -> object:
        """A value that changes when anybody writes to a SQLite store. It takes no query."""
        with suppress(OSError):
            log = Path(f"{Path(self.label).resolve()}-wal").stat()
            return log.st_mtime_ns, log.st_size
        return None

    def require_writable(self) -> None:
        if self.read_only:
            raise StoreError(f"the store at {self.label} is open read-only")

    def _require_current(self, meta: dict[str, str]) -> None:
        if not is_current(meta):
            raise StoreError(f"a newer Tagwell has upgraded {self.label}; upgrade this one too")

    def _upgrade(self, meta: dict[str, str], progress: Callable[[int, int], None] | None) -> None:
        from tagwell_engine.store.upgrade import upgrade

        if self.read_only:
            old = f"format {meta['format']}" if int(meta["format"]) < FORMAT else "an older index"
            raise StoreError(
                f"{self.label} has {old} and is open read-only; run 'tagwell migrate' first"
            )
        self.migrated = upgrade(self._database, self.cues, progress)
        if self.migrated:
            # The old tables' space is given back if the disk has room for that.
            with suppress(StoreError):
                self._database.compact()
