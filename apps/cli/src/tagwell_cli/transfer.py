"""The commands that bring files in: `import` and `sync`."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import tagwell
from tagwell import ImportReport, InputError, Memory
from tagwell_cli import terminal
from tagwell_cli.file_options import FileOptions, NoteOptions, Properties, Thread
from tagwell_cli.opening import opened, writing
from tagwell_cli.options import Common, Workers
from tagwell_cli.parameters import Argument, Exit, Option
from tagwell_cli.problems import ProblemLog
from tagwell_cli.progress import progress_bar

COUNTS = ("added", "updated", "deleted", "unchanged", "refused", "skipped")
IDS_SHOWN = 5


def import_files(
    common: Common,
    workers: Workers,
    file_options: FileOptions,
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...", help="Files, folders, zips or archives, or - for standard input."
        ),
    ],
    properties: Properties = None,
    thread: Thread = None,
) -> None:
    """Load files, folders and zips, or restore or merge an archive.

    Knows notes, tables, JSON, documents, mail and other products' exports by their content.
    Importing again adds no duplicates. Good rows are stored, each bad one is reported, and then the
    exit status is 1. An archive's records keep their namespaces unless one is named.
    """
    options: dict[str, Any] = dict(file_options.checked(), properties=properties, thread=thread)
    _check_before_creating_a_store([name for name in files if name != "-"], options)
    log = ProblemLog()
    with writing(common, create=True) as memory:
        with progress_bar("Importing") as advance:
            report = memory.import_files(
                files,
                all_namespaces=common.all_namespaces,
                progress=advance,
                on_problem=log.add,
                **vars(workers) | options,
            )
        log.finish()
        _show(report, common)
    if report.refused:
        raise Exit(1)


def sync(
    common: Common,
    workers: Workers,
    note_options: NoteOptions,
    folder: Annotated[
        str | None,
        Argument(
            metavar="FOLDER",
            help="A vault, or any folder of notes; by default, each that was synced before.",
        ),
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Keep running, and sync again after each change.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what would change.")] = False,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Delete the records even if the folder looks unmounted.")
    ] = False,
    reset: Annotated[
        bool, Option("--reset", help="Drop the options that are remembered for the folder.")
    ] = False,
    forget: Annotated[
        bool, Option("--forget", help="Stop mirroring the folder. Its records stay.")
    ] = False,
    properties: Properties = None,
    thread: Thread = None,
) -> None:
    """Make the store mirror a folder's notes and documents.

    Follows edits, renames and deletions, and remembers each folder's options. A note's id is its
    path from FOLDER. Never writes to the folder, and changes only records that came from it.
    """
    options: dict[str, Any] = dict(note_options.checked(), properties=properties, thread=thread)
    if forget:
        with writing(common) as memory:
            memory.sync(folder, forget=True, dry_run=dry_run)
        terminal.note(f"{folder} {'would be' if dry_run else 'is'} forgotten; its records stay")
        return
    _check_before_creating_a_store([] if folder is None else [folder], options)
    log, rounds = ProblemLog(once_each=watch), 0

    def show_round(report: ImportReport) -> None:
        nonlocal rounds
        log.finish()
        if not rounds or report.added or report.updated or report.deleted:
            _show(report, common)
            terminal.flush()
        rounds += 1

    with _untouched(common) if dry_run else writing(common, create=bool(folder)) as memory:
        with ExitStack() as stack:
            report = memory.sync(
                folder,
                dry_run=dry_run,
                allow_empty=allow_empty,
                reset=reset,
                watch=watch and stack.enter_context(_until_stopped()),
                on_sync=show_round if watch else None,
                progress=None if watch else stack.enter_context(progress_bar("Syncing")),
                on_problem=log.add,
                **vars(workers) | options,
            )
        if not watch:
            show_round(report)
    if dry_run:
        terminal.note("this was a dry run, so nothing was changed")
    if report.refused and not watch:
        raise Exit(1)


def _check_before_creating_a_store(names: list[str], options: dict[str, Any]) -> None:
    tagwell.read_files([], **options)
    for name in names:
        try:
            os.stat(os.path.expanduser(name))  # noqa: PTH111, PTH116
        except OSError as error:
            raise InputError(f"cannot read {name!r}: {error.strerror}") from None


@contextmanager
def _untouched(common: Common) -> Iterator[Memory]:
    """The memory as it is, or an empty stand-in if there is no store yet."""
    with ExitStack() as stack:
        try:
            memory = stack.enter_context(opened(common, adopt=False))
        except tagwell.NoStoreError:
            path = Path(stack.enter_context(TemporaryDirectory()), "empty.db")
            memory = stack.enter_context(
                tagwell.open(path, profile=common.profile, background=False)
            )
        yield memory


@contextmanager
def _until_stopped() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM lets the round under way finish."""
    stop = threading.Event()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        stop.set()
        restore()

    for number in before:
        signal.signal(number, handle)
    try:
        yield stop
    finally:
        restore()


def _show(report: ImportReport, common: Common) -> None:
    counts = {name: getattr(report, name) for name in COUNTS}
    lines = [", ".join(f"{n:,} {what}" for what, n in counts.items() if n or what == "added")]
    if report.skipped:
        counts["skipped_by_reason"] = report.skipped_by_reason
        kinds = (f"{reason} ({number:,})" for reason, number in report.skipped_by_reason.items())
        lines.append(terminal.plain(f"skipped: {', '.join(kinds)}"))
    if report.namespaces:
        counts["namespaces"] = report.namespaces
        lines.append(terminal.plain(f"also written to namespaces: {', '.join(report.namespaces)}"))
    if report.replaced and not common.json:
        more = ", ..." * (len(report.replaced) > IDS_SHOWN)
        names = ", ".join(report.replaced[:IDS_SHOWN])
        lines.append(terminal.plain(f"replaced or deleted: {names}{more}"))
    terminal.show_each([counts], lambda _: lines, common.json)
