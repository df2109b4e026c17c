"""The rows behind `State`. Their number is kept, so that `check` notices any that are lost."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.namespaces import WHOLE_STORE, Namespace
from tagwell_engine.store.records.checksums import with_checksum

# The importers' scope: by a note's first record, the ids that the note has lost, and when.
FORMER_PARTS = "tagwell.former_parts"
_IN_SCOPE = "FROM tw_state WHERE ns = ? AND scope = ?"
_NAMED = f"{_IN_SCOPE} AND name IN (?*)"


class Entries:
    """One scope's entries, in a namespace or, with None, in the whole store."""

    def __init__(self, session: Session, namespace: Namespace | None, scope: str) -> None:
        self._session = session
        self._namespace = namespace
        self._ns = namespace.ns if namespace else WHOLE_STORE
        self._scope = xxh3_64_intdigest(scope.encode()) >> 1

    def all(self) -> list[tuple[str, Any]]:
        return self._select("ORDER BY name")

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        return dict(self._select("AND name IN (?*)", list(keys)))

    def put(self, packed: Mapping[str, str]) -> None:
        self._count(len(packed) - self._count_among(packed))
        self._session.execute_many(
            "INSERT INTO tw_state VALUES (?, ?, ?, ?, ?) ON CONFLICT (ns, name, scope) "
            "DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
            [with_checksum((self._ns, key, self._scope, value)) for key, value in packed.items()],
        )

    def drop(self, keys: list[str]) -> None:
        self._count(-self._count_among(keys))
        self._session.execute(f"DELETE {_NAMED}", self._ns, self._scope, keys)

    def _count_among(self, keys: Iterable[str]) -> int:
        sql = f"SELECT count(*) {_NAMED}"
        return int(self._session.value(sql, self._ns, self._scope, list(keys)))

    def _count(self, gain: int) -> None:
        if self._namespace:
            self._namespace.state_entries += gain
        elif gain:
            write_meta(self._session, state_entries=count_of_whole_store(self._session) + gain)

    def _select(self, rest: str, *values: Any) -> list[tuple[str, Any]]:
        sql = f"SELECT name, value {_IN_SCOPE} {rest}"
        rows = self._session.execute(sql, self._ns, self._scope, *values)
        return [(key, msgspec.json.decode(value)) for key, value in rows]


def count_of_whole_store(session: Session) -> int:
    return int(read_meta(session).get("state_entries", 0))


def drop_entries_of(session: Session, namespace: Namespace, ids: Iterable[str]) -> None:
    """Remove the entries, in every scope, whose keys are purged ids, and such former parts."""
    entries = "FROM tw_state WHERE ns = ? AND name IN (?*)"
    keys = list(ids)
    namespace.state_entries -= session.value(f"SELECT count(*) {entries}", namespace.ns, keys)
    session.execute(f"DELETE {entries}", namespace.ns, keys)
    parts, gone = Entries(session, namespace, FORMER_PARTS), set(keys)
    for first, lost_at in parts.all():
        if not gone.isdisjoint(lost_at):
            kept = {key: moment for key, moment in lost_at.items() if key not in gone}
            parts.put({first: msgspec.json.encode(kept).decode()})
