"""Applications' own bookkeeping, kept beside the records."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

from tagwell.contracts.drafts import packed_json
from tagwell.contracts.text import checked_name, checked_texts
from tagwell_engine.store.entries import Entries
from tagwell_engine.store.namespaces import find_namespace
from tagwell_engine.store.storage import STORE_STATE_LOCK, Storage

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
        self._scope = checked_name(scope, "the scope")

    def __getitem__(self, key: str) -> Any:
        with self._reading() as entries:
            return entries.get([checked_name(key, "the key")])[key]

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
        with self._reading() as entries:
            return entries.all()

    def update(self, entries: Mapping[str, Any]) -> None:  # type: ignore[override]
        """Set several entries at once.

        Args:
            entries: Keys, with their new values.
        """
        packed = {checked_name(k, "the key"): packed_json(v, k) for k, v in entries.items()}
        with self._writing() as stored:
            stored.put(packed)

    def discard(self, keys: Iterable[str]) -> None:
        """Remove several entries at once.

        Args:
            keys: Their keys. Any that is not there is ignored.
        """
        names = [checked_name(key, "the key") for key in checked_texts(keys, "keys")]
        with self._writing() as entries:
            entries.drop(names)

    def pop(self, key: str, default: Any = _MISSING) -> Any:
        """Remove an entry and return its value. Of several callers at once, only one gets it.

        Args:
            key: The entry's key.
            default: What to return if it is not there, in place of raising KeyError.
        """
        with self._writing() as entries:
            found = entries.get([checked_name(key, "the key")])
            entries.drop(list(found))
        return found[key] if default is _MISSING else found.get(key, default)

    @contextmanager
    def _reading(self) -> Iterator[Entries]:
        """For one read."""
        with self._storage.reading_store() as session:
            namespace = find_namespace(session, self._namespace) if self._namespace else None
            session.end_with_next_read()
            yield Entries(session, namespace, self._scope)

    @contextmanager
    def _writing(self) -> Iterator[Entries]:
        if self._namespace is None:
            with self._storage.administering(STORE_STATE_LOCK) as session:
                yield Entries(session, None, self._scope)
        else:
            with self._storage.writing(self._namespace) as tables:
                yield Entries(tables.session, tables.namespace, self._scope)
