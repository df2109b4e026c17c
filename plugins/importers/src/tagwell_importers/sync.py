"""Making a memory mirror a folder of notes.

For each note, the memory's state holds the folder that it came from, the ids of its records, and
a stamp that changes with the file. A note is read again only if its stamp differs.
"""

import os
import time
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, cast

from xxhash import xxh3_64_hexdigest

from tagwell import Draft, Imported, ImportOptions, InputError, Memory, Problem
from tagwell_importers.documents.base import DocumentImporter, id_from_path
from tagwell_importers.items import DocumentDrafts
from tagwell_importers.notes.vaults import vault_of
from tagwell_importers.reading import Reader
from tagwell_importers.sources.files import DiskFile, DiskFolder
from tagwell_importers.sources.walk import Walk
from tagwell_importers.storing import (
    Reporter,
    parts_in_thread,
    stored_record,
    with_earliest_time,
)

STATE_SCOPE = "tagwell.sync"
# Raise it when the same file would give other records, so that every note is read again.
READER_VERSION = 2
RECORDS_PER_STATE_WRITE = 500
SECOND_NS = 10**9

_fields = attrgetter("content", "thread", "written_at", "data", "supersedes", "expires_at")


class Entry(NamedTuple):
    folder: str
    mount: str
    """The mount point that the file was under."""
    stamp: str | None
    """None until the records are known to match the file."""
    ids: list[str]


class Note(NamedTuple):
    file: DiskFile
    importer: DocumentImporter
    stamp: str | None


class Sync:
    def __init__(
        self,
        memory: Memory,
        folder: Path,
        reader: Reader,
        reporter: Reporter,
        options: ImportOptions,
    ) -> None:
        self._memory, self._reader, self._reporter = memory, reader, reporter
        self._top = DiskFolder(folder, reader.settings.encoding)
        self._folder = _printable(self._top.location)
        self._state = memory.state(STATE_SCOPE)
        self._entries = {key: Entry(*value) for key, value in self._state.items()}
        self._read: dict[str, Entry] = {}
        given = sorted((k, v) for k, v in options.items() if v and k != "exclude")
        self._options = f"{READER_VERSION} {given}"
        self._started = time.time_ns()
        self._mount_of = cache(_mount_point)

    def run(self, *, dry_run: bool, allow_empty: bool, workers: dict[str, Any]) -> None:
        walk = Walk(self._top, self._reader.settings.exclude)
        if problem := walk.unreadable.get(""):
            raise InputError(f"{problem}; nothing was changed")
        notes = self._notes(walk)
        self._follow_move(notes)
        gone = self._gone(walk, notes)
        if not allow_empty:
            self._refuse_if_unmounted(walk, notes, gone)
        for reason in "hidden", "excluded", "the vault's own files":
            walk.passed_over.pop(reason, None)
        for problem in walk.problems():
            self._reporter.note(problem)

        self._warn_of_imported_copies(notes)
        drafts = self._drafts(self._changed(notes), dry_run)
        self._reporter.add(
            self._compare(drafts) if dry_run else self._memory.ingest(drafts, **workers)
        )

        # An editor that saves by renaming leaves no file for a moment.
        gone = [key for key in gone if not self._has_returned(key)]
        stale = [id_ for key in gone for id_ in self._entries[key].ids]
        for key, entry in self._read.items():
            stale += sorted({*self._entries[key].ids} - {*entry.ids})
        if dry_run:
            self._reporter.report.deleted += len(self._memory.existing(stale))
        elif stale or gone or self._read:
            self._reporter.report.deleted += self._memory.delete(stale) if stale else 0
            self._state.update({key: list(entry) for key, entry in self._read.items()})
            self._state.discard(gone)

    def _notes(self, walk: Walk) -> dict[str, Note]:
        notes, importers = {}, self._reader.importers
        for file, path, _ in walk.files:
            importer = importers.forced or importers.by_suffix.get(file.suffix)
            if isinstance(importer, DocumentImporter):
                on_disk = cast(DiskFile, file)
                notes[id_from_path(path)] = Note(on_disk, importer, self._stamp(on_disk))
            else:
                walk.passed_over["not notes or documents"].append(path)
        return notes

    def _follow_move(self, notes: dict[str, Note]) -> None:
        """Take over from a folder that no longer exists, if one of its very files is here."""
        origins = {
            entry.folder
            for key, entry in self._entries.items()
            if entry.stamp and key in notes and notes[key].stamp == entry.stamp
        }
        moved = {folder for folder in origins if not Path(folder).exists()}
        for key, entry in self._entries.items() if moved else ():
            if entry.folder in moved:
                mount = self._mount_of(self._top.location)
                self._entries[key] = Entry(self._folder, mount, None, entry.ids)

    def _stamp(self, file: DiskFile) -> str | None:
        status, vault = file.stat, vault_of(file.folder)
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        # A second write within one tick of the file system's clock would leave the same stamp.
        tick = 2 * SECOND_NS if changed % SECOND_NS == 0 else SECOND_NS // 50
        if abs(self._started - changed) < tick:
            return None
        settings = vault and (vault.is_logseq, vault.daily_format, vault.journal_title)
        facts = status.st_ino, status.st_size, status.st_mtime_ns, changed, settings
        return xxh3_64_hexdigest(f"{facts} {self._options}".encode(errors="replace"))

    def _gone(self, walk: Walk, notes: dict[str, Note]) -> list[str]:
        """This folder's notes that it no longer has. One that cannot be reached may still exist."""
        unreachable = [*walk.unreadable, *walk.passed_over.get("not a regular file", ())]
        folders = tuple(path for path in unreachable if path.endswith("/"))
        return [
            key
            for key, entry in self._entries.items()
            if entry.folder == self._folder and key not in notes
            if not key.startswith(folders) and key not in unreachable
        ]

    def _refuse_if_unmounted(self, walk: Walk, notes: dict[str, Note], gone: list[str]) -> None:
        advice = "nothing was changed. If the notes are really gone, give --allow-empty"
        if gone and not notes:
            raise InputError(f"no note is left in {self._top.label}, as if unmounted; {advice}")
        for mount in {self._entries[key].mount for key in gone}:
            if not os.path.ismount(mount):
                raise InputError(f"{mount} held notes, and is not mounted; {advice}")

    def _warn_of_imported_copies(self, notes: dict[str, Note]) -> None:
        """`import` names a note by its full path, so syncing that folder stores it twice."""
        new = (key for key in notes if key not in self._entries)
        ids = (id_from_path(f"{self._top.location.as_posix()}/{key}") for key in new)
        if copies := self._memory.existing(each for id_ in ids for each in (id_, f"{id_}#1")):
            cause = (
                f"an earlier import also stored {len(copies):,} of its notes, such as "
                f"{min(copies)!r}; delete those records, or sync to another namespace"
            )
            self._reporter.note(Problem(self._top.label, cause, refused=False))

    def _has_returned(self, key: str) -> bool:
        try:
            changed = (self._top.location / key).stat().st_ctime_ns
        except (OSError, ValueError):
            return False
        return changed > self._started

    def _changed(self, notes: dict[str, Note]) -> dict[str, Note]:
        """The notes to read. The others are counted as unchanged, or refused."""
        same, changed = {}, {}
        for key, note in notes.items():
            entry = self._entries.get(key)
            if entry and entry.folder != self._folder and self._belongs_elsewhere(key, entry):
                cause = f"its id is taken by {entry.folder}/{key}; sync one to another namespace"
                self._reporter.note(Problem(note.file.label, cause))
            elif entry and note.stamp and (entry.folder, entry.stamp) == (self._folder, note.stamp):
                same[key] = entry.ids
            else:
                changed[key] = note
        # A record that was deleted by hand comes back, since its file is still there.
        present = self._memory.existing(id_ for ids in same.values() for id_ in ids)
        for key, ids in same.items():
            if present.issuperset(ids):
                self._reporter.report.unchanged += len(ids)
            else:
                changed[key] = notes[key]
        self._reader.expect(note.file for note in changed.values())
        return changed

    def _belongs_elsewhere(self, key: str, entry: Entry) -> bool:
        """False if the other folder has moved here, or no longer has the note."""
        try:
            return not Path(entry.folder).samefile(self._top.location) and (
                Path(entry.folder, key).exists()
            )
        except OSError:
            return False

    def _drafts(self, notes: dict[str, Note], dry_run: bool) -> Iterator[Draft]:
        # `import --split --root` may have left parts of a note that is new to sync.
        imported = self._memory.existing(f"{key}#1" for key in notes if key not in self._entries)
        keys: list[str] = []
        drafts: list[Draft] = []
        for number, (key, note) in enumerate(notes.items(), 1):
            drafts += self._read_note(key, note, f"{key}#1" in imported)
            keys += [key] * (key in self._read)
            if len(drafts) >= RECORDS_PER_STATE_WRITE or number == len(notes):
                # The ids are stored first, so that an interrupted sync loses track of no record.
                if keys and not dry_run:
                    self._state.update({each: list(self._entries[each]) for each in keys})
                yield from drafts
                keys, drafts = [], []

    def _read_note(self, key: str, note: Note, was_imported: bool) -> Iterator[Draft]:
        reading = self._reader.document(note.importer, note.file, key)
        for item in self._reader.guarded(note.file, reading, named=False):
            if isinstance(item, Problem):
                self._reporter.note(item)
            elif isinstance(item, DocumentDrafts):
                ids = [record["id"] for record in item.document.records]
                before = self._entries[key].ids if key in self._entries else []
                if was_imported:
                    before = [f"{key}#{n}" for n in parts_in_thread(self._memory, key)]
                mount = self._mount_of((self._top.location / key).parent)
                self._entries[key] = Entry(self._folder, mount, None, sorted({*before, *ids}))
                self._read[key] = Entry(self._folder, mount, note.stamp, ids)
                self._reporter.advance(len(ids))
                yield from with_earliest_time(self._memory, item)

    def _compare(self, drafts: Iterator[Draft]) -> Imported:
        """What `ingest` would report."""
        counts = Imported()
        for draft in drafts:
            if not (old := stored_record(self._memory, draft.id or "")):
                counts.added += 1
            elif {*old.properties} == {*draft.properties} and _fields(old) == _fields(draft):
                counts.unchanged += 1
            else:
                counts.updated += 1
        return counts


def _mount_point(path: Path) -> str:
    return _printable(
        next(each for each in (path, *path.parents) if os.path.ismount(each) or each == each.parent)
    )


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
