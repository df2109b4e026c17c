"""Which tagger made which tags of each record. Whatever is missing here is the work queue.

A row holds the derivations of a *block* of neighbouring docs, compressed together, which halves
their size.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec
import zstandard

from tagwell.contracts.errors import StoreError
from tagwell_engine.store.databases.database import Session, lazily
from tagwell_engine.store.records.checksums import is_intact, with_checksum

BLOCK = 16
_BLOCKS = "FROM tw_derivations WHERE ns = ? AND block IN (?*)"
_ORPHANED_FAILURES = (
    "FROM tw_failures WHERE ns = ? AND NOT EXISTS "
    "(SELECT 1 FROM tw_records r WHERE r.ns = tw_failures.ns AND r.doc = tw_failures.doc)"
)


class Derivation(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """The packed `Tags` that one tagger made of one record."""

    plugin: int
    tagger: int
    tags: bytes
    doc: int = -1
    """Set only by `Derivations.of`, so that a block need not repeat it."""


class Failure(NamedTuple):
    doc: int
    plugin: int
    tagger: int
    attempts: int
    retry_at: int
    error: str


ByDoc = dict[int, list[Derivation]]
_decoder = msgspec.msgpack.Decoder(ByDoc)


class Derivations:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def ask_blocks(self, docs: Iterable[int]) -> Iterator[tuple[int, list[Derivation]]]:
        """Every doc in the blocks of `docs`. The query is queued until they are read."""
        rows = self._session.execute(f"SELECT tags {_BLOCKS}", self._ns, _blocks_of(docs))
        return (pair for (tags,) in lazily(rows) for pair in _unpacked(tags).items())

    def of(self, docs: Iterable[int], plugins: Iterable[int] | None = None) -> list[Derivation]:
        """In order of doc, then plugin."""
        wanted, chosen = set(docs), None if plugins is None else set(plugins)
        found = [
            Derivation(each.plugin, each.tagger, each.tags, doc)
            for doc, derivations in self.ask_blocks(wanted)
            if doc in wanted
            for each in derivations
            if chosen is None or each.plugin in chosen
        ]
        return sorted(found, key=lambda each: (each.doc, each.plugin))

    def damaged(self, docs: Collection[int]) -> set[int]:
        rows = self._session.execute(f"SELECT * {_BLOCKS}", self._ns, _blocks_of(docs))
        blocks = {row[1] for row in rows if not is_intact(row)}
        return {doc for doc in docs if doc // BLOCK in blocks}

    def failures_of(self, docs: Iterable[int]) -> list[Failure]:
        return list(self.ask_failures(docs))

    def ask_failures(self, docs: Iterable[int]) -> Iterator[Failure]:
        """The query is queued until they are read."""
        return self._failures("doc IN (?*)", list(docs))

    def latest_failures(self, taggers: list[int], limit: int) -> list[Failure]:
        return list(self._failures("tagger IN (?*) ORDER BY retry_at DESC LIMIT ?", taggers, limit))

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
        self, plugins: Mapping[str, list[int]], docs: list[int], due_at: int
    ) -> dict[int, list[str]]:
        """For those of `docs` that need any, the plugins that have yet to tag them.

        Each plugin comes with the taggers whose tags are current for it. A failure needs nothing
        until its retry is due.
        """
        failures = self.failures_of(docs)
        done = {doc: {each.tagger for each in held} for doc, held in self.ask_blocks(docs)}
        for failure in failures:
            if failure.retry_at > due_at:
                done.setdefault(failure.doc, set()).add(failure.tagger)
        nothing: set[int] = set()
        return {
            doc: names
            for doc in docs
            if (names := [n for n in plugins if done.get(doc, nothing).isdisjoint(plugins[n])])
        }

    def docs_touched_by(self, plugins: list[int], after: int, limit: int) -> list[int]:
        """The first docs past `after` that have tags or a failure from one of `plugins`."""
        tagged = (
            doc
            for block in self._blocks_from(after // BLOCK)
            for doc in sorted(block)
            if doc > after and any(each.plugin in plugins for each in block[doc])
        )
        failed = self._session.column(
            "SELECT DISTINCT doc FROM tw_failures "
            "WHERE ns = ? AND doc > ? AND plugin + 0 IN (?*) ORDER BY doc LIMIT ?",
            *(self._ns, after, plugins, limit),
        )
        return sorted({*islice(tagged, limit), *failed})[:limit]

    def write_blocks(
        self, changed: Iterable[int], by_doc: Mapping[int, Mapping[int, Derivation]]
    ) -> None:
        """Rewrite the blocks of `changed` docs. `by_doc` must hold every doc of those blocks."""
        compress, rows, emptied = zstandard.ZstdCompressor(level=1).compress, [], []
        for block in _blocks_of(changed):
            docs = range(block * BLOCK, (block + 1) * BLOCK)
            if held := {doc: [*by_doc[doc].values()] for doc in docs if by_doc.get(doc)}:
                packed = compress(msgspec.msgpack.encode(held))
                rows.append(with_checksum((self._ns, block, packed)))
            else:
                emptied.append(docs[0])
        self.drop_blocks(emptied)
        self._session.execute_many(
            "INSERT INTO tw_derivations VALUES (?, ?, ?, ?) ON CONFLICT (ns, block) "
            "DO UPDATE SET tags = excluded.tags, checksum = excluded.checksum",
            rows,
        )

    def drop_blocks(self, docs: Iterable[int]) -> None:
        if blocks := _blocks_of(docs):
            self._session.execute(f"DELETE {_BLOCKS}", self._ns, blocks)

    def add_to_tallies(self, gains: Counter[int]) -> None:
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
        """The docs that have tags or failures but no record."""
        failed = self._session.value(f"SELECT count(DISTINCT doc) {_ORPHANED_FAILURES}", self._ns)
        return int(failed) + sum(
            len(block.keys() - live) for _, block, live in self._with_records()
        )

    def drop_orphans_and_recount(self) -> None:
        self._session.execute(f"DELETE {_ORPHANED_FAILURES}", self._ns)
        tallies: Counter[int] = Counter()
        for number, block, live in self._with_records():
            kept = {doc: {each.plugin: each for each in block[doc]} for doc in block if doc in live}
            tallies.update(each.tagger for held in kept.values() for each in held.values())
            if not block or len(kept) < len(block):
                self.write_blocks([number * BLOCK], kept)
        self._session.execute("DELETE FROM tw_tallies WHERE ns = ?", self._ns)
        self.add_to_tallies(tallies)

    def _with_records(self) -> Iterator[tuple[int, ByDoc, set[int]]]:
        """Each block's number, its derivations (none if it is damaged) and its live docs."""
        sql = "SELECT doc FROM tw_records WHERE ns = ? AND doc >= ? AND doc < ?"
        for rows in self._pages(0):
            first, last = rows[0][1], rows[-1][1]
            live = set(self._session.column(sql, self._ns, first * BLOCK, (last + 1) * BLOCK))
            for row in rows:
                yield row[1], _unpacked(row[2]) if is_intact(row) else {}, live

    def _blocks_from(self, first: int) -> Iterator[ByDoc]:
        return (_unpacked(row[2]) for rows in self._pages(first) for row in rows)

    def _pages(self, first: int) -> Iterator[list[Any]]:
        sql = "SELECT * FROM tw_derivations WHERE ns = ? AND block >= ? ORDER BY block LIMIT 64"
        while rows := self._session.rows(sql, self._ns, first):
            yield rows
            first = rows[-1][1] + 1

    def _failures(self, condition: str, *values: Any) -> Iterator[Failure]:
        sql = f"SELECT {', '.join(Failure._fields)} FROM tw_failures WHERE ns = ? AND {condition}"
        return map(Failure._make, lazily(self._session.execute(sql, self._ns, *values)))


def namespaces_behind(session: Session, taggers: list[int]) -> list[str]:
    """The namespaces with records that none of `taggers` has tagged."""
    return session.column(
        "SELECT name FROM tw_namespaces n WHERE records > (SELECT coalesce(sum(t.records), 0) "
        "FROM tw_tallies t WHERE t.ns = n.ns AND t.tagger IN (?*))",
        taggers,
    )


def _blocks_of(docs: Iterable[int]) -> list[int]:
    return sorted({doc // BLOCK for doc in docs})


def _unpacked(packed: bytes) -> ByDoc:
    try:
        return _decoder.decode(zstandard.decompress(packed))
    except (zstandard.ZstdError, msgspec.DecodeError):
        raise StoreError("stored tags are damaged; run 'tagwell check --repair'") from None
