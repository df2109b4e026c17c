"""Purge markers. Each holds a hash of the record's id, since the id must not remain."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from tagwell.contracts.rows import Row, purge_marker
from tagwell_engine.store.databases.database import Session, lazily
from tagwell_engine.store.records.checksums import with_checksum

_SELECT = "SELECT id_hash, born_at, purged_at FROM tw_purges WHERE ns = ?"


class Marker(NamedTuple):
    id_hash: str
    born_at: int
    purged_at: int

    @classmethod
    def of(cls, row: Row) -> "Marker":
        return cls(id_hash(row.id), row.born_at, row.changed_at)

    def to_row(self, record_id: str) -> Row:
        return purge_marker(record_id, self.born_at, self.purged_at)


def id_hash(record_id: str) -> str:
    return hashlib.blake2b(record_id.encode(), digest_size=16).hexdigest()


def by_id(markers: Iterable[Marker], ids: Iterable[str]) -> dict[str, list[Row]]:
    """The markers of those of `ids` that have any, oldest first."""
    by_hash: dict[str, list[Marker]] = {}
    for marker in markers:
        by_hash.setdefault(marker.id_hash, []).append(marker)
    return {
        key: sorted(marker.to_row(key) for marker in found)
        for key in (ids if by_hash else ())
        if (found := by_hash.get(id_hash(key)))
    }


class Purges:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def all(self) -> Iterator[Marker]:
        rows = self._session.stream(f"{_SELECT} ORDER BY id_hash, born_at", self._ns)
        return map(Marker._make, rows)

    def since(self, time: int) -> Iterator[Marker]:
        return self._select("purged_at >= ?", time)

    def of(self, ids: Iterable[str]) -> Iterator[Marker]:
        return self._select("id_hash IN (?*)", list(map(id_hash, ids)))

    def stored_ids(self) -> Iterator[str]:
        """Every id that has a version, some of them twice."""
        for table in "tw_records", "tw_history":
            sql = f"SELECT DISTINCT id FROM {table} WHERE ns = ?"
            yield from (key for (key,) in self._session.stream(sql, self._ns))

    def add(self, markers: Collection[Marker]) -> list[Marker]:
        """Returns those that are new. Of two markers for one record, the later is kept."""
        if not markers:
            return []
        stored = self._select("id_hash IN (?*)", [marker.id_hash for marker in markers])
        known = {(marker.id_hash, marker.born_at) for marker in stored}
        self._session.execute_many(
            "INSERT INTO tw_purges VALUES (?, ?, ?, ?, ?) ON CONFLICT (ns, id_hash, born_at) "
            "DO UPDATE SET purged_at = excluded.purged_at, checksum = excluded.checksum "
            "WHERE excluded.purged_at > tw_purges.purged_at",
            [with_checksum((self._ns, *marker)) for marker in markers],
        )
        latest = {(marker.id_hash, marker.born_at): marker for marker in markers}
        return [marker for key, marker in latest.items() if key not in known]

    def _select(self, condition: str, value: Any) -> Iterator[Marker]:
        """The query is queued until its rows are read."""
        rows = self._session.execute(f"{_SELECT} AND {condition}", self._ns, value)
        return map(Marker._make, lazily(rows))
