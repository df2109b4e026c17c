"""The commands that copy, convert or shrink a store."""

import sys
from typing import Annotated

from tagwell import TagwellError
from tagwell_cli import terminal
from tagwell_cli.opening import open_store, opened
from tagwell_cli.options import Common
from tagwell_cli.parameters import Argument, Option, UsageError
from tagwell_cli.terminal import counted, plain


def export(
    common: Common,
    file: Annotated[
        str, Argument(metavar="FILE", help="The archive to write, or - for standard output.")
    ],
) -> None:
    """Write records and their history, without tags, to an archive.

    Covers all namespaces unless one is named. 'tagwell import' restores or merges the archive.
    """
    if not file:
        raise UsageError("the file's name is empty")
    with opened(common, adopt=False) as memory, terminal.writing():
        target = sys.stdout.buffer if file == "-" else file
        report = memory.export(target, all_namespaces=common.all_namespaces)
    said = f"exported {counted(report.records, 'record')}, {counted(report.versions, 'version')}"
    if file in ("-", "/dev/stdout"):
        terminal.note(said)
    else:
        terminal.show_each([report], lambda _: [said], common.json)


def backup(
    common: Common, file: Annotated[str, Argument(metavar="FILE", help="The copy to write.")]
) -> None:
    """Copy the whole store, tags included, to a SQLite file.

    The store may be in use meanwhile. The copy is a store of its own: open it with --store.
    """
    if file in ("", "-"):
        raise UsageError("a backup needs a file's name; 'tagwell export -' writes to a pipe")
    with open_store(common, adopt=False) as store:
        path = store.backup(file)
    row = {"path": str(path), "bytes": path.stat().st_size}
    terminal.show_each([row], lambda _: [plain(f"backed up to {path}")], common.json)


def erase(
    common: Common,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a namespace and its history, for good.

    Name it with --namespace. Asks first, unless --yes is given.
    """
    if (name := common.namespace) is None:
        raise UsageError("name the namespace to erase, with --namespace")
    with open_store(common, adopt=False) as store:
        size = store.namespaces().get(name)
        if size is None:
            terminal.warn(f"the store has no namespace named {name!r}")
        elif not yes:
            terminal.note(f"Erase {name!r}, its {counted(size, 'record')} and all history? [y/N]")
            if sys.stdin.buffer.readline(100).strip().lower() not in (b"y", b"yes"):
                raise TagwellError("nothing was erased; answer y, or add --yes")
        # If it has been created since we looked, nobody has agreed to erase it.
        erased = store.erase(name) if yes or size is not None else 0
    said = f"erased {counted(erased, 'record')}"
    terminal.show_each([{"namespace": name, "erased": erased}], lambda _: [said], common.json)


def compact(common: Common) -> None:
    """Give the space of deleted data back to the disk. Writers wait meanwhile."""
    with open_store(common, adopt=False) as store:
        report = store.compact()
    said = f"compacted from {report.bytes_before:,} to {report.bytes_after:,} bytes"
    terminal.show_each([report], lambda _: [said], common.json)


def migrate(common: Common) -> None:
    """Convert a store of an older format.

    Shows each table's rows before and after.
    """
    with opened(common, adopt=True) as memory:
        if not (report := memory.migrated):
            terminal.note(f"the store already has format {memory.status().format}")
            return
        terminal.show_table(
            report.tables,
            {
                "table": lambda count: count.table,
                "before": lambda count: count.before or 0,
                "after": lambda count: count.after,
            },
            common.json,
        )
