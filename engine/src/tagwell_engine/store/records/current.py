"""Each live record's current version."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from operator import itemgetter
from typing import Any, NamedTuple

from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.rows import WRITTEN, Row, row_of
from tagwell.contracts.text import checked_name
from tagwell_engine.store.databases.database import Session, lazily
from tagwell_engine.store.records.checksums import with_checksum

BATCH_RECORDS = 2000
BATCH_CHARACTERS = 8_000_000
TIME_ORDER = ("written_at", "first_origin", "first_sequence", "doc")
_SELECT = (
    "SELECT doc, thread_number, changed_at, coalesce(origin, first_origin), "
    "coalesce(sequence, first_sequence), id, version, coalesce(born_at, changed_at), "
    f"{', '.join(Row._fields[Row._fields.index('first_origin') :])} FROM tw_records"
)

# A record's values for TIME_ORDER.
Position = tuple[int, str, int, int]
FIRST: Position = (-(2**62), "", 0, 0)
LAST: Position = (2**62, "", 0, 0)


class Live(NamedTuple):
    """A record's current version, with the numbers that the index knows it and its thread by."""

    doc: int
    thread_number: int
    row: Row

    @property
    def position(self) -> Position:
        return self.row.written_at, self.row.first_origin, self.row.first_sequence, self.doc

    @property
    def past_at(self) -> int:
        """The time from which the record is past."""
        if self.row.superseded_by is not None:
            return FIRST[0]
        return LAST[0] if self.row.expires_at is None else self.row.expires_at


def missing(record_id: str) -> NotFoundError:
    return NotFoundError(f"there is no record with the id {record_id!r}")


class Records:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def get(self, record_id: str) -> Live:
        if live := self.by_id([checked_name(record_id, "id")]).get(record_id):
            return live
        raise missing(record_id)

    def by_id(self, ids: Iterable[str]) -> dict[str, Live]:
        return {live.row.id: live for live in self._select("id IN (?*)", list(ids))}

    def by_doc(self, docs: Iterable[int]) -> dict[int, Live]:
        return {live.doc: live for live in self._select("doc IN (?*)", list(docs))}

    def existing(self, ids: Iterable[str]) -> set[str]:
        sql = "SELECT id FROM tw_records WHERE ns = ? AND id IN (?*)"
        return set(self._session.column(sql, self._ns, list(ids)))

    def versions(self, docs: Iterable[int]) -> list[tuple[str, int]]:
        """Each doc's id and version number."""
        sql = "SELECT id, version FROM tw_records WHERE ns = ? AND doc IN (?*)"
        return self._session.rows(sql, self._ns, list(docs))

    def ids_in_thread(self, thread: str) -> list[str]:
        """In the order of arrival."""
        sql = "SELECT doc, id FROM tw_records WHERE ns = ? AND thread = ?"
        return [key for _, key in sorted(self._session.execute(sql, self._ns, thread))]

    def properties(self, docs: Iterable[int]) -> list[str]:
        """The packed properties of each of `docs`, in no order."""
        sql = "SELECT properties FROM tw_records WHERE ns = ? AND doc IN (?*)"
        return self._session.column(sql, self._ns, list(docs))

    def batches(self) -> Iterator[list[Live]]:
        """Every live record, in the order of arrival."""
        last = -1
        while sized := self._session.rows(
            "SELECT doc, size FROM tw_records WHERE ns = ? AND doc > ? ORDER BY doc LIMIT ?",
            *(self._ns, last, BATCH_RECORDS),
        ):
            batch = self.first_that_fit(sized)
            last = batch[-1].doc
            yield batch

    def sizes_below(self, doc: int, limit: int) -> list[tuple[int, int]]:
        """(doc, size) of the records that arrived before `doc`, newest first."""
        sql = "SELECT doc, size FROM tw_records WHERE ns = ? AND doc < ? ORDER BY doc DESC LIMIT ?"
        return self._session.rows(sql, self._ns, doc, limit)

    def first_that_fit(self, sized: Sequence[tuple[int, int]]) -> list[Live]:
        """Load (doc, size) pairs in order, up to a batch's worth of text."""
        docs, room = [], BATCH_CHARACTERS
        for doc, size in sized:
            docs.append(doc)
            if (room := room - size) <= 0:
                break
        found = self.by_doc(docs)
        return [found[doc] for doc in docs]

    def sizes(self, docs: Iterable[int]) -> dict[int, int]:
        sql = "SELECT doc, size FROM tw_records WHERE ns = ? AND doc IN (?*)"
        return dict(self._session.execute(sql, self._ns, list(docs)))

    def written_in_utc(self, docs: list[int]) -> list[int]:
        """Those of these docs whose time has no offset."""
        sql = "SELECT doc FROM tw_records WHERE ns = ? AND utc_offset = 0 AND doc IN (?*)"
        return self._session.column(sql, self._ns, docs) if docs else []

    def in_time_order(self, *between: Any, **options: Any) -> list[Live]:
        """The records of `sizes_in_time_order`, read whole."""
        docs = [doc for doc, _ in self.sizes_in_time_order(*between, **options)]
        return list(map(self.by_doc(docs).__getitem__, docs))

    def sizes_in_time_order(
        self,
        after: Position,
        before: Position,
        thread: str | None,
        limit: int,
        *,
        reverse: bool = False,
        current_at: int | None = None,
    ) -> list[tuple[int, int]]:
        """(doc, size) strictly between two positions; with `current_at`, of those not yet past."""
        columns = ", ".join(TIME_ORDER)
        order = ", ".join(f"{name} DESC" if reverse else name for name in TIME_ORDER)
        optional = {
            "thread = ? AND ": thread,
            "superseded_by IS NULL AND (expires_at IS NULL OR expires_at > ?) AND ": current_at,
        }
        given = {sql: value for sql, value in optional.items() if value is not None}
        ends = [
            (time, bytes.fromhex(origin), sequence, doc)
            for time, origin, sequence, doc in (after, before)
        ]
        return self._session.rows(
            f"SELECT doc, size FROM tw_records WHERE ns = ? AND {''.join(given)}"
            f"({columns}) > (?, ?, ?, ?) AND ({columns}) < (?, ?, ?, ?) ORDER BY {order} LIMIT ?",
            *(self._ns, *given.values(), *ends[0], *ends[1], limit),
        )

    def thread_number(self, thread: str) -> int | None:
        return next(self.ask_thread_number(thread), None)

    def ask_thread_number(self, thread: str) -> Iterator[int]:
        """Queue the query, so that it shares a round trip with the next read."""
        sql = "SELECT thread_number FROM tw_records WHERE ns = ? AND thread = ? LIMIT 1"
        return first_column(self._session.execute(sql, self._ns, thread))

    def replace(self, removed: Sequence[Live], added: Sequence[Live]) -> None:
        if removed:
            sql = "DELETE FROM tw_records WHERE ns = ? AND doc IN (?*)"
            self._session.execute(sql, self._ns, [live.doc for live in removed])
        self._session.insert("tw_records", [self._stored(live) for live in added])

    def _stored(self, live: Live) -> tuple[Any, ...]:
        doc, thread_number, row = live
        values = (
            self._ns,
            doc,
            thread_number,
            len(row.content) + len(row.data or ""),
            row.changed_at,
            None if row.origin == row.first_origin else bytes.fromhex(row.origin),
            None if row.sequence == row.first_sequence else row.sequence,
            row.id,
            row.version,
            None if row.born_at == row.changed_at else row.born_at,
            bytes.fromhex(row.first_origin),
            row.first_sequence,
            *row.state,
            row.superseded_by,
        )
        return with_checksum(values)

    def _select(self, condition: str, *values: Any) -> list[Live]:
        sql = f"{_SELECT} WHERE ns = ? AND {condition}"
        return _lives(self._session.execute(sql, self._ns, *values))


def read_lives(session: Session, namespace: str, ids: list[str]) -> list[Live]:
    """A whole transaction's reading, in one round trip."""
    session.end_with_next_read()
    sql = f"{_SELECT} WHERE ns = (SELECT ns FROM tw_namespaces WHERE name = ?) AND id IN (?*)"
    return _lives(session.execute(sql, namespace, ids))


def _lives(rows: Iterable[Any]) -> list[Live]:
    return list(starmap(_live, rows))


def _live(
    doc: int,
    thread_number: int,
    changed_at: int,
    origin: bytes,
    sequence: int,
    key: str,
    version: int,
    born_at: int,
    first_origin: bytes,
    *rest: Any,
) -> Live:
    stamp = changed_at, origin.hex(), sequence, key, WRITTEN, version, born_at, first_origin.hex()
    return Live(doc, thread_number, row_of(stamp + rest))


def first_column(rows: Iterable[Any]) -> Iterator[Any]:
    """Lazily, so that a queued query is not sent until its result is needed."""
    return map(itemgetter(0), lazily(rows))
