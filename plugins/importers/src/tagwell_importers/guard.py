"""What an import must not do unasked: undo a removal, or overwrite other data with the same ids."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tagwell import Draft, Memory, Problem, Record, Skipped
from tagwell_importers.coding.known import has_history, names_more_files, was_stored
from tagwell_importers.documents.base import PARTS_PROBED, id_from_path, part_ids
from tagwell_importers.items import DocumentDrafts, EntryDraft, RowDraft
from tagwell_importers.origins import (
    FILES_SCOPE,
    Fingerprints,
    fingerprint,
    key_of,
    mirrored_folders,
    printable,
)
from tagwell_importers.problems import NAMES_SHOWN, listed, quoted
from tagwell_importers.purged import PurgedDocuments
from tagwell_importers.reporting import Reporter
from tagwell_importers.resemblance import resembles
from tagwell_importers.settings import Settings
from tagwell_importers.sources.files import DiskFile, File

TABLES_SCOPE = "tagwell.tables"
BATCH_RECORDS, BATCH_CHARACTERS = 1000, 1 << 20
# Later rows of a table are judged as if nothing were known of their origin.
ROWS_REMEMBERED = 100_000
# A file is still the same table if one in this many of its rows is at all like its record.
ONE_ROW_IN = 5
FAINT_DICE = 0.3
UNKNOWN_TABLE = ""


class Stored(NamedTuple):
    """A document that was let through."""

    ids: list[str]
    file: File


@dataclass
class _Table:
    """A file of rows, as far as it has been read."""

    file: File
    fingerprints: list[bytes] = field(default_factory=list)
    votes: Counter[str] = field(default_factory=Counter)
    """By earlier table: its records that resemble the row with their id, less those that do not."""
    identical: list[bytes] = field(default_factory=list)
    """The fingerprints of unchanged rows, whose votes are counted only if they are needed."""
    shared: int = 0
    """How many of its ids were stored already."""
    related: int = 0
    """How many of those rows have anything in common with their records."""
    refused: dict[str, None] = field(default_factory=dict)

    @cached_property
    def key(self) -> str | None:
        return key_of(self.file.location) if isinstance(self.file, DiskFile) else None

    @property
    def is_saved_over(self) -> bool:
        """Whether it seems to be other data than the file that was at its path before."""
        return self.shared > 1 and self.related * ONE_ROW_IN < self.shared


class Guard:
    """Stands between an import and one namespace."""

    def __init__(self, memory: Memory, settings: Settings, reporter: Reporter) -> None:
        self._memory, self._settings, self._reporter = memory, settings, reporter
        self._tables = Fingerprints(memory, TABLES_SCOPE)
        self._table: _Table | None = None
        self._purged: list[str] = []
        self._purged_count = 0
        self._purged_documents = PurgedDocuments(memory)
        self._synced: list[str] = []
        self._withdrawn: list[str] = []
        self.documents: dict[str, Stored] = {}

    def admit(self, items: Iterable[EntryDraft | RowDraft | DocumentDrafts]) -> Iterator[Draft]:
        """The drafts that may be stored. The others are reported."""
        batch: list[EntryDraft | RowDraft] = []
        size = 0
        for item in items:
            file = item.file if type(item) is RowDraft else None
            is_full = len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS
            if is_full or type(item) is DocumentDrafts or file is not self._file:
                yield from self._batch(batch)
                batch, size = [], 0
                self._turn_to(file)
            if isinstance(item, DocumentDrafts):
                yield from self._document(item)
                continue
            batch.append(item)
            size += len(item.draft.content)
        yield from self._batch(batch)

    def finish(self) -> None:
        self._turn_to(None)
        self._tables.save()
        self._purged_documents.save()
        if self._purged_count:
            self._reporter.note_purged("import", self._purged, self._purged_count)
        if count := len(self._withdrawn):
            self._reporter.note(Skipped("deleted or edited records", count))
            names = listed([quoted(each) for each in self._withdrawn[:NAMES_SHOWN]], count)
            cause = f"skipped, as deleted or edited: {names}; --restore-purged stores them again"
            self._reporter.note(Problem("import", cause, refused=False))
        if synced := self._synced:
            self._reporter.note(Skipped("synced notes", len(synced)))
            cause = f"skipped, as 'tagwell sync' keeps them: {listed(synced, len(synced))}"
            self._reporter.note(Problem("import", cause, refused=False))

    @property
    def _file(self) -> File | None:
        return self._table.file if self._table else None

    def _turn_to(self, file: File | None) -> None:
        if file is self._file:
            return
        if (table := self._table) and table.key and table.fingerprints:
            self._tables.add(table.key, table.fingerprints)
        if table and table.refused:
            count = len(table.refused)
            names = listed([quoted(each) for each in list(table.refused)[:NAMES_SHOWN]], count)
            cause = (
                f"its rows would replace other records that have the same ids: {names}; "
                "keep both with --ignore id or another namespace, or overwrite them with --replace"
            )
            self._reporter.note(Problem(table.file.label, cause))
            self._reporter.report.refused += count - 1
        self._table = _Table(file) if file else None

    def _batch(self, items: list[EntryDraft | RowDraft]) -> list[Draft]:
        if not items:
            return []
        items = [self._as_known(item) if type(item) is EntryDraft else item for item in items]
        drafts = [item.draft for item in items]
        ids = [draft.id or "" for draft in drafts]
        stored = self._memory.get_many(ids)
        barred = self._purged_among([id_ for id_ in ids if id_ not in stored])
        self._note_purged([id_ for id_ in ids if id_ in barred])
        if not self._settings.restore_purged:
            turns = (
                item.draft for item in items if type(item) is EntryDraft and item.is_transcript
            )
            withdrawn = [each.id or "" for each in turns if self._was_withdrawn(each, stored)]
            self._withdrawn += withdrawn
            barred.update(withdrawn)
        table = self._table
        if table and not self._settings.replace:
            clashes = [
                (stored[row.draft.id], row.draft)
                for row in items
                if type(row) is RowDraft and row.draft.id in stored and row.repeats != "this file"
            ]
            table.refused.update(dict.fromkeys(self._other_data(table, clashes)))
            barred |= table.refused.keys() & ids
        if barred:
            drafts = [draft for draft in drafts if draft.id not in barred]
        if table and table.key:
            room = ROWS_REMEMBERED - len(table.fingerprints)
            table.fingerprints += [fingerprint(each.id, each.content) for each in drafts[:room]]
        self._note_replaced(stored, drafts)
        return drafts

    def _as_known(self, item: EntryDraft) -> EntryDraft:
        """A turn keeps the id under which the store has had it, though more is redacted now."""
        if (id_ := item.unredacted_id) and was_stored(self._memory, id_):
            return item._replace(draft=replace(item.draft, id=id_))
        return item

    def _was_withdrawn(self, turn: Draft, stored: dict[str, Record]) -> bool:
        """Whether it was deleted or reworded. The user cannot take it out of its transcript."""
        if old := stored.get(turn.id or ""):
            is_edited = old.version > 1 and old.content != turn.content
            return is_edited and not names_more_files(turn.properties, old)
        return has_history(self._memory, turn.id or "")

    def _other_data(self, table: _Table, clashes: list[tuple[Record, Draft]]) -> list[str]:
        """The ids of the records that these rows are not newer copies of.

        A row may replace a record that its own file wrote, unless another table was saved over
        that file. It may also replace one from another table, if at least half of the ids that the
        two tables share have text that is alike.
        """
        votes = table.votes
        table.shared += len(clashes)
        table.related += sum(_is_related(old, new) for old, new in clashes)
        if all(old.content == new.content for old, new in clashes):
            # The usual second import, which need not load what is known of other tables.
            room = ROWS_REMEMBERED - len(table.identical)
            table.identical += [fingerprint(old.id, old.content) for old, _ in clashes[:room]]
            return []
        while table.identical:
            votes.update(self._tables.holders(table.identical.pop()) or [UNKNOWN_TABLE])
        own = None if table.is_saved_over else table.key
        writers: dict[str, set[str]] = {}
        for old, new in clashes:
            holders = self._tables.holders(fingerprint(old.id, old.content)) or {UNKNOWN_TABLE}
            votes.update(dict.fromkeys(holders, 1 if _is_same_row(old, new) else -1))
            if old.content != new.content and own not in holders:
                writers[old.id] = holders
        return [id_ for id_, holders in writers.items() if all(votes[h] < 0 for h in holders)]

    def _document(self, read: DocumentDrafts) -> list[Draft]:
        document, drafts, file = read
        id_ = document.id
        stored = self._memory.get_many([id_, *part_ids(id_, len(drafts) + 1)])
        in_folders = self._ids_in_synced_folders(file)
        if any(self._is_synced(*each) for each in in_folders.items() if each[1] != id_):
            self._synced.append(file.label)
            return []
        other_ids = [*in_folders.values()]
        if isinstance(file, DiskFile):
            other_ids.append(id_from_path(file.location.as_posix()))
        was_purged = self._purged_documents.check(document, stored, other_ids)
        if was_purged and not self._settings.restore_purged:
            self._note_purged([id_])
            return []
        first = stored.get(id_) or stored.get(f"{id_}#1")
        if first and not (self._settings.replace or self._is_same_file(read, first)):
            if not drafts:
                return []
            if not resembles(self._text_of(id_), "\n\n".join(each.content for each in drafts)):
                cause = (
                    f"it would replace the record {quoted(id_)}, which has other text; "
                    "keep both by renaming it, or overwrite the record with --replace"
                )
                self._reporter.note(Problem(file.label, cause))
                return []
        self.documents[id_] = Stored([draft.id or "" for draft in drafts], file)
        self._note_replaced(stored, drafts)
        if first and drafts and not document.has_own_time and drafts[0].written_at:
            # A file's time moves with each edit, copy and checkout, so the earliest is kept.
            earliest = min(first.written_at, drafts[0].written_at)
            return [replace(draft, written_at=earliest) for draft in drafts]
        return drafts

    @cached_property
    def _mirrored(self) -> list[str]:
        return list(mirrored_folders(self._memory))

    def _ids_in_synced_folders(self, file: File) -> dict[str, str]:
        """For each synced folder that holds the file, the id that sync gives it."""
        if not isinstance(file, DiskFile):
            return {}
        path = Path(printable(file.location))
        above = filter(path.is_relative_to, self._mirrored)
        return {folder: id_from_path(path.relative_to(folder).as_posix()) for folder in above}

    def _is_synced(self, folder: str, id_: str) -> bool:
        origins = self._memory.state(FILES_SCOPE)
        ids = self._memory.existing([id_, f"{id_}#1"])
        return any(origins.get(each, {}).get("folder") == folder for each in ids)

    def _is_same_file(self, read: DocumentDrafts, first: Record) -> bool:
        if read.document.is_named_by_path:
            return True
        origin = self._memory.state(FILES_SCOPE).get(first.id)
        is_on_disk = isinstance(read.file, DiskFile)
        return bool(origin and is_on_disk and origin["path"] == printable(read.file.location or ""))

    def _text_of(self, id_: str) -> str:
        ids = [id_, *part_ids(id_, PARTS_PROBED)]
        stored = self._memory.get_many(ids)
        return "\n\n".join(stored[each].content for each in ids if each in stored)

    def _purged_among(self, ids: list[str]) -> set[str]:
        return set() if self._settings.restore_purged or not ids else self._memory.purged(ids)

    def _note_purged(self, ids: list[str]) -> None:
        self._purged = [*self._purged, *ids][:NAMES_SHOWN]
        self._purged_count += len(ids)

    def _note_replaced(self, stored: dict[str, Record], drafts: list[Draft]) -> None:
        if stored:
            pairs = ((stored.get(draft.id or ""), draft) for draft in drafts)
            self._reporter.note_replaced(
                old.id for old, new in pairs if old and old.content != new.content
            )


def _is_related(old: Record, new: Draft) -> bool:
    return (
        old.content == new.content
        or old.written_at == new.written_at
        or (bool(new.properties) and {*old.properties} == {*new.properties})
        or resembles(old.content, new.content, old.id, FAINT_DICE)
    )


def _is_same_row(old: Record, new: Draft) -> bool:
    # A row that came out of Tagwell, and was edited, still has its time to the microsecond.
    has_same_stamp = old.written_at == new.written_at and old.written_at.microsecond != 0
    return has_same_stamp or resembles(old.content, new.content, old.id)
