"""The data itself: live records, and their history."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tagwell.contracts.rows import WRITTEN, Row
from tagwell.store.database import Session

ROW = ", ".join(Row._fields)
LIVE = f"SELECT doc, thread_number, {ROW} FROM tw_records"
HISTORY = f"SELECT {ROW} FROM tw_history"
TIME_ORDER = ("written_at", "first_origin", "first_sequence", "doc")
BATCH_RECORDS = 2000
BATCH_CHARACTERS = 8_000_000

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


class Records:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def by_id(self, ids: Iterable[str]) -> dict[str, Live]:
        return {live.row.id: live for live in self._live("id IN (?*)", list(ids))}

    def by_doc(self, docs: Iterable[int]) -> dict[int, Live]:
        return {live.doc: live for live in self._live("doc IN (?*)", list(docs))}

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

    def first_that_fit(self, sized: Sequence[tuple[int, int]]) -> list[Live]:
        """Load (doc, size) pairs in order, up to a batch's worth of text."""
        docs, room = [], BATCH_CHARACTERS
        for doc, size in sized:
            docs.append(doc)
            if (room := room - size) <= 0:
                break
        found = self.by_doc(docs)
        return [found[doc] for doc in docs]

    def in_time_order(
        self,
        after: Position,
        before: Position,
        thread: str | None,
        limit: int,
        *,
        reverse: bool = False,
    ) -> list[Live]:
        """Records strictly between two positions."""
        columns = ", ".join(TIME_ORDER)
        order = ", ".join(f"{name} DESC" if reverse else name for name in TIME_ORDER)
        in_thread = () if thread is None else (thread,)
        return self._live(
            f"{'thread = ? AND' if in_thread else ''} ({columns}) > (?, ?, ?, ?) "
            f"AND ({columns}) < (?, ?, ?, ?) ORDER BY {order} LIMIT ?",
            *(*in_thread, *after, *before, limit),
        )

    def thread_number(self, thread: str) -> int | None:
        sql = "SELECT thread_number FROM tw_records WHERE ns = ? AND thread = ? LIMIT 1"
        number: int | None = self._session.value(sql, self._ns, thread)
        return number

    def ids_in_thread(self, thread: str) -> list[str]:
        sql = "SELECT id FROM tw_records WHERE ns = ? AND thread = ?"
        return self._session.column(sql, self._ns, thread)

    def deleted_ids_in_thread(self, thread: str) -> list[str]:
        """The deleted records that were in the thread at their last deletion."""
        sql = "SELECT DISTINCT id FROM tw_history WHERE ns = ? AND thread = ? AND action <> ?"
        ids = self._session.column(sql, self._ns, thread, WRITTEN)
        endings = self.endings(set(ids) - set(self.by_id(ids)))
        return [row.id for row in endings.values() if row.thread == thread]

    def endings(self, ids: Iterable[str]) -> dict[str, Row]:
        """The latest deletion or purge of each id that has one."""
        sql = f"{HISTORY} WHERE ns = ? AND id IN (?*) AND action <> ?"
        rows = map(Row._make, self._session.rows(sql, self._ns, list(ids), WRITTEN))
        return {row.id: row for row in sorted(rows)}

    def history(self, ids: Iterable[str]) -> dict[str, list[Row]]:
        """Each id's versions, oldest first, apart from a live record's current one."""
        found: dict[str, list[Row]] = {}
        sql = f"{HISTORY} WHERE ns = ? AND id IN (?*)"
        for row in sorted(map(Row._make, self._session.rows(sql, self._ns, list(ids)))):
            found.setdefault(row.id, []).append(row)
        return found

    def version_at(self, record_id: str, before: int) -> Row | None:
        """The last version in history that was made before a time."""
        rows = self._session.rows(
            f"{HISTORY} WHERE ns = ? AND id = ? AND changed_at < ? "
            "ORDER BY changed_at DESC, origin DESC, sequence DESC LIMIT 1",
            *(self._ns, record_id, before),
        )
        return Row._make(rows[0]) if rows else None

    def history_of_the_gone(self) -> Iterator[Row]:
        """The versions of deleted and purged records: an id's together, newest first."""
        rows = self._session.stream(
            f"{HISTORY} h WHERE ns = ? "
            "AND NOT EXISTS (SELECT 1 FROM tw_records r WHERE r.ns = h.ns AND r.id = h.id) "
            "ORDER BY id DESC, changed_at DESC, origin DESC, sequence DESC",
            self._ns,
        )
        return map(Row._make, rows)

    def replace_live(self, removed: Sequence[Live], added: Sequence[Live]) -> None:
        if removed:
            sql = "DELETE FROM tw_records WHERE ns = ? AND doc IN (?*)"
            self._session.execute(sql, self._ns, [live.doc for live in removed])
        ns = self._ns
        rows = [(ns, doc, thread, len(row.content), *row) for doc, thread, row in added]
        self._session.insert("tw_records", rows)

    def replace_history(self, removed: Sequence[Row], added: Sequence[Row]) -> None:
        self._session.execute_many(
            "DELETE FROM tw_history "
            "WHERE ns = ? AND changed_at = ? AND origin = ? AND sequence = ? AND id = ?",
            [(self._ns, row.changed_at, row.origin, row.sequence, row.id) for row in removed],
        )
        self._session.insert("tw_history", [(self._ns, *row) for row in added])

    def _live(self, condition: str, *values: Any) -> list[Live]:
        rows = self._session.execute(f"{LIVE} WHERE ns = ? AND {condition}", self._ns, *values)
        return [Live(row[0], row[1], Row._make(row[2:])) for row in rows]
