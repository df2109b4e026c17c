"""Which tagger made which tags of each record. Whatever is missing here is the work queue."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from tagwell.store.checksums import is_intact, with_checksum
from tagwell.store.database import Session


class Derivation(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """The packed `Tags` that one tagger made of one record."""

    plugin: int
    tagger: int
    tags: bytes
    doc: int | None = None
    """Set only on reading, so that the row need not repeat it."""


class Failure(NamedTuple):
    doc: int
    plugin: int
    tagger: int
    attempts: int
    retry_at: int
    error: str


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Derivation]).decode


class Derivations:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def by_doc(self, docs: Iterable[int]) -> dict[int, list[Derivation]]:
        sql = "SELECT doc, tags FROM tw_derivations WHERE ns = ? AND doc IN (?*) ORDER BY doc"
        return {doc: _decode(tags) for doc, tags in self._session.execute(sql, self._ns, [*docs])}

    def of(self, docs: Iterable[int], plugins: Iterable[int] | None = None) -> list[Any]:
        """In order of doc, then plugin."""
        chosen = None if plugins is None else set(plugins)
        return [
            Derivation(each.plugin, each.tagger, each.tags, doc)
            for doc, derivations in self.by_doc(docs).items()
            for each in sorted(derivations, key=lambda each: each.plugin)
            if chosen is None or each.plugin in chosen
        ]

    def damaged(self, docs: Iterable[int]) -> set[int]:
        sql = "SELECT * FROM tw_derivations WHERE ns = ? AND doc IN (?*)"
        return {r[1] for r in self._session.execute(sql, self._ns, list(docs)) if not is_intact(r)}

    def failures_of(self, docs: Iterable[int]) -> list[Failure]:
        return self._failures("doc IN (?*)", list(docs))

    def latest_failures(self, taggers: list[int], limit: int) -> list[Failure]:
        return self._failures("tagger IN (?*) ORDER BY retry_at DESC LIMIT ?", taggers, limit)

    def tallies(self) -> Counter[int]:
        """How many records each tagger's tags are on."""
        sql = "SELECT tagger, records FROM tw_tallies WHERE ns = ? AND records <> 0"
        return Counter(dict(self._session.rows(sql, self._ns)))

    def count_failed(self, taggers: list[int], not_due_at: int = -1) -> int:
        sql = "SELECT count(*) FROM tw_failures WHERE ns = ? AND tagger IN (?*) AND retry_at > ?"
        return int(self._session.value(sql, self._ns, taggers, not_due_at))

    def next_retry(self, taggers: list[int]) -> int | None:
        sql = "SELECT min(retry_at) FROM tw_failures WHERE ns = ? AND tagger IN (?*)"
        retry_at: int | None = self._session.value(sql, self._ns, taggers)
        return retry_at

    def pending(
        self, plugins: Sequence[list[int]] | None, docs: range, due_at: int, limit: int
    ) -> list[tuple[int, int]]:
        """(doc, size), newest first, of the records that any plugin has yet to tag; or of all.

        Each plugin is given as the taggers whose tags are current for it.
        """
        conditions, values = [], list[Any]()
        for taggers in plugins or ():
            made, patterns = _made_by(taggers)
            # PostgreSQL plans NOT EXISTS badly for a new tagger. The sums keep it on the key.
            conditions.append(
                "(SELECT 1 FROM tw_derivations d "
                f"WHERE d.ns = r.ns AND d.doc = r.doc AND {made}) IS NULL "
                "AND (SELECT 1 FROM tw_failures f WHERE f.ns = r.ns AND f.doc = r.doc "
                "AND f.tagger + 0 IN (?*) AND f.retry_at + 0 > ?) IS NULL"
            )
            values += [*patterns, taggers, due_at]
        return self._session.rows(
            "SELECT doc, size FROM tw_records r WHERE ns = ? AND doc >= ? AND doc < ? "
            f"AND ({' OR '.join(conditions) or '1 = 1'}) ORDER BY doc DESC LIMIT ?",
            *(self._ns, docs.start, docs.stop, *values, limit),
        )

    def settled(self, docs: list[int], due_at: int) -> dict[int, set[int]]:
        """For each doc, the taggers that have tagged it, or whose retry is not yet due."""
        settled: dict[int, set[int]] = {doc: set() for doc in docs}
        sql = "SELECT doc, taggers FROM tw_derivations WHERE ns = ? AND doc IN (?*)"
        for doc, taggers in self._session.execute(sql, self._ns, docs):
            settled[doc].update(_numbers(taggers))
        for failure in self.failures_of(docs):
            if failure.retry_at > due_at:
                settled[failure.doc].add(failure.tagger)
        return settled

    def docs_touched_by(self, plugins: list[int], after: int, limit: int) -> list[int]:
        """The first docs past `after` that have tags or a failure from one of `plugins`."""
        sql = "SELECT tagger FROM tw_taggers WHERE plugin IN (?*)"
        made, patterns = _made_by(self._session.column(sql, plugins))
        page = "WHERE ns = ? AND doc > ? AND {} ORDER BY doc LIMIT ?"
        tagged = self._session.column(
            f"SELECT doc FROM tw_derivations {page.format(made)}", self._ns, after, *patterns, limit
        )
        failed = self._session.column(
            f"SELECT DISTINCT doc FROM tw_failures {page.format('plugin + 0 IN (?*)')}",
            *(self._ns, after, plugins, limit),
        )
        return sorted({*tagged, *failed})[:limit]

    def replace(
        self, removed: list[int], added: Mapping[int, Collection[Derivation]], gains: Counter[int]
    ) -> None:
        """Drop some docs' rows, add others', and change each tagger's tally by its gain."""
        if removed:
            sql = "DELETE FROM tw_derivations WHERE ns = ? AND doc IN (?*)"
            self._session.execute(sql, self._ns, removed)
        rows = [
            (self._ns, doc, f",{''.join([f'{one.tagger},' for one in each])}", _encode([*each]))
            for doc, each in added.items()
            if each
        ]
        self._session.insert("tw_derivations", list(map(with_checksum, rows)))
        self._session.execute_many(
            "INSERT INTO tw_tallies VALUES (?, ?, ?) ON CONFLICT (ns, tagger) "
            "DO UPDATE SET records = tw_tallies.records + excluded.records",
            [(self._ns, tagger, gain) for tagger, gain in gains.items() if gain],
        )

    def replace_failures(self, removed: Sequence[Failure], added: Sequence[Failure]) -> None:
        self._session.execute_many(
            "DELETE FROM tw_failures WHERE ns = ? AND doc = ? AND plugin = ?",
            [(self._ns, failure.doc, failure.plugin) for failure in removed],
        )
        self._session.insert("tw_failures", [(self._ns, *failure) for failure in added])

    def count_orphans(self) -> int:
        return sum(
            self._session.value(f"SELECT count(*) FROM {table} {_orphaned(table)}", self._ns)
            for table in ("tw_derivations", "tw_failures")
        )

    def drop_orphans_and_recount(self) -> None:
        for table in ("tw_derivations", "tw_failures"):
            self._session.execute(f"DELETE FROM {table} {_orphaned(table)}", self._ns)
        self._session.execute("DELETE FROM tw_tallies WHERE ns = ?", self._ns)
        tallies: Counter[int] = Counter()
        sql = "SELECT taggers, count(*) FROM tw_derivations WHERE ns = ? GROUP BY taggers"
        for taggers, records in self._session.rows(sql, self._ns):
            tallies.update(dict.fromkeys(_numbers(taggers), records))
        self.replace([], {}, tallies)

    def _failures(self, condition: str, *values: Any) -> list[Failure]:
        sql = f"SELECT {', '.join(Failure._fields)} FROM tw_failures WHERE ns = ? AND {condition}"
        return list(map(Failure._make, self._session.execute(sql, self._ns, *values)))


def namespaces_behind(session: Session, taggers: list[int]) -> list[str]:
    """The namespaces with records that none of `taggers` has tagged."""
    return session.column(
        "SELECT name FROM tw_namespaces n WHERE records > (SELECT coalesce(sum(t.records), 0) "
        "FROM tw_tallies t WHERE t.ns = n.ns AND t.tagger IN (?*))",
        taggers,
    )


def _made_by(taggers: list[int]) -> tuple[str, list[str]]:
    """A condition on a row of tw_derivations, and its values."""
    either = " OR ".join(["taggers LIKE ?"] * len(taggers))
    return f"({either or '1 = 0'})", [f"%,{tagger},%" for tagger in taggers]


def _numbers(taggers: str) -> list[int]:
    return [int(number) for number in taggers.split(",") if number]


def _orphaned(table: str) -> str:
    record = f"SELECT 1 FROM tw_records r WHERE r.ns = {table}.ns AND r.doc = {table}.doc"
    return f"WHERE ns = ? AND NOT EXISTS ({record})"
