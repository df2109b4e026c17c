"""Every version of a record but its current one.

A long version is compressed against a *base*, an earlier version that is stored whole, so a small
edit takes little space and any version can be read alone. Once the differences from a base add up
to the base's own size, a new base is cheaper.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import zstandard

from tagwell.contracts.errors import StoreError
from tagwell.contracts.rows import DELETED, WRITTEN, Row
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records.checksums import with_checksum

SHORTEST_COMPRESSED = 512
# The fields that have a column to themselves, in the table's order.
_HEAD = tuple(
    name for name in Row._fields if name not in ("content", "properties", "data", "superseded_by")
)
_HEADS = f"SELECT {', '.join(_HEAD)} FROM tw_history"
# A large body is left out and read alone, or a page of rows could take gigabytes.
_WHOLE = (
    f"SELECT {', '.join(_HEAD)}, base, CASE WHEN length(body) < 65536 THEN body END FROM tw_history"
)
_KEY = "ns = ? AND changed_at = ? AND origin = ? AND sequence = ? AND id = ?"
_LINEAGE = "ns = ? AND id = ? AND born_at = ?"
_NEWEST_FIRST = "ORDER BY id DESC, changed_at DESC, origin DESC, sequence DESC"


@dataclass
class _Base:
    """Only versions that were born together share a base, since a purge erases them together."""

    lineage: tuple[str, int]
    number: int
    compressed: bytes
    differences: int = 0
    """The bytes of the versions that are stored against it."""

    @cached_property
    def dictionary(self) -> zstandard.ZstdCompressionDict:
        body = zstandard.decompress(self.compressed)
        return zstandard.ZstdCompressionDict(body, zstandard.DICT_TYPE_RAWCONTENT)

    def compress(self, body: bytes) -> bytes:
        # The window and the match table must reach back over the whole base.
        reach = (len(self.dictionary) + len(body)).bit_length()
        settings = zstandard.ZstdCompressionParameters(
            compression_level=3, window_log=max(10, reach), hash_log=max(16, reach - 2)
        )
        compressor = zstandard.ZstdCompressor(
            dict_data=self.dictionary, compression_params=settings
        )
        return compressor.compress(body)

    def decompress(self, difference: bytes) -> bytes:
        return zstandard.ZstdDecompressor(self.dictionary).decompress(difference)


class History:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns
        self._base: _Base | None = None

    def heads(self, ids: Iterable[str]) -> dict[str, list[Row]]:
        """Each id's versions, oldest first, without their content, properties and data."""
        found: dict[str, list[Row]] = {}
        rows = self._session.execute(f"{_HEADS} WHERE ns = ? AND id IN (?*)", self._ns, list(ids))
        for row in sorted(map(_head, rows)):
            found.setdefault(row.id, []).append(row)
        return found

    def deletions(self, ids: Iterable[str]) -> Iterator[Row]:
        """These ids' deletions, oldest first. The query is queued until they are read."""
        rows = self._session.execute(
            f"{_HEADS} WHERE ns = ? AND id IN (?*) AND action <> ?", self._ns, list(ids), WRITTEN
        )
        return _in_order(rows)

    def deleted(self, before: tuple[int, int] | None, limit: int) -> list[Row]:
        """The deletions that nothing has followed, latest first. `before` is (time, sequence)."""
        time, sequence = before or (2**62, 0)
        rows = self._session.execute(
            f"{_HEADS} h WHERE ns = ? AND action = {DELETED} AND version > 1 "
            "AND changed_at <= ? AND (changed_at < ? OR sequence < ?) "
            "AND NOT EXISTS (SELECT 1 FROM tw_records r WHERE r.ns = h.ns AND r.id = h.id) "
            "AND NOT EXISTS (SELECT 1 FROM tw_history later "
            "WHERE later.ns = h.ns AND later.id = h.id AND later.version > h.version) "
            "ORDER BY changed_at DESC, sequence DESC LIMIT ?",
            *(self._ns, time, time, sequence, limit),
        )
        return list(map(_head, rows))

    def ever_deleted(self) -> list[str]:
        """The ids that have been deleted, whether or not they have been written since."""
        sql = f"SELECT DISTINCT id FROM tw_history WHERE ns = ? AND action = {DELETED}"
        return self._session.column(sql, self._ns)

    def newest_first(self, record_id: str, below: int = 2**62) -> Iterator[Row]:
        """A record's versions with numbers below the one given, read a few at a time."""
        sql = f"{_WHOLE} WHERE ns = ? AND id = ? AND version < ? {_NEWEST_FIRST}"
        return map(self._whole, self._session.stream(sql, self._ns, record_id, below))

    def oldest_first(self, record_id: str, above: int) -> Iterator[Row]:
        order = "ORDER BY id, changed_at, origin, sequence"
        sql = f"{_WHOLE} WHERE ns = ? AND id = ? AND version > ? {order}"
        return map(self._whole, self._session.stream(sql, self._ns, record_id, above))

    def count(self, record_id: str) -> int:
        sql = "SELECT count(*) FROM tw_history WHERE ns = ? AND id = ?"
        return int(self._session.value(sql, self._ns, record_id))

    def having_versions(self, ids: Iterable[str]) -> set[str]:
        sql = "SELECT DISTINCT id FROM tw_history WHERE ns = ? AND id IN (?*)"
        return set(self._session.column(sql, self._ns, list(ids)))

    def of_deleted_records(self) -> Iterator[Row]:
        """An id's versions come together, newest first."""
        live = "SELECT 1 FROM tw_records r WHERE r.ns = h.ns AND r.id = h.id"
        sql = f"{_WHOLE} h WHERE ns = ? AND NOT EXISTS ({live}) {_NEWEST_FIRST}"
        return map(self._whole, self._session.stream(sql, self._ns))

    def before(self, record_id: str, time: int) -> Row | None:
        """The last version that was made before a time."""
        sql = f"{_WHOLE} WHERE ns = ? AND id = ? AND changed_at < ? {_NEWEST_FIRST} LIMIT 1"
        return next(map(self._whole, self._session.rows(sql, self._ns, record_id, time)), None)

    def with_body(self, head: Row) -> Row:
        (stored,) = self._session.rows(f"{_WHOLE} WHERE {_KEY}", self._ns, *head.key, head.id)
        row = self._whole(stored)
        return head._replace(content=row.content, properties=row.properties, data=row.data)

    def add(self, rows: Iterable[Row]) -> None:
        self._base = None
        self._session.insert("tw_history", [self._stored(row, *self._body(row)) for row in rows])

    def amend(self, heads: Sequence[Row]) -> None:
        """Replace all but the bodies of stored versions."""
        sql = f"SELECT base, body FROM tw_history WHERE {_KEY}"
        asked = [self._session.execute(sql, self._ns, *head.key, head.id) for head in heads]
        rows = [self._stored(head, *body) for head, (body,) in zip(heads, asked, strict=True)]
        self.remove(heads)
        self._session.insert("tw_history", rows)

    def remove(self, rows: Sequence[Row]) -> None:
        keys = [(self._ns, *row.key, row.id) for row in rows]
        self._session.execute_many(f"DELETE FROM tw_history WHERE {_KEY}", keys)

    def drop_bases(self, lineages: Iterable[tuple[str, int]]) -> None:
        """Each of `lineages` is the id and `born_at` of a record whose versions are gone."""
        keys = [(self._ns, *lineage) for lineage in lineages]
        self._session.execute_many(f"DELETE FROM tw_bases WHERE {_LINEAGE}", keys)

    def _stored(self, row: Row, base: int | None, body: bytes) -> tuple[Any, ...]:
        return with_checksum((self._ns, *(getattr(row, name) for name in _HEAD), base, body))

    def _body(self, row: Row) -> tuple[int | None, bytes]:
        body = msgspec.msgpack.encode([row.content, row.properties, row.data])
        if len(body) < SHORTEST_COMPRESSED:
            return None, body
        lineage = row.id, row.born_at
        base = self._base if self._base and self._base.lineage == lineage else self._latest(lineage)
        if base is None or base.differences > len(base.compressed):
            base = _Base(lineage, base.number + 1 if base else 0, zstandard.compress(body))
            stored = self._ns, *lineage, base.number, base.compressed
            self._session.insert("tw_bases", [with_checksum(stored)])
        difference = base.compress(body)
        base.differences += len(difference)
        self._base = base
        return base.number, difference

    def _latest(self, lineage: tuple[str, int]) -> _Base | None:
        rows = self._session.rows(
            "SELECT base, body, (SELECT coalesce(sum(length(h.body)), 0) FROM tw_history h "
            "WHERE h.ns = b.ns AND h.id = b.id AND h.born_at = b.born_at AND h.base = b.base) "
            f"FROM tw_bases b WHERE {_LINEAGE} ORDER BY base DESC LIMIT 1",
            *(self._ns, *lineage),
        )
        return _Base(lineage, *rows[0]) if rows else None

    def _whole(self, stored: Sequence[Any]) -> Row:
        *columns, number, body = stored
        head = _head(columns)
        if body is None:
            sql = f"SELECT body FROM tw_history WHERE {_KEY}"
            body = self._session.value(sql, self._ns, *head.key, head.id)
        if number is not None:
            lineage = head.id, head.born_at
            if not self._base or (self._base.lineage, self._base.number) != (lineage, number):
                sql = f"SELECT body FROM tw_bases WHERE {_LINEAGE} AND base = ?"
                compressed = self._session.value(sql, self._ns, *lineage, number)
                if compressed is None:
                    raise StoreError(
                        f"the history of {head.id!r} is damaged: part of it is missing; "
                        "restore a backup"
                    )
                self._base = _Base(lineage, number, compressed)
            body = self._base.decompress(body)
        content, properties, data = msgspec.msgpack.decode(body)
        return head._replace(content=content, properties=properties, data=data)


def _in_order(rows: Iterable[Any]) -> Iterator[Row]:
    yield from sorted(map(_head, rows))


def _head(columns: Sequence[Any]) -> Row:
    return Row(**dict(zip(_HEAD, columns, strict=True)))
