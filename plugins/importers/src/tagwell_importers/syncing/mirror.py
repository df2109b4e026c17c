"""One sync of one folder. A note is read again only if its stamp has changed."""

import os
import time
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from tagwell import Draft, ImportOptions, InputError, Memory, Problem, Record
from tagwell_importers.documents.base import DocumentImporter, id_from_path, part_ids
from tagwell_importers.former_parts import note_former_parts
from tagwell_importers.items import DocumentDrafts
from tagwell_importers.notes.vaults import vault_of
from tagwell_importers.origins import mirrored_folders, printable
from tagwell_importers.problems import quoted
from tagwell_importers.purged import PurgedDocuments
from tagwell_importers.reading import Reader
from tagwell_importers.reporting import Reporter
from tagwell_importers.resemblance import resembles
from tagwell_importers.sources.files import DiskFile, DiskFolder
from tagwell_importers.sources.walk import Walk
from tagwell_importers.storing import parts_in_thread
from tagwell_importers.syncing.ledger import ONE_RUN, Entry, Folder, Ledger, mount_point
from tagwell_importers.syncing.merging import Base, likely_base, merged
from tagwell_importers.syncing.notes import Note, read_text, stored_text
from tagwell_importers.syncing.renames import Renames

# Raise it when the same file would give other records, so that every note is read again.
READER_VERSION = 3
RECORDS_PER_STATE_WRITE = 500
SECOND_NS = 10**9

_fields = attrgetter("content", "thread", "written_at", "data", "supersedes", "expires_at")


class Mirror:
    """A note's *key* is its path from the folder, which is its id or the start of its ids."""

    def __init__(
        self,
        memory: Memory,
        folder: Path,
        options: ImportOptions,
        ledger: Ledger,
        reporter: Reporter,
        *,
        dry_run: bool,
    ) -> None:
        self._memory, self._ledger, self._reporter = memory, ledger, reporter
        self._dry_run = dry_run
        self._reader = reporter.reader = Reader(options, memory.when)
        self._settings = self._reader.settings
        self._top = DiskFolder(folder, self._settings.encoding)
        self._folder = printable(self._top.location)
        self._options = {name: value for name, value in options.items() if name not in ONE_RUN}
        self._recipe = READER_VERSION, sorted((self._options | {"exclude": None}).items())
        self._started = time.time_ns()
        self._mount_of = cache(lambda path: mount_point(path.resolve()))
        self._purged_documents = PurgedDocuments(memory)
        self._purged: list[str] = []
        self._read: dict[str, Entry] = {}
        """By id, the entries to keep once the records are stored."""
        self._stale: dict[str, Entry] = {}
        """By id, the records that their files no longer give."""
        self._renames = Renames(memory, ledger, dry_run=dry_run)

    def run(self, *, allow_empty: bool, workers: dict[str, Any]) -> None:
        others = mirrored_folders(self._memory)
        others.pop(self._folder, None)
        walk = Walk(self._top, self._settings.exclude, mirrored=others)
        if problem := walk.unreadable.get(""):
            raise InputError(f"{problem}; nothing was changed")
        notes = self._notes(walk)
        gone = self._gone(walk, notes)
        if not allow_empty:
            self._refuse_if_unmounted(notes, gone)
        for item in walk.report(quiet=("hidden", "excluded", "the vault's own files")):
            self._reporter.note(item)
        self._ledger.remember(Folder(self._folder, self._options))

        changed = self._changed(notes)
        self._renames.follow(gone, changed)
        self._renames.take_over(changed, self._entry)
        drafts = self._drafts(changed)
        if self._dry_run:
            for _ in drafts:
                pass
        else:
            self._reporter.add(self._memory.ingest(drafts, **workers))
        # An editor that saves by renaming leaves no file for a moment.
        for key in gone:
            self._stale |= {} if self._has_returned(key) else self._ledger.notes[key]
        self._delete_stale()
        self._ledger.put(self._read)
        if not self._dry_run:
            self._purged_documents.save()
        if self._purged:
            self._reporter.note_purged(self._top.label, self._purged, len(self._purged))

    def _warn(self, source: str, cause: str) -> None:
        self._reporter.note(Problem(source, cause, refused=False))

    def _notes(self, walk: Walk) -> dict[str, Note]:
        notes, importers = {}, self._reader.importers
        top = Path(self._folder)
        below = {
            f"{Path(each).relative_to(top).as_posix()}/": each
            for each in sorted(self._ledger.folders, reverse=True)
            if top in Path(each).parents
        }
        # A store may hold a note from both folders already, and then each keeps its own record.
        own = self._ledger.of_folder(self._folder) if below else {}
        for file, path, _ in walk.files:
            importer = importers.forced or importers.by_suffix.get(file.suffix)
            key = id_from_path(path)
            keeper = next((below[each] for each in below if printable(path).startswith(each)), None)
            if keeper and key not in own:
                walk.passed_over[f"synced with {keeper}"].append(path)
            elif isinstance(importer, DocumentImporter):
                on_disk = cast(DiskFile, file)
                notes[key] = Note(on_disk, importer, self._stamp(on_disk))
            else:
                walk.passed_over["not notes or documents"].append(path)
        return notes

    def _stamp(self, file: DiskFile) -> str | None:
        status, vault = file.stat, vault_of(file.folder)
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        # A second write within one tick of the file system's clock would leave the same stamp.
        tick = 2 * SECOND_NS if changed % SECOND_NS == 0 else SECOND_NS // 50
        if abs(self._started - changed) < tick:
            return None
        settings = vault and (vault.is_logseq, vault.daily_format, vault.journal_title)
        facts = status.st_ino, status.st_size, status.st_mtime_ns, changed, settings
        return xxh3_64_hexdigest(f"{facts} {self._recipe}".encode(errors="replace"))

    def _gone(self, walk: Walk, notes: dict[str, Note]) -> dict[str, Entry]:
        """This folder's notes that it no longer has. One that cannot be reached may still exist."""
        unreachable = [*walk.unreadable, *walk.passed_over.get("not a regular file", ())]
        prefixes = tuple(f"{path.removesuffix('/')}/" for path in unreachable)
        return {
            key: entry
            for key, entry in self._ledger.of_folder(self._folder).items()
            if key not in notes and not f"{key}/".startswith(prefixes)
        }

    def _refuse_if_unmounted(self, notes: dict[str, Note], gone: dict[str, Entry]) -> None:
        advice = "nothing was changed. If the notes are really gone, give --allow-empty"
        if gone and not notes:
            raise InputError(f"no note is left in {self._top.label}, as if unmounted; {advice}")
        for mount in {entry.mount for entry in gone.values()}:
            if not os.path.ismount(mount):
                raise InputError(f"{mount} held notes, and is not mounted; {advice}")

    def _has_returned(self, key: str) -> bool:
        try:
            changed = (self._top.location / key).stat().st_ctime_ns
        except (OSError, ValueError):
            return False
        return changed > self._started

    def _changed(self, notes: dict[str, Note]) -> dict[str, Note]:
        """The notes to read. The others are counted as unchanged."""
        same = {
            key: entries
            for key, note in notes.items()
            if note.stamp and (entries := self._ledger.notes.get(key))
            if all((e.folder, e.stamp) == (self._folder, note.stamp) for e in entries.values())
        }
        # A record that was deleted by hand comes back, since its file is still there.
        present = self._memory.existing(id_ for ids in same.values() for id_ in ids)
        changed = {}
        for key, note in notes.items():
            is_stored = key in same and present.issuperset(same[key])
            if is_stored and not self._settings.restore_purged:
                self._reporter.report.unchanged += len(same[key])
            else:
                changed[key] = note
        self._reader.expect(note.file for note in changed.values())
        return changed

    def _drafts(self, notes: dict[str, Note]) -> Iterator[Draft]:
        drafts: list[Draft] = []
        for number, (key, note) in enumerate(notes.items(), 1):
            reading = self._reader.document(note.importer, note.file, key)
            for item in self._reader.guarded(note.file, reading, named=False):
                if isinstance(item, Problem):
                    self._reporter.note(item)
                elif isinstance(item, DocumentDrafts):
                    self._reporter.advance(len(item.drafts))
                    drafts += self._take(key, note, item)
            if len(drafts) >= RECORDS_PER_STATE_WRITE or number == len(notes):
                # New ids are noted first, so that an interrupted sync loses track of no record.
                entries = ((draft.id or "", self._read[draft.id or ""]) for draft in drafts)
                new = ((id_, e) for id_, e in entries if id_ not in self._ledger.notes[e.note])
                self._ledger.put({id_: replace(entry, stamp=None) for id_, entry in new})
                yield from drafts
                drafts = []

    def _entry(self, key: str, note: Note) -> Entry:
        return Entry.of(
            note.file,
            folder=self._folder,
            note=key,
            mount=self._mount_of((self._top.location / key).parent),
            inode=note.file.stat.st_ino,
            stamp=note.stamp,
        )

    def _take(self, key: str, note: Note, read: DocumentDrafts) -> list[Draft]:
        """What to store for a note that was read."""
        document, drafts, _ = read
        known, entry = dict(self._ledger.notes[key]), self._entry(key, note)
        stored = self._renames.stored([*known, key, *part_ids(key, max(len(drafts), 1))])
        was_purged = self._purged_documents.check(document, stored, [id_from_path(entry.path)])
        if was_purged and not self._settings.restore_purged:
            self._purged.append(key)
            return []
        if not self._settings.replace and (cause := self._obstacle(entry, read, known, stored)):
            advice = "sync it to another namespace, or overwrite the record with --replace"
            self._reporter.note(Problem(note.file.label, f"{cause}; {advice}"))
            return []
        if not known and _is_read_from(read, stored.get(f"{key}#1")):
            # Parts that `import --split --root`, or an archive, left of this note.
            known = {f"{key}#{n}": entry for n in parts_in_thread(self._memory, key)}
        elif not known and _is_read_from(read, stored.get(key)):
            known = {key: entry}
        given = {draft.id for draft in drafts}
        self._stale |= {id_: old for id_, old in known.items() if id_ not in given}
        if drafts and not document.has_own_time:
            # A file's time moves with each edit, copy and checkout, so the earliest is kept.
            times = [old.base.written_at for old in known.values() if old.base]
            times = times or [stored[id_].written_at for id_ in known if id_ in stored]
            earliest = min(filter(None, [*times, drafts[0].written_at]))
            drafts = [replace(draft, written_at=earliest) for draft in drafts]
        return [self._merged(draft, entry, known, stored) for draft in drafts]

    def _obstacle(
        self, entry: Entry, read: DocumentDrafts, known: dict[str, Entry], stored: dict[str, Record]
    ) -> str | None:
        """Why the note may not have its ids, if they belong to something else."""
        key, owner = entry.note, next(iter(known.values()), None)
        is_alike = cache(lambda: resembles(stored_text(key, stored), read_text(read.document)))
        if owner and owner.folder != self._folder and stored.keys() & known:
            # Another folder gives up only a note that has moved here. Any other may be unplugged.
            has_moved = _has_moved(owner, entry) if owner.digest else is_alike()
            if Path(owner.folder, key).exists() or not has_moved:
                return f"its id is taken by {owner.folder}/{key}"
        for id_ in (draft.id or "" for draft in read.drafts):
            is_foreign = id_ in stored and id_ not in known
            if is_foreign and not (_is_read_from(read, stored[id_]) and is_alike()):
                return f"the record {quoted(id_)} exists, and was not made from this file"
        return None

    def _merged(
        self, new: Draft, entry: Entry, known: dict[str, Entry], stored: dict[str, Record]
    ) -> Draft:
        id_ = new.id or ""
        self._read[id_] = replace(entry, base=Base.of(new))
        record, before = stored.get(id_), known.get(id_)
        if record and before and before.folder == self._folder:
            base = before.base or likely_base(self._memory, new, record)
            is_conflict = base.differs(record, "content") and base.differs(new, "content")
            if is_conflict and record.content != new.content:
                cause = "it replaces text that was edited in Tagwell, which stays in the history"
                self._warn(entry.path, cause)
            new = merged(base, new, record)
        if record and record.content != new.content:
            self._reporter.note_replaced([id_])
        if self._dry_run:
            self._count(new, record)
        return new

    def _count(self, new: Draft, record: Record | None) -> None:
        """What `ingest` would report."""
        if not record:
            self._reporter.report.added += 1
        elif {*record.properties} == {*new.properties} and _fields(record) == _fields(new):
            self._reporter.report.unchanged += 1
        else:
            self._reporter.report.updated += 1

    def _delete_stale(self) -> None:
        doomed = []
        for id_, record in self._renames.stored(list(self._stale)).items():
            if (base := self._stale[id_].base) and base.differs(record, "content"):
                cause = f"the record {quoted(id_)} is kept, since its text was edited in Tagwell"
                self._warn(self._top.label, cause)
            else:
                doomed.append(id_)
        if not self._dry_run:
            firsts = {entry.note: id_ for id_, entry in reversed(self._read.items())}
            losses = ((firsts[e.note], id_) for id_, e in self._stale.items() if e.note in firsts)
            note_former_parts(self._memory, losses)
            if doomed:
                self._memory.delete(doomed)
        self._reporter.report.deleted += len(doomed)
        self._reporter.note_replaced(doomed)
        self._ledger.drop(self._stale)


def _has_moved(old: Entry, new: Entry) -> bool:
    """Whether it is the very file, or a copy of one that has left a folder that is still there."""
    is_there = Path(old.folder).is_dir() and os.path.ismount(old.mount)
    is_same_file = (old.inode, old.modified) == (new.inode, new.modified)
    return old.digest == new.digest and (is_there or is_same_file)


def _is_read_from(read: DocumentDrafts, record: Record | None) -> bool:
    """Whether an importer made the record from this note, as its title shows."""
    if not (record and read.drafts):
        return False
    first = read.drafts[0]
    titles = {each for each in first.properties if each.startswith("title:")}
    return titles <= {*record.properties} if titles else record.content == first.content
