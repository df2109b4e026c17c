"""The bodies of `Memory.import_files`, `Memory.sync` and `tagwell.read_files`, which document them.

The core reaches this module through the entry point group `tagwell.files`.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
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
from tagwell_importers.items import Archive, DocumentDrafts, EntryDraft, RowDraft
from tagwell_importers.reading import Reader
from tagwell_importers.reporting import Progress, Reporter
from tagwell_importers.sources.walk import Named, Unread, locate
from tagwell_importers.storing import Import
from tagwell_importers.syncing.folders import Sync
from tagwell_importers.syncing.watching import changes, persistently

SHARED_ID = "an earlier file of this import has the same id"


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
                elif isinstance(item, RowDraft | EntryDraft):
                    if isinstance(item, RowDraft) and item.repeats == "an earlier file":
                        yield Problem(item.file.label, SHARED_ID, item.line, refused=False)
                    yield item.draft
                elif not isinstance(item, Unread):
                    yield item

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
    reporter = Reporter(progress, on_problem)
    reader = reporter.reader = Reader(options, memory.when)
    with ExitStack() as stack:
        located = locate(paths, name, reader.settings.encoding, stack)
        Import(memory, reader, reporter, all_namespaces, workers).run(reader.read(located))
    return reporter.finish()


def sync(
    memory: Memory,
    folder: str | None,
    options: ImportOptions,
    *,
    dry_run: bool,
    allow_empty: bool,
    reset: bool,
    forget: bool,
    watch: bool | threading.Event,
    on_sync: Callable[[ImportReport], None] | None,
    progress: Progress | None,
    on_problem: Callable[[Problem], None] | None,
    **workers: Any,
) -> ImportReport:
    importers = Reader(options, memory.when).importers
    if options.get("root") is not None:
        raise InputError("sync names notes by their path from the folder, so it takes no root")
    if importers.forced and not isinstance(importers.forced, DocumentImporter):
        raise InputError(f"sync reads notes and documents; use import for {options['format']}")

    job = Sync(memory, folder, options, dry_run, allow_empty, reset, workers)
    if forget:
        job.forget()
        return ImportReport()

    def once() -> ImportReport:
        job.run(reporter := Reporter(progress, on_problem))
        report = reporter.finish()
        if on_sync:
            on_sync(report)
        return report

    def warn(cause: str) -> None:
        if on_problem:
            on_problem(Problem(folder or "sync", cause, refused=False))

    report = once()
    if watch:
        stop = watch if isinstance(watch, threading.Event) else threading.Event()
        suffixes = [s for s, by in importers.by_suffix.items() if isinstance(by, DocumentImporter)]
        for _ in changes(job.paths(), suffixes, stop):
            report = persistently(once, stop, warn) or report
    return report
