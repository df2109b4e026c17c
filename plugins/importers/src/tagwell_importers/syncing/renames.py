"""Giving a new note the records that it had under another name, or from an import."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from tagwell import InputError, Memory, Record
from tagwell_importers.documents.base import id_from_path
from tagwell_importers.former_parts import rename_part
from tagwell_importers.origins import digest_of, printable
from tagwell_importers.resemblance import resembles
from tagwell_importers.storing import parts_in_thread
from tagwell_importers.syncing.ledger import Entry, Ledger
from tagwell_importers.syncing.notes import Note, read_text, stored_text

PART = re.compile(r"#\d+$")


class Renames:
    def __init__(self, memory: Memory, ledger: Ledger, *, dry_run: bool) -> None:
        self._memory, self._ledger, self._dry_run = memory, ledger, dry_run
        self._unmoved: dict[str, str] = {}
        """In a dry run: for each id that a record would move to, the one that it still has."""

    def stored(self, ids: list[str]) -> dict[str, Record]:
        """The records that have these ids, or would have if this were not a dry run."""
        found = self._memory.get_many([self._unmoved.get(id_, id_) for id_ in ids])
        return {id_: found[was] for id_ in ids if (was := self._unmoved.get(id_, id_)) in found}

    def follow(self, gone: dict[str, Entry], changed: dict[str, Note]) -> None:
        """Move the records, and take each note that has moved out of `gone`."""
        leads: defaultdict[str | int, list[str]] = defaultdict(list)
        for key, entry in gone.items():
            for lead in entry.digest, entry.inode, Path(key).name:
                leads[lead].append(key)
        new = {key: note for key, note in changed.items() if not self._ledger.first(key)}
        for key, note in new.items() if gone else ():
            digest, name = digest_of(Path(note.file.label)), Path(key).name
            copies = sorted(leads[digest] if digest else (), key=lambda k: Path(k).name != name)
            # File systems reuse inodes, and folders reuse names, so the text must agree too.
            edited = (k for k in leads[note.file.stat.st_ino] + leads[name] if k in gone)
            old = next((k for k in copies if k in gone), None) or next(
                (k for k in edited if self._is_edit_of(k, note)), None
            )
            if old and self._move(old, key):
                del gone[old]

    def take_over(self, changed: dict[str, Note], entry_of: Callable[[str, Note], Entry]) -> None:
        """Move what an import made of each new note to the ids that sync gives it."""
        new = {key: note for key, note in changed.items() if not self._ledger.first(key)}
        candidates = {key: self._ids_if_imported(note) for key, note in new.items()}
        stored = self._memory.existing(id_ for ids in candidates.values() for id_ in ids)
        for key, ids in candidates.items():
            if found := stored.intersection(ids):
                for whole in [id_.removesuffix("#1") for id_ in found if id_.endswith("#1")]:
                    found |= {f"{whole}#{n}" for n in parts_in_thread(self._memory, whole)}
                # A file that was imported under two ids gives up one record for each target.
                sources = {key + "".join(PART.findall(id_)): id_ for id_ in sorted(found)}
                targets = {id_: target for target, id_ in sources.items()}
                self._rename(targets, dict.fromkeys(targets, entry_of(key, new[key])), key)

    def _ids_if_imported(self, note: Note) -> list[str]:
        """An archive or an earlier release leaves no origins, and then its path is tried."""
        id_ = id_from_path(note.file.location.as_posix())
        return self._ledger.imported.get(printable(note.file.location)) or [id_, f"{id_}#1"]

    def _is_edit_of(self, old_key: str, note: Note) -> bool:
        try:
            document = note.importer.document(note.file, old_key)
        except (InputError, OSError):
            return False
        stored = self._memory.get_many(list(self._ledger.notes[old_key]))
        return resembles(stored_text(old_key, stored), read_text(document))

    def _move(self, old_key: str, key: str) -> bool:
        entries = dict(self._ledger.notes[old_key])
        targets = {id_: key + id_.removeprefix(old_key) for id_ in entries}
        return self._rename(targets, entries, key)

    def _rename(self, targets: dict[str, str], entries: dict[str, Entry], key: str) -> bool:
        """`targets` and `entries` are by the ids that the records have now."""
        if self._memory.existing(targets.values()) or self._memory.purged(targets.values()):
            return False
        moved = {targets[id_]: replace(e, note=key, stamp=None) for id_, e in entries.items()}
        self._ledger.put(moved)
        for id_ in self._memory.existing(list(entries)):
            if self._dry_run:
                self._unmoved[targets[id_]] = id_
            else:
                rename_part(self._memory, id_, targets[id_])
        self._ledger.drop(entries)
        return True
