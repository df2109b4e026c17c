"""Applications' own bookkeeping, kept beside the records."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from tagwell.contracts.drafts import packed_json
from tagwell.contracts.text import checked_name, checked_texts
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records.checksums import with_checksum
from tagwell_engine.store.storage import Storage

# The `ns` of state that belongs to no namespace.
WHOLE_STORE = 0
_IN_SCOPE = "FROM tw_state WHERE ns = ? AND scope = ?"
_MISSING: Any = object()


class State(MutableMapping[str, Any]):
    """A mapping of text to JSON values that is never tagged, searched or exported.

    Get one from `Store.state` or `Memory.state`. Each call is one transaction. An entry whose key
    is a record's id is removed when that record is purged.
    """

    def __init__(self, storage: Storage, namespace: str | None, scope: str, owner: object) -> None:
        self._owner = owner  # A store closes itself once nothing refers to it.
        self._storage = storage
        self._namespace = namespace
        self._scope = xxh3_64_intdigest(checked_name(scope, "the scope").encode()) >> 1

    def __getitem__(self, key: str) -> Any:
        return dict(self._select("AND name = ?", checked_name(key, "the key")))[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self.items())

    def __len__(self) -> int:
        return len(self.items())

    def items(self) -> list[tuple[str, Any]]:  # type: ignore[override]
        """Every key and value, in the order of the keys."""
        return self._select("ORDER BY name")

    def update(self, entries: Mapping[str, Any]) -> None:  # type: ignore[override]
        """Set several entries at once.

        Args:
            entries: Keys, with their new values.
        """
        pairs = [(checked_name(k, "the key"), packed_json(v, k)) for k, v in entries.items()]
        with self._writing() as (session, ns):
            session.execute_many(
                "INSERT INTO tw_state VALUES (?, ?, ?, ?, ?) ON CONFLICT (ns, name, scope) "
                "DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
                [with_checksum((ns, key, self._scope, value)) for key, value in pairs],
            )

    def discard(self, keys: Iterable[str]) -> None:
        """Remove several entries at once.

        Args:
            keys: Their keys. Any that is not there is ignored.
        """
        names = [checked_name(key, "the key") for key in checked_texts(keys, "keys")]
        with self._writing() as (session, ns):
            session.execute(f"DELETE {_IN_SCOPE} AND name IN (?*)", ns, self._scope, names)

    def pop(self, key: str, default: Any = _MISSING) -> Any:
        """Remove an entry and return its value. Of several callers at once, only one gets it.

        Args:
            key: The entry's key.
            default: What to return if it is not there, in place of raising KeyError.
        """
        with self._writing() as (session, ns):
            entry = f"{_IN_SCOPE} AND name = ?", ns, self._scope, checked_name(key, "the key")
            value = session.value(f"SELECT value {entry[0]}", *entry[1:])
            session.execute(f"DELETE {entry[0]}", *entry[1:])
        if value is None and default is _MISSING:
            raise KeyError(key)
        return default if value is None else msgspec.json.decode(value)

    def _select(self, rest: str, *values: Any) -> list[tuple[str, Any]]:
        sql = f"SELECT name, value {_IN_SCOPE} {rest}"
        if self._namespace is None:
            with self._storage.surveying() as session:
                session.end_with_next_read()
                rows = session.rows(sql, WHOLE_STORE, self._scope, *values)
        else:
            with self._storage.reading(self._namespace) as tables:
                tables.session.end_with_next_read()
                rows = tables.session.rows(sql, tables.namespace.ns, self._scope, *values)
        return [(key, msgspec.json.decode(value)) for key, value in rows]

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, int]]:
        if self._namespace is None:
            # No namespace has the empty name, so this waits for no namespace's writer.
            with self._storage.administering(lock="") as session:
                yield session, WHOLE_STORE
        else:
            with self._storage.writing(self._namespace) as tables:
                yield tables.session, tables.namespace.ns
