"""The changes of one transaction: versions, derivations and index entries, saved together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.rows import PURGED, WRITTEN, Row, live_version
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.entries import drop_entries_of
from tagwell_engine.store.indexes.derivations import Derivation, Failure
from tagwell_engine.store.indexes.indexer import Indexer
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records.current import LAST, Live
from tagwell_engine.store.records.purges import Marker
from tagwell_engine.store.records.succession import Edge, last_written
from tagwell_engine.store.records.supersessions import Amended, Purged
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
        self._removed: list[Row] = []
        self._dropped_lineages: set[tuple[str, int]] = set()
        self._markers: list[Marker] = []
        self._edges: set[Edge] = set()
        self._relinked: set[str] = set()
        """The ids whose revision may change a `superseded_by`, if anything is linked to them."""
        self._first_written: set[str] = set()
        self._purged: dict[str, Purged] = {}
        self._gone: set[str] = set()
        """The purged ids that have no version left."""
        self.purges = False
        """Whether anything stored has been purged."""

    def add(self, rows: Sequence[Row], tags: Mapping[Tagger, Sequence[bytes]]) -> None:
        """What `revise` does for first versions that supersede nothing, with each tagger's tags."""
        self.load([])  # The older docs of the last block, which is written again.
        lives = [self._placed(None, row) for row in rows]
        self._new_records += lives
        self._tables.namespace.versions += len(rows)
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
        self._tables.namespace.versions += _count_versions(after) - _count_versions(before)
        if before or not row or len(after) > 1:
            self._revise_history(revision)
        else:
            self._first_written.add(row.id)
        for version in (*after, old.row) if old else after:
            if version.supersedes:
                self._edges.update((key, version.id) for key in version.superseded_ids())
        is_edit = old and row and after[:-1] == before and old.row.supersedes == row.supersedes
        if not is_edit:
            self._relinked.add(after[-1].id)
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

    def save_records(self, named: Collection[str], refused: Collection[Edge]) -> dict[str, Row]:
        """Save everything. Returns the rows whose `superseded_by` or `supersedes` changed.

        `named` are the revised ids that some record supersedes, and `refused` the new
        supersessions that may not close a cycle.
        """
        tables = self._tables
        for answer in self._asked.values():
            next(answer, None)
        tables.namespace.records += len(self._new_records) - len(self._old_records)
        tables.records.replace(self._old_records, self._new_records)
        tables.history.remove(self._removed)
        tables.history.drop_bases(self._dropped_lineages)
        tables.history.amend(self._amended)
        tables.history.add(self._archived)
        tables.namespace.purges += len(tables.purges.add(self._markers))
        changed = self._save_supersessions(named, refused)
        if self._gone:
            tables.supersessions.erase(self._gone)
            drop_entries_of(tables.session, tables.namespace, self._gone)
        self.save(purge=self.purges)
        if self.purges:
            tables.session.note_erasure()
        docs = tables.namespace.next_doc
        doubled = docs.bit_length() > self._first_new_doc.bit_length()
        if doubled and docs >= DOCS_WORTH_NEW_STATISTICS:
            tables.session.note_growth()
        return changed

    def _save_supersessions(
        self, named: Collection[str], refused: Collection[Edge]
    ) -> dict[str, Row]:
        supersessions = self._tables.supersessions
        supersessions.add(self._edges)
        changed = self._replace(supersessions.forget(self._purged)) if self._purged else {}
        unsettled = self._relinked & {*named, *(new for _, new in self._edges)}
        unsettled.update(*(each.superseded for each in self._purged.values()))
        if not unsettled:
            return changed
        only_new = not named and unsettled <= self._first_written and self._edges == refused
        amended = supersessions.extend(refused) if only_new else None
        return changed | self._replace(amended or supersessions.settle(unsettled, refused))

    def _replace(self, pairs: list[Amended]) -> dict[str, Row]:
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
        for row in after[:-1] if live_version(after) else after:
            old = stored.pop(row.key, None)
            if row.action == PURGED:
                self._markers += [] if old else [Marker.of(row)]
            elif not old:
                self._archived.append(row)
            elif row != old:
                self._amended.append(row)
        self._removed += [row for row in stored.values() if row.action != PURGED]
        kept = {row.born_at for row in after if row.action == WRITTEN}
        self._dropped_lineages |= {
            (row.id, row.born_at)
            for row in before
            if row.action == WRITTEN and row.born_at not in kept
        }
        self._note_purge(revision)

    def _note_purge(self, revision: Revision) -> None:
        _, before, after = revision
        markers = [row for row in after if row.action == PURGED]
        erased = [r for r in before if r.action != PURGED and any(m.purges(r) for m in markers)]
        if not erased:
            return
        self.purges = True
        key, purged_at = erased[0].id, markers[-1].changed_at
        if len(markers) == len(after):
            self._gone.add(key)
            # No version may name an id that is gone, however late a peer's clock dated it.
            purged_at = LAST[0]
        elif any(row.born_at <= purged_at for row in after if row.action != PURGED):
            return  # Another record had this id at the time, and may be the one that is named.
        self._purged[key] = Purged(purged_at, last_written(erased).superseded_ids())

    def _drop_outdated_tags(self, old: Live, row: Row | None) -> None:
        """No tag outlives what it was made from, even if its plugin is not here to run again."""
        taggers = self._tables.registry.taggers
        for derivation in list(self._derivations.get(old.doc, {}).values()):
            if not (row and row.reads_like(old.row, taggers[derivation.tagger].version)):
                self.drop(old, derivation.plugin)
        self._old_failures += self._failures.pop(old.doc, {}).values()


def _count_versions(rows: Iterable[Row]) -> int:
    return sum(row.action != PURGED for row in rows)
