"""Reading files. The work is done by the distribution `tagwell-importers`."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Unpack

from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import PluginError
from tagwell.contracts.importing import File, ImportOptions, ImportReport, Problem, Skipped
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import DEFAULT, load_profile
from tagwell.pipeline.when import read_when


@cache
def _implementation() -> Any:
    for point in entry_points(group="tagwell.files"):
        return point.load()
    raise PluginError("reading files needs the distribution tagwell-importers; install it")


def read_files(
    paths: File | Iterable[File],
    *,
    name: str | None = None,
    profile: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    **options: Unpack[ImportOptions],
) -> Iterator[Draft | Skipped | Problem]:
    """Read files as `Memory.import_files` does, without a store.

    Args:
        paths: Files, folders, zips, `-` for standard input, or files open in binary mode.
        name: The name of an open file, which gives a document its format and its id.
        profile: The profile that reads times, as for `Store`.
        options: How to read the files; see `ImportOptions`.
    """
    parser = cache(lambda: Pipeline(load_profile(DEFAULT if profile is None else profile)).parser)
    read: Callable[..., Iterator[Draft | Skipped | Problem]] = _implementation().read_files
    return read(paths, name, options, lambda text: read_when(text, parser()))


def import_files(
    self: Any,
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
    """Store the records in files. Bad rows are reported, and importing again adds no duplicates.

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
    how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
    report: ImportReport = _implementation().import_files(
        self, paths, name, options, all_namespaces=all_namespaces, **how
    )
    return report


def sync(
    self: Any,
    folder: str | os.PathLike[str],
    *,
    dry_run: bool = False,
    allow_empty: bool = False,
    watch: bool | threading.Event = False,
    on_sync: Callable[[ImportReport], None] | None = None,
    jobs: int | None = 1,
    dask: str | None = None,
    progress: Callable[[int, int | None, int], None] | None = None,
    on_problem: Callable[[Problem], None] | None = None,
    **options: Unpack[ImportOptions],
) -> ImportReport:
    """Mirror a folder's notes and documents. Only records that came from it are ever deleted.

    Args:
        folder: It is never written to. A note's id is its path from here.
        dry_run: Only count what would change.
        allow_empty: Delete the records even if the folder looks unmounted.
        watch: Sync again after each change, for ever, or until this event is set.
        on_sync: Is given the report of each round.
        jobs: As for `import_files`.
        dask: As for `import_files`.
        progress: As for `import_files`.
        on_problem: As for `import_files`.
        options: How to read the files, and which to `exclude`; see `ImportOptions`.
    """
    how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
    mode = {"dry_run": dry_run, "allow_empty": allow_empty, "watch": watch, "on_sync": on_sync}
    report: ImportReport = _implementation().sync(self, folder, options, **mode, **how)
    return report
