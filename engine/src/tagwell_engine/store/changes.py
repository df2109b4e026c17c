"""The changes of one transaction: versions, derivations and index entries, saved together."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.rows import PURGED, WRITTEN, Row, live_version
from tagwell_engine.store.entries import drop_entries_of
from tagwell_engine.store.indexes.derivations import Derivation
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records.current import LAST, Live
from tagwell_engine.store.records.purges import Marker
from tagwell_engine.store.records.succession import Edge, last_written
from tagwell_engine.store.records.supersessions import Amended, Purged
from tagwell_engine.store.tables import Tables
from tagwell_engine.store.tag_changes import TagChanges

DOCS_WORTH_NEW_STATISTICS = 1024


class Revision(NamedTuple):
    """The versions of one id that a write read, and what they are to be."""

    live: Live | None
    before: Sequence[Row]
    after: Sequence[Row]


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
