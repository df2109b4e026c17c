"""Which folders a sync covers, and with which options."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from tagwell import ImportOptions, InputError, Memory, Problem
from tagwell_importers.origins import printable
from tagwell_importers.problems import listed
from tagwell_importers.reporting import Reporter
from tagwell_importers.settings import expand
from tagwell_importers.sources.files import DiskFile, DiskFolder
from tagwell_importers.sources.walk import Walk
from tagwell_importers.syncing.ledger import ONE_RUN, Ledger, with_remembered
from tagwell_importers.syncing.mirror import Mirror

NO_FOLDERS = "this namespace mirrors no folder yet; name one"
OPTIONS_UNKNOWN = (
    "an earlier release synced it, and did not keep its options; "
    "sync it once by name, with the options that you gave it then"
)


@dataclass
class Sync:
    memory: Memory
    folder: str | None
    """As the user named it. None is every folder that the namespace mirrors."""
    options: ImportOptions
    dry_run: bool
    allow_empty: bool
    reset: bool
    workers: dict[str, Any]

    def __post_init__(self) -> None:
        given = [k for k, value in self.options.items() if value is not None and k not in ONE_RUN]
        if self.folder is None and (given or self.reset or self.allow_empty):
            raise InputError("each folder has its own options, so name the one that these are for")

    def paths(self) -> list[Path]:
        if self.folder is not None:
            return [Path(expand(self.folder)).resolve()]
        return [Path(each) for each in Ledger(self.memory, dry_run=True).folders]

    def run(self, reporter: Reporter) -> None:
        ledger = Ledger(self.memory, dry_run=self.dry_run)
        if self.folder is not None:
            self._mirror(self.folder, ledger, reporter)
            return
        if not ledger.folders:
            raise InputError(NO_FOLDERS)
        for path, folder in sorted(ledger.folders.items()):
            # One folder that is unplugged does not keep the others from being synced.
            if folder.options is None:
                reporter.note(Problem(path, OPTIONS_UNKNOWN))
            elif not Path(path).is_dir():
                cause = "it does not exist, or is not mounted; --forget stops mirroring it"
                reporter.note(Problem(path, cause))
            else:
                try:
                    self._mirror(path, ledger, reporter)
                except InputError as error:
                    reporter.note(Problem(path, str(error)))

    def forget(self) -> None:
        if self.folder is None:
            raise InputError("name the folder to forget")
        ledger, path = Ledger(self.memory, dry_run=self.dry_run), printable(self.paths()[0])
        if path not in ledger.folders:
            raise InputError(f"this namespace does not mirror {self.folder!r}")
        ledger.forget(path)

    def _refuse_if_any_were_excluded(self, folder: Path, ledger: Ledger) -> None:
        """Notes that were there at an earlier release's sync, and that it left out."""
        notes = ledger.of_folder(printable(folder))
        if not (ids := next((ledger.notes[note] for note in notes), None)):
            return
        synced_at = self.memory.history(min(ids), limit=1)[0].changed_at.timestamp()
        left_out = [
            path
            for file, path, _ in Walk(DiskFolder(folder, "utf-8"), ()).files
            if file.suffix == ".md" and file.size and path not in notes
            if cast(DiskFile, file).stat.st_ctime < synced_at
        ]
        if left_out:
            raise InputError(
                f"an earlier release left out {listed(left_out, len(left_out))}, and did not keep "
                "its options; nothing was changed. Give --exclude again, or --reset to read them"
            )

    def _mirror(self, name: str, ledger: Ledger, reporter: Reporter) -> None:
        path = Path(expand(name))
        if not os.fspath(name) or not path.is_dir():
            cause = "is not a folder" if path.is_file() else "does not exist, or is not mounted"
            raise InputError(f"{name!r} {cause}; nothing was changed")
        ledger.follow_move(location := path.resolve())
        if printable(location) not in ledger.folders:
            _refuse_if_synced_from_above(name, Path(printable(location)), ledger)
        remembered: dict[str, Any] = {}
        if (known := ledger.folders.get(printable(location))) and not self.reset:
            remembered = known.options or {}
            if known.options is None:
                remembered = {"split": ledger.has_split_notes(known.path)}
                if self.options.get("exclude") is None:
                    self._refuse_if_any_were_excluded(location, ledger)
        options = with_remembered(remembered, self.options)
        mirror = Mirror(self.memory, path, options, ledger, reporter, dry_run=self.dry_run)
        mirror.run(allow_empty=self.allow_empty, workers=self.workers)


def _refuse_if_synced_from_above(name: str, folder: Path, ledger: Ledger) -> None:
    for above in filter(folder.is_relative_to, ledger.folders):
        if any(Path(above, note).is_relative_to(folder) for note in ledger.of_folder(above)):
            raise InputError(
                f"the notes in {name!r} are synced with {above}; nothing was changed. "
                "Sync that folder, with --exclude if this one is to be synced by itself"
            )
