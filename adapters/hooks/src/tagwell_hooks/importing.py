"""Importing a client's own transcripts. It only adds what the store has never had."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import tagwell
from tagwell_hooks import storing
from tagwell_hooks.clients import Client
from tagwell_hooks.storing import Fields
from tagwell_importers.coding.importers import read_transcripts
from tagwell_importers.coding.known import was_stored
from tagwell_importers.coding.preferences import ALL_PROJECTS, for_all_projects
from tagwell_importers.coding.transcripts import UNREDACTED_ID

RECORDS_AT_ONCE = 20_000


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    """Always 0. Released programs read it."""
    unchanged: int = 0
    removed: int = 0
    """Left out, because the user had deleted, purged or erased them."""
    refused: int = 0
    skipped: int = 0
    namespaces: list[str] = field(default_factory=list)


@dataclass
class Import:
    store: tagwell.Store
    namespace: str | None
    """Where all records go. None sends each to its project's."""
    only_its_own: bool
    """Whether to leave out the projects that have another namespace."""
    restore: bool
    """Whether to store again what the user has removed."""
    on_problem: Callable[[tagwell.Problem], None]
    report: Report = field(default_factory=Report)

    def run(self, client: Client, paths: list[Path], progress: Callable[..., None]) -> Report:
        # A fork's copies belong to the conversation that came first.
        paths = sorted(paths, key=lambda p: (storing.stored_since(self.store, p.stem), _age(p)))
        waiting: dict[str, list[Fields]] = defaultdict(list)
        records = 0
        files = read_transcripts(client.name, paths, self.store.namespace("default").when)
        for done, entries in enumerate(files, 1):
            for record in self._records(entries):
                home = record.pop("namespace")
                if self.only_its_own and home != self.namespace:
                    continue
                name = self.namespace or home or "default"
                # A turn keeps the id under which the store has had it, though more is redacted now.
                former = record.pop(UNREDACTED_ID, None)
                if former and was_stored(self.store.namespace(name), former):
                    record["id"] = former
                waiting[name].append(record)
                records += 1
                is_per_project = home and self.namespace in (None, home)
                if is_per_project and (preference := for_all_projects(record, home)):
                    waiting[ALL_PROJECTS].append(preference)
            if done == len(paths) or sum(map(len, waiting.values())) >= RECORDS_AT_ONCE:
                self._store(waiting)
                waiting.clear()
            progress(done, len(paths), records)
        return self.report

    def _records(self, entries: Iterator[object]) -> Iterator[Fields]:
        for entry in entries:
            if isinstance(entry, dict):
                yield entry
            elif isinstance(entry, tagwell.Skipped):
                self.report.skipped += entry.entries
            elif isinstance(entry, tagwell.Problem):
                self.report.refused += entry.refused
                self.on_problem(entry)

    def _store(self, waiting: dict[str, list[Fields]]) -> None:
        removed: set[str] = set()
        # A preference for all projects comes last: it is left out if its prompt was removed.
        for name in sorted(waiting, key=lambda name: name == ALL_PROJECTS):
            memory, records = self.store.namespace(name), waiting[name]
            existing = memory.existing(record["id"] for record in records)
            missing = [record for record in records if record["id"] not in existing]
            new = missing if self.restore else list(_never_stored(memory, missing, removed))
            removed |= {each["id"] for each in missing} - {each["id"] for each in new}
            self.report.unchanged += len(existing)
            self.report.removed += len(missing) - len(new)
            if new:
                self.report.added += memory.ingest(new, jobs=None).added
            held = [each for each in records if each["id"] not in removed]
            for record in {each["thread"]: each for each in held}.values():
                storing.note_stored(memory, record)
            if held and name not in self.report.namespaces:
                self.report.namespaces.append(name)


def _never_stored(
    memory: tagwell.Memory, records: list[Fields], removed: set[str]
) -> Iterator[Fields]:
    for session, group in groupby(records, lambda record: record["thread"]):
        if not storing.was_erased(memory, session):
            kept = [each for each in group if each.get("data", {}).get("from_id") not in removed]
            yield from storing.unseen(memory, kept)


def _age(path: Path) -> int:
    return path.lstat().st_mtime_ns
