"""The bodies of `Memory.import_files`, `Memory.sync` and `tagwell.read_files`, which document them.

The core reaches this module through the entry point group `tagwell.files`.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tagwell import (
    Draft,
    ImportOptions,
    ImportReport,
    InputError,
    Interval,
    Memory,
    Problem,
    Skipped,
)
from tagwell_importers.documents.base import DocumentImporter
from tagwell_importers.items import Archive, DocumentDrafts, Homed
from tagwell_importers.reading import Reader
from tagwell_importers.settings import expand
from tagwell_importers.sources.walk import Named, locate
from tagwell_importers.storing import Import, Progress, Reporter
from tagwell_importers.sync import Sync
from tagwell_importers.watching import changes, persistently


def read_files(
    paths: Named | Iterable[Named],
    name: str | None,
    options: ImportOptions,
    when: Callable[[str], Interval],
) -> Iterator[Draft | Skipped | Problem]:
    # Made here, so that a bad option is refused by the call and not by the first `next`.
    reader = Reader(options, when)

    def items() -> Iterator[Draft | Skipped | Problem]:
        with ExitStack() as stack:
            for item in reader.read(locate(paths, name, reader.settings.encoding, stack)):
                if isinstance(item, Archive):
                    raise InputError(f"{item.file.label} is an archive, which can only be imported")
                if isinstance(item, DocumentDrafts):
                    yield from item.drafts
                else:
                    yield item.draft if isinstance(item, Homed) else item

    return items()


def import_files(
    memory: Memory,
    paths: Named | Iterable[Named],
    name: str | None,
    options: ImportOptions,
    *,
    all_namespaces: bool,
    progress: Progress | None,
    on_problem: Callable[[Problem], None] | None,
    **workers: Any,
) -> ImportReport:
    reader = Reader(options, memory.when)
    reporter = Reporter(reader, progress, on_problem)
    with ExitStack() as stack:
        located = locate(paths, name, reader.settings.encoding, stack)
        Import(memory, reader, reporter, all_namespaces, workers).run(reader.read(located))
    return reporter.finish()


def sync(
    memory: Memory,
    folder: str | os.PathLike[str],
    options: ImportOptions,
    *,
    dry_run: bool,
    allow_empty: bool,
    watch: bool | threading.Event,
    on_sync: Callable[[ImportReport], None] | None,
    progress: Progress | None,
    on_problem: Callable[[Problem], None] | None,
    **workers: Any,
) -> ImportReport:
    path = Path(expand(folder))
    importers = Reader(options, memory.when).importers
    if options.get("root") is not None:
        raise InputError("sync names notes by their path from the folder, so it takes no root")
    if importers.forced and not isinstance(importers.forced, DocumentImporter):
        raise InputError(f"sync reads notes and documents; use import for {options['format']}")

    def once() -> ImportReport:
        if not os.fspath(folder) or not path.is_dir():
            cause = "is not a folder" if path.is_file() else "does not exist, or is not mounted"
            raise InputError(f"{os.fspath(folder)!r} {cause}; nothing was changed")
        reader = Reader(options, memory.when)
        reporter = Reporter(reader, progress, on_problem)
        mirror = Sync(memory, path, reader, reporter, options)
        mirror.run(dry_run=dry_run, allow_empty=allow_empty, workers=workers)
        report = reporter.finish()
        if on_sync:
            on_sync(report)
        return report

    def warn(cause: str) -> None:
        if on_problem:
            on_problem(Problem(str(path), cause, refused=False))

    report = once()
    if watch:
        stop = watch if isinstance(watch, threading.Event) else threading.Event()
        suffixes = [s for s, by in importers.by_suffix.items() if isinstance(by, DocumentImporter)]
        for _ in changes(path.resolve(), suffixes, stop):
            report = persistently(once, stop, warn) or report
    return report
