"""Purge markers. Each is a time and a hash of the record's id, since the id must not remain."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records.checksums import with_checksum

_SELECT = "SELECT id_hash, purged_at FROM tw_purges WHERE ns = ?"


def id_hash(record_id: str) -> str:
    return hashlib.blake2b(record_id.encode(), digest_size=16).hexdigest()


class Purges:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def all(self) -> Iterator[tuple[str, int]]:
        return self._session.stream(f"{_SELECT} ORDER BY id_hash", self._ns)

    def since(self, time: int) -> Iterable[tuple[str, int]]:
        return self._session.execute(f"{_SELECT} AND purged_at >= ?", self._ns, time)

    def of(self, hashes: Iterable[str]) -> Iterable[tuple[str, int]]:
        return self._session.execute(f"{_SELECT} AND id_hash IN (?*)", self._ns, list(hashes))

    def stored_ids_among(self, markers: Mapping[str, int]) -> dict[str, int]:
        """The ids with any version whose hashes are in `markers`. This reads every id."""
        return {
            record_id: markers[hashed]
            for table in ("tw_records", "tw_history")
            for (record_id,) in self._session.stream(
                f"SELECT DISTINCT id FROM {table} WHERE ns = ?", self._ns
            )
            if (hashed := id_hash(record_id)) in markers
        }

    def add(self, markers: Mapping[str, int]) -> None:
        """Of two markers for one id, the later is kept."""
        self._session.execute_many(
            "INSERT INTO tw_purges VALUES (?, ?, ?, ?) ON CONFLICT (ns, id_hash) DO UPDATE "
            "SET purged_at = excluded.purged_at, checksum = excluded.checksum "
            "WHERE excluded.purged_at > tw_purges.purged_at",
            [with_checksum((self._ns, *marker)) for marker in markers.items()],
        )
