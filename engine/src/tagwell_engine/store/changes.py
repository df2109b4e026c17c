"""The changes of one transaction: versions, derivations and index entries, saved together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.rows import PURGED, Row, live_version
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.indexes.derivations import Derivation, Failure
from tagwell_engine.store.indexes.indexer import Indexer
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records.current import LAST, Live
from tagwell_engine.store.records.purges import id_hash
from tagwell_engine.store.records.supersessions import Edge
from tagwell_engine.store.tables import Tables

FIRST_RETRY_MICROS = 2_000_000
LONGEST_RETRY_MICROS = 6 * 3600 * 1_000_000
DOCS_WORTH_NEW_STATISTICS = 1024


class Revision(NamedTuple):
    """The versions of one id that a write read, and what they are to be."""

    live: Live | None
    before: Sequence[Row]
    after: Sequence[Row]


class TagChanges:
    """New tags for records that stay as they are. `load` the existing docs that may change."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._indexer = Indexer(tables)
        # Both are by doc, then plugin.
        self._derivations: dict[int, dict[int, Derivation]] = {}
        self._failures: dict[int, dict[int, Failure]] = {}
        self._changed_docs: dict[int, None] = {}
        self._tally_gains: Counter[int] = Counter()
        self._old_failures: list[Failure] = []
        self._new_failures: list[Failure] = []
        self._asked_docs: set[int] = set()
        self._asked_blocks: list[Iterator[tuple[int, list[Derivation]]]] = []
        self._asked_failures: list[Iterator[Failure]] = []

    def ask(self, docs: Iterable[int]) -> None:
        """Queue what `load` will read of these docs, to share a round trip with other reads."""
        if new := set(docs) - self._asked_docs:
            self._asked_docs |= new
            self._tables.ask_registry()
            self._asked_blocks.append(self._tables.derivations.ask_blocks(new))
            self._asked_failures.append(self._tables.derivations.ask_failures(new))

    def load(self, docs: Sequence[int]) -> None:
        self.ask(docs)
        for doc, derivations in chain(*self._asked_blocks):
            self._derivations[doc] = {each.plugin: each for each in derivations}
        for failure in chain(*self._asked_failures):
            self._failures.setdefault(failure.doc, {})[failure.plugin] = failure

    def tags_of(self, doc: int, plugin: int) -> bytes:
        derivation = self._derivations.get(doc, {}).get(plugin)
        return derivation.tags if derivation else NO_TAGS

    def derive(self, live: Live, outcomes: Iterable[tuple[Tagger, Outcome]]) -> None:
        """Store each tagger's tags, or its failure. A failure leaves the old tags in place."""
        doc = live.doc
        held = self._derivations.setdefault(doc, {})
        for (number, plugin, version), outcome in outcomes:
            old = held.get(plugin)
            failure = self._clear_failure(doc, plugin) if self._failures else None
            if isinstance(outcome, bytes):
                held[plugin] = Derivation(plugin, number, outcome)
                self._changed_docs[doc] = None
                self._tally_gains[number] += 1
                if old:
                    self._tally_gains[old.tagger] -= 1
                self._indexer.replace_tags(live, plugin, old.tags if old else NO_TAGS, outcome)
            elif not (old and old.tagger in self._tables.registry.equivalents(version)):
                attempts = failure.attempts + 1 if failure and failure.tagger == number else 1
                wait = min(FIRST_RETRY_MICROS << min(attempts - 1, 20), LONGEST_RETRY_MICROS)
                retry_at = to_micros(now()) + wait
                self._new_failures.append(Failure(doc, plugin, number, attempts, retry_at, outcome))

    def drop(self, live: Live, plugin: int) -> None:
        """Remove all that a plugin made of a record."""
        self._clear_failure(live.doc, plugin)
        if old := self._derivations.get(live.doc, {}).pop(plugin, None):
            self._changed_docs[live.doc] = None
            self._tally_gains[old.tagger] -= 1
            self._indexer.replace_tags(live, plugin, old.tags, NO_TAGS)

    def save(self, *, purge: bool = False) -> None:
        derivations = self._tables.derivations
        derivations.write_blocks(self._changed_docs, self._derivations)
        derivations.add_to_tallies(self._tally_gains)
        derivations.replace_failures(self._old_failures, self._new_failures)
        self._indexer.save(purge=purge)

    def _clear_failure(self, doc: int, plugin: int) -> Failure | None:
        if failure := self._failures.get(doc, {}).pop(plugin, None):
            self._old_failures.append(failure)
        return failure


class Changes(TagChanges):
    """New versions of records, with their tags. `threads` are those that they may be in."""

    def __init__(self, tables: Tables, threads: Iterable[str]) -> None:
        super().__init__(tables)
        self._first_new_doc = tables.namespace.next_doc
        self._asked: dict[str, Iterator[int]] = {
            thread: tables.records.ask_thread_number(thread) for thread in threads
        }
        # New docs join the last block.
        self._asked_blocks.append(tables.derivations.ask_blocks([self._first_new_doc]))
        self._threads: dict[str | None, int] = {None: 0}
        self._old_records: list[Live] = []
        self._new_records: list[Live] = []
        self._archived: list[Row] = []
        self._amended: list[Row] = []
        self._restored: list[Row] = []
        self._markers: list[Row] = []
        self._edges: set[Edge] = set()
        self._unsettled: set[str] = set()
        self._purged_at: dict[str, int] = {}
        self._gone: set[str] = set()
        """The purged ids that have not been added again."""

    @property
    def purges(self) -> bool:
        """Whether anything stored has been purged."""
        return bool(self._purged_at)

    def add(self, rows: Sequence[Row], tags: Mapping[Tagger, Sequence[bytes]]) -> None:
        """What `revise` does for first versions that supersede nothing, with each tagger's tags."""
        self.load([])  # The older docs of the last block, which is written again.
        lives = [self._placed(None, row) for row in rows]
        self._new_records += lives
        self._indexer.add_records(lives)
        by_doc: list[dict[int, Derivation]] = [{} for _ in lives]
        for (number, plugin, _), packed in tags.items():
            for held, each in zip(by_doc, packed, strict=True):
                held[plugin] = Derivation(plugin, number, each)
            self._tally_gains[number] += len(lives)
            self._indexer.add_tags(lives, plugin, packed)
        if tags:
            docs = [live.doc for live in lives]
            self._derivations.update(zip(docs, by_doc, strict=True))
            self._changed_docs |= dict.fromkeys(docs)

    def revise(self, revision: Revision, outcomes: Iterable[tuple[Tagger, Outcome]]) -> None:
        """Store a record's new versions, with what the taggers made of its new state."""
        old, before, after = revision
        row = live_version(after)
        if before or not row or len(after) > 1:
            self._revise_history(revision)
        for version in (*after, old.row) if old else after:
            if version.supersedes:
                self._edges.update((key, version.id) for key in version.superseded_ids())
                self._unsettled.update(version.superseded_ids())
        new = self._placed(old, row) if row else None
        if old == new:
            return
        self._indexer.replace_record(old, new)
        if old:
            self._old_records.append(old)
            self._drop_outdated_tags(old, row)
        if new:
            self._new_records.append(new)
            self.derive(new, outcomes)

    def save_records(self, superseded: Iterable[str], refused: Collection[Edge]) -> dict[str, Row]:
        """Save everything. Returns the rows whose `superseded_by` or `supersedes` changed.

        `superseded` are the revised ids that some record supersedes, and `refused` the new
        supersessions that may not close a cycle.
        """
        tables = self._tables
        for answer in self._asked.values():
            next(answer, None)
        tables.namespace.records += len(self._new_records) - len(self._old_records)
        tables.records.replace(self._old_records, self._new_records)
        tables.history.erase(self._markers)
        tables.history.remove(self._restored)
        tables.history.amend(self._amended)
        tables.history.add(self._archived)
        tables.purges.add({id_hash(marker.id): marker.changed_at for marker in self._markers})
        tables.supersessions.add(self._edges)
        changed: dict[str, Row] = {}
        if self.purges:
            # No version may name an id that is gone, however late a peer's clock dated it.
            purged_at = self._purged_at | dict.fromkeys(self._gone, LAST[0])
            changed |= self._replace(tables.supersessions.forget(purged_at))
        if unsettled := self._unsettled.union(superseded):
            changed |= self._replace(tables.supersessions.settle(unsettled, refused))
        if self._gone:
            tables.supersessions.erase(self._gone)
            sql = "DELETE FROM tw_state WHERE ns = ? AND name IN (?*)"
            tables.session.execute(sql, tables.namespace.ns, list(self._gone))
        self.save(purge=self.purges)
        if self.purges:
            tables.session.note_erasure()
        docs = tables.namespace.next_doc
        doubled = docs.bit_length() > self._first_new_doc.bit_length()
        if doubled and docs >= DOCS_WORTH_NEW_STATISTICS:
            tables.session.note_growth()
        return changed

    def _replace(self, pairs: list[tuple[Live, Live]]) -> dict[str, Row]:
        self._tables.records.replace([old for old, _ in pairs], [new for _, new in pairs])
        for old, new in pairs:
            self._indexer.replace_record(old, new)
        return {new.row.id: new.row for _, new in pairs}

    def _placed(self, old: Live | None, row: Row) -> Live:
        namespace, thread = self._tables.namespace, row.thread
        if thread is not None and thread not in self._threads:
            answer = self._asked.pop(thread, None) or self._tables.records.ask_thread_number(thread)
            if (number := next(answer, None)) is None:
                number = namespace.last_thread = namespace.last_thread + 1
            self._threads[thread] = number
        if old:
            row = row._replace(superseded_by=old.row.superseded_by)
            return Live(old.doc, self._threads[thread], row)
        namespace.next_doc += 1
        return Live(namespace.next_doc - 1, self._threads[thread], row)

    def _revise_history(self, revision: Revision) -> None:
        live, before, after = revision
        stored = {row.key: row for row in (before[:-1] if live else before)}
        if current := live_version(after):
            self._restored += [current] if current.key in stored else []
        for row in after[:-1] if current else after:
            if row.action == PURGED:
                self._note_purge(row, revision)
            elif row.key not in stored:
                self._archived.append(row)
            elif row != stored[row.key]:
                self._amended.append(row)

    def _note_purge(self, marker: Row, revision: Revision) -> None:
        self._markers.append(marker)
        if any(r.action != PURGED and r.born_at <= marker.changed_at for r in revision.before):
            self._purged_at[marker.id] = marker.changed_at
            if len(revision.after) == 1:
                self._gone.add(marker.id)

    def _drop_outdated_tags(self, old: Live, row: Row | None) -> None:
        """No tag outlives what it was made from, even if its plugin is not here to run again."""
        taggers = self._tables.registry.taggers
        for derivation in list(self._derivations.get(old.doc, {}).values()):
            if not (row and row.reads_like(old.row, taggers[derivation.tagger].version)):
                self.drop(old, derivation.plugin)
        self._old_failures += self._failures.pop(old.doc, {}).values()
