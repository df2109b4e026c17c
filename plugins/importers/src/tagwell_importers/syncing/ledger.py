"""What sync remembers: each folder with its options, and the file behind each record."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from tagwell import ImportOptions, Memory
from tagwell_importers.origins import (
    FILES_SCOPE,
    FOLDERS_SCOPE,
    Origin,
    digest_of,
    key_of,
    printable,
)
from tagwell_importers.settings import Settings
from tagwell_importers.syncing.merging import Base

# Earlier releases kept a note's folder, mount point, stamp and ids here, under its path.
OLD_SCOPE = "tagwell.sync"
# Consent is given for one run, so these are never remembered.
ONE_RUN = ("replace", "restore_purged")


class Entry(Origin, kw_only=True):
    """One synced record. A note in parts has an entry for each."""

    folder: str
    note: str
    """Its path from the folder."""
    mount: str
    """The mount point that the file was under."""
    inode: int = 0
    stamp: str | None = None
    """Changes with the file and the options. None until the record is known to match them."""
    base: Base | None = None


class Folder(msgspec.Struct):
    path: str
    options: dict[str, Any] | None = None
    """None if it was last synced by a release that did not keep them."""


class Ledger:
    def __init__(self, memory: Memory, *, dry_run: bool) -> None:
        self._memory, self._dry_run = memory, dry_run
        self._files, self._folders = memory.state(FILES_SCOPE), memory.state(FOLDERS_SCOPE)
        self.folders = {
            value["path"]: msgspec.convert(value, Folder) for _, value in self._folders.items()
        }
        self.notes: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        """By a note's path from its folder, the entry of each of its records."""
        self.imported: defaultdict[str, list[str]] = defaultdict(list)
        """By a file's full path, the ids of the records that an import made of it."""
        for id_, value in self._files.items():
            if "folder" in value:
                self.notes[value["note"]][id_] = msgspec.convert(value, Entry)
            else:
                self.imported[value["path"]].append(id_)
        self._convert_old_entries()

    def first(self, note: str) -> Entry | None:
        return next(iter(self.notes.get(note, {}).values()), None)

    def of_folder(self, folder: str) -> dict[str, Entry]:
        """An entry for each of its notes."""
        firsts = ((note, self.first(note)) for note in self.notes)
        return {note: entry for note, entry in firsts if entry and entry.folder == folder}

    def put(self, entries: Mapping[str, Entry]) -> None:
        for id_, entry in entries.items():
            self.notes[entry.note][id_] = entry
        if entries and not self._dry_run:
            self._files.update({id_: entry.to_json() for id_, entry in entries.items()})

    def drop(self, entries: Mapping[str, Entry]) -> None:
        for id_, entry in entries.items():
            self.notes[entry.note].pop(id_, None)
        if entries and not self._dry_run:
            self._files.discard(list(entries))

    def remember(self, folder: Folder) -> None:
        if self.folders.get(folder.path) != folder and not self._dry_run:
            self._folders[key_of(folder.path)] = msgspec.to_builtins(folder)
        self.folders[folder.path] = folder

    def forget(self, folder: str) -> None:
        self.drop(self._entries(self.of_folder(folder)))
        del self.folders[folder]
        if not self._dry_run:
            self._folders.discard([key_of(folder)])

    def has_split_notes(self, folder: str) -> bool:
        notes = (note for note in self.of_folder(folder) if note.endswith((".md", ".txt")))
        return any(note not in self.notes[note] for note in notes)

    def follow_move(self, location: Path) -> None:
        """If a folder that has gone is here now, take over its notes and its options."""
        path = printable(location)
        for old in [] if path in self.folders else list(self.folders.values()):
            notes = self.of_folder(old.path)
            if not os.path.lexists(old.path) and _are_here(notes, location):
                changes = {"folder": path, "mount": mount_point(location), "stamp": None}
                self.remember(replace(old, path=path))
                self.put({i: replace(e, **changes) for i, e in self._entries(notes).items()})
                self.forget(old.path)
                return

    def _entries(self, notes: Iterable[str]) -> dict[str, Entry]:
        return {id_: entry for note in notes for id_, entry in self.notes[note].items()}

    def _convert_old_entries(self) -> None:
        state = self._memory.state(OLD_SCOPE)
        if not (old := state.items()):
            return
        live = self._memory.existing(id_ for _, (*_, ids) in old for id_ in ids)
        entries: dict[str, Entry] = {}
        for note, (folder, mount, _, ids) in old:
            self.remember(self.folders.get(folder) or Folder(folder))
            unknown: dict[str, Any] = {"size": -1, "modified": 0, "digest": ""}
            entry = Entry(path=f"{folder}/{note}", folder=folder, note=note, mount=mount, **unknown)
            entries |= dict.fromkeys(live.intersection(ids), entry)
        self.put(entries)
        if not self._dry_run:
            state.discard([note for note, _ in old])


def with_remembered(remembered: Mapping[str, Any], given: ImportOptions) -> ImportOptions:
    """The options of this sync, as JSON. Patterns to exclude add up, unless `exclude` is empty."""
    settings = Settings(given)
    plain: dict[str, Any] = {
        **given,
        "map": [f"{field}={column}" for column, field in settings.roles.mapped],
        "keep": settings.roles.kept,
        "ignore": settings.roles.ignored,
        "properties": settings.properties,
        "exclude": settings.exclude,
    }
    if settings.exclude:
        earlier = (each for each in remembered.get("exclude", ()) if each not in settings.exclude)
        plain["exclude"] = [*earlier, *settings.exclude]
    options = {**remembered, **{name: plain[name] for name, v in given.items() if v is not None}}
    return cast(ImportOptions, {name: value for name, value in options.items() if value})


def mount_point(path: Path) -> str:
    places = (path, *path.parents)
    return printable(next(each for each in places if os.path.ismount(each) or each == each.parent))


def _are_here(notes: Mapping[str, Entry], location: Path) -> bool:
    """Whether these are the very files, or mostly copies of files whose disk is still there."""
    copies = 0
    for note, entry in notes.items():
        if not (path := location / note).is_file():
            continue
        status = path.stat()
        if (status.st_ino, status.st_mtime_ns) == (entry.inode, entry.modified):
            return True
        copies += os.path.ismount(entry.mount) and digest_of(path) == entry.digest
    return 2 * copies > len(notes)
