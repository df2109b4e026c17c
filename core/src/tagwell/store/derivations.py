"""The truth about tags: which maker made what of each record. What is missing is the work queue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tagwell.store.database import Session
from tagwell.store.registry import Tagger


class Derivation(NamedTuple):
    doc: int
    plugin: int
    maker: int
    source: int
    tags: bytes


class Failure(NamedTuple):
    doc: int
    plugin: int
    maker: int
    attempts: int
    retry_at: int
    error: str


class Derivations:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def of(self, docs: Iterable[int], plugins: Iterable[int] | None = None) -> list[Derivation]:
        if plugins is None:
            return self._select("doc IN (?*) ORDER BY doc, plugin", list(docs))
        # The sum keeps the planner from probing the index once for every pair.
        condition = "doc IN (?*) AND plugin + 0 IN (?*) ORDER BY doc, plugin"
        return self._select(condition, list(docs), list(plugins))

    def failures_of(self, docs: Iterable[int]) -> list[Failure]:
        return self._failures("doc IN (?*)", list(docs))

    def some_failures(self, maker: Tagger, limit: int) -> list[Failure]:
        return self._failures("maker = ? ORDER BY retry_at DESC LIMIT ?", maker.number, limit)

    def tallies(self) -> Counter[int]:
        """How many records each maker's tags are on."""
        sql = "SELECT maker, records FROM tw_tallies WHERE ns = ? AND records <> 0"
        return Counter(dict(self._session.rows(sql, self._ns)))

    def count_failed(self, maker: Tagger, not_due_at: int = -1) -> int:
        sql = "SELECT count(*) FROM tw_failures WHERE ns = ? AND maker = ? AND retry_at > ?"
        return int(self._session.value(sql, self._ns, maker.number, not_due_at))

    def wanting(
        self, makers: Sequence[int] | None, docs: range, due_at: int, limit: int
    ) -> list[tuple[int, int]]:
        """(doc, size), newest first, of records that one of `makers` has yet to tag; or of all."""
        # Not NOT EXISTS: PostgreSQL expects a new maker to have no rows, and would read them all
        # again for each record.
        lacks = (
            "(SELECT 1 FROM tw_derivations d "
            "WHERE d.ns = r.ns AND d.doc = r.doc AND d.maker = ?) IS NULL "
            "AND (SELECT 1 FROM tw_failures f WHERE f.ns = r.ns AND f.doc = r.doc "
            "AND f.maker + 0 = ? AND f.retry_at + 0 > ?) IS NULL"
        )
        condition = " OR ".join(f"({lacks})" for _ in makers) if makers else "1 = 1"
        values = [value for maker in makers or () for value in (maker, maker, due_at)]
        return self._session.rows(
            "SELECT doc, size FROM tw_records r WHERE ns = ? AND doc >= ? AND doc < ? "
            f"AND ({condition}) ORDER BY doc DESC LIMIT ?",
            *(self._ns, docs.start, docs.stop, *values, limit),
        )

    def settled(self, docs: list[int], due_at: int) -> set[tuple[int, int]]:
        """The (doc, maker) pairs that have tags, or a failure whose retry is not yet due."""
        chosen = "WHERE ns = ? AND doc IN (?*)"
        return set(
            self._session.execute(
                f"SELECT doc, maker FROM tw_derivations {chosen} UNION ALL "
                f"SELECT doc, maker FROM tw_failures {chosen} AND retry_at > ?",
                *(self._ns, docs, self._ns, docs, due_at),
            )
        )

    def docs_touched_by(self, plugins: list[int], after: int, limit: int) -> list[int]:
        """The first docs past `after` that have tags or a failure from one of `plugins`."""
        docs = {
            doc
            for table in ("tw_derivations", "tw_failures")
            for doc in self._session.column(
                f"SELECT DISTINCT doc FROM {table} "
                "WHERE ns = ? AND doc > ? AND plugin + 0 IN (?*) ORDER BY doc LIMIT ?",
                *(self._ns, after, plugins, limit),
            )
        }
        return sorted(docs)[:limit]

    def replace(self, removed: Sequence[Derivation], added: Sequence[Derivation]) -> None:
        self._delete("tw_derivations", removed)
        ns = self._ns
        self._session.insert("tw_derivations", [(ns, *derivation) for derivation in added])
        change = Counter(derivation.maker for derivation in added)
        change.subtract(derivation.maker for derivation in removed)
        self._session.execute_many(
            "INSERT INTO tw_tallies VALUES (?, ?, ?) ON CONFLICT (ns, maker) "
            "DO UPDATE SET records = tw_tallies.records + excluded.records",
            [(ns, maker, records) for maker, records in change.items() if records],
        )

    def replace_failures(self, removed: Sequence[Failure], added: Sequence[Failure]) -> None:
        self._delete("tw_failures", removed)
        self._session.insert("tw_failures", [(self._ns, *failure) for failure in added])

    def count_orphans(self) -> int:
        return sum(
            self._session.value(f"SELECT count(*) FROM {table} {self._orphaned(table)}", self._ns)
            for table in ("tw_derivations", "tw_failures")
        )

    def drop_orphans_and_recount(self) -> None:
        for table in ("tw_derivations", "tw_failures"):
            self._session.execute(f"DELETE FROM {table} {self._orphaned(table)}", self._ns)
        self._session.execute("DELETE FROM tw_tallies WHERE ns = ?", self._ns)
        self._session.execute(
            "INSERT INTO tw_tallies "
            "SELECT ns, maker, count(*) FROM tw_derivations WHERE ns = ? GROUP BY ns, maker",
            self._ns,
        )

    @staticmethod
    def _orphaned(table: str) -> str:
        record = f"SELECT 1 FROM tw_records r WHERE r.ns = {table}.ns AND r.doc = {table}.doc"
        return f"WHERE ns = ? AND NOT EXISTS ({record})"

    def _select(self, condition: str, *values: Any) -> list[Derivation]:
        sql = f"SELECT {', '.join(Derivation._fields)} FROM tw_derivations WHERE ns = ? AND "
        return list(
            map(Derivation._make, self._session.execute(sql + condition, self._ns, *values))
        )

    def _failures(self, condition: str, *values: Any) -> list[Failure]:
        sql = f"SELECT {', '.join(Failure._fields)} FROM tw_failures WHERE ns = ? AND "
        return list(map(Failure._make, self._session.execute(sql + condition, self._ns, *values)))

    def _delete(self, table: str, rows: Sequence[Derivation | Failure]) -> None:
        for plugin in {row.plugin for row in rows}:
            self._session.execute(
                f"DELETE FROM {table} WHERE ns = ? AND doc IN (?*) AND plugin = ?",
                *(self._ns, [row.doc for row in rows if row.plugin == plugin], plugin),
            )
