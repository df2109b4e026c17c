"""Importing files, and mirroring folders."""

import os
import threading
from collections.abc import Callable, Iterable
from typing import Unpack

from tagwell.contracts.importing import File, ImportOptions, ImportReport, NoteFile, Problem
from tagwell.contracts.paths import checked_path
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.writing.arguments import checked_flag


class FileOperations(Operations):
    def import_files(
        self,
        paths: File | Iterable[File],
        *,
        name: str | None = None,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int | None, int], None] | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **options: Unpack[ImportOptions],
    ) -> ImportReport:
        """Store the records in files. Bad rows are reported; importing again adds no duplicates.

        Args:
            paths: Files, folders, zips, `-` for standard input, or files open in binary mode.
            name: The name of an open file, which gives a document its format and its id.
            all_namespaces: Let records go to the namespaces that they came from, as an archive's.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Is given the bytes read, their total if it is known, and the records so far.
            on_problem: Is given each refusal and warning as it arises.
            options: How to read the files; see `ImportOptions`.
        """
        from tagwell_engine.files import implementation

        how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
        all_namespaces = checked_flag(all_namespaces, "all_namespaces")
        return implementation().import_files(
            self, paths, name, options, all_namespaces=all_namespaces, **how
        )

    def sync(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        dry_run: bool = False,
        allow_empty: bool = False,
        reset: bool = False,
        forget: bool = False,
        watch: bool | threading.Event = False,
        on_sync: Callable[[ImportReport], None] | None = None,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int | None, int], None] | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **options: Unpack[ImportOptions],
    ) -> ImportReport:
        """Mirror a folder's notes and documents. Only records that came from it are changed.

        Args:
            folder: It is never written to. A note's id is its path from here. By default, every
                folder that was synced before.
            dry_run: Only count what would change.
            allow_empty: Delete the records even if the folder looks unmounted.
            reset: Drop the options that are remembered for the folder.
            forget: Only stop mirroring the folder. Its records stay.
            watch: Sync again after each change, for ever, or until this event is set.
            on_sync: Is given the report of each round.
            jobs: As for `import_files`.
            dask: As for `import_files`.
            progress: As for `import_files`.
            on_problem: As for `import_files`.
            options: How to read the files, and which to `exclude`; see `ImportOptions`. They are
                remembered for the folder. Patterns to exclude add up, and `exclude=[]` drops them.
        """
        from tagwell_engine.files import implementation

        how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
        flags = {"dry_run": dry_run, "allow_empty": allow_empty, "reset": reset, "forget": forget}
        flags = {name: checked_flag(flag, name) for name, flag in flags.items()}
        if not isinstance(watch, threading.Event):
            checked_flag(watch, "watch")
        name = None if folder is None else checked_path(folder, "a folder")
        return implementation().sync(
            self, name, options, watch=watch, on_sync=on_sync, **flags, **how
        )

    def file_of(self, id: str) -> NoteFile | None:
        """The file that a record was imported or synced from, and whether it has changed since.

        Args:
            id: The record's id.
        """
        from tagwell_engine.files import note_file

        return note_file(self.state, id)
