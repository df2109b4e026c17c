"""The commands that copy, convert or shrink a store."""

import sys
from typing import Annotated

from tagwell import NotFoundError, TagwellError
from tagwell_cli import terminal
from tagwell_cli.opening import open_store, opened
from tagwell_cli.options import Common
from tagwell_cli.parameters import Argument, Option, UsageError
from tagwell_cli.terminal import counted, plain

NAMES_SHOWN = 10
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file, whatever it holds.")]


def export(
    common: Common,
    file: Annotated[
        str, Argument(metavar="FILE", help="The archive to write, or - for standard output.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write records and their history, without tags, to an archive.

    Covers all namespaces unless one is named. 'tagwell import' restores or merges the archive.
    """
    if not file:
        raise UsageError("the file's name is empty")
    with opened(common, adopt=False) as memory, terminal.writing():
        name = memory.namespace
        if not (common.all_namespaces or name in memory.store.namespaces(name)):
            raise NotFoundError(f"the store has no namespace named {name!r}")
        target = sys.stdout.buffer if file == "-" else file
        report = memory.export(target, all_namespaces=common.all_namespaces, overwrite=overwrite)
    said = f"exported {counted(report.records, 'record')}, {counted(report.versions, 'version')}"
    if file in ("-", "/dev/stdout"):
        terminal.note(said)
    else:
        terminal.show_each([report], lambda _: [said], common.json)


def backup(
    common: Common,
    file: Annotated[str, Argument(metavar="FILE", help="The copy to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Copy the whole store, tags included, to a SQLite file.

    The store may be in use meanwhile. The copy is a store of its own: open it with --store.
    """
    if file in ("", "-"):
        raise UsageError("a backup needs a file's name; 'tagwell export -' writes to a pipe")
    with open_store(common, adopt=False) as store:
        path = store.backup(file, overwrite=overwrite)
    row = {"path": str(path), "bytes": path.stat().st_size}
    terminal.show_each([row], lambda _: [plain(f"backed up to {path}")], common.json)


def erase(
    common: Common,
    prefix: Annotated[
        str | None, Option(metavar="TEXT", help="Erase every namespace whose name starts so.")
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a namespace, its history and its tokens, for good.

    Name it with --namespace, or several with --prefix. Asks first, unless --yes is given.
    """
    name = common.namespace if prefix is None else prefix
    if not name:
        raise UsageError("name the namespace to erase, with --namespace or --prefix")
    if prefix is not None and common.namespace is not None:
        raise UsageError("give --prefix or a namespace, not both; TAGWELL_NAMESPACE names one too")
    with open_store(common, adopt=False) as store:
        sizes = {key: n for key, n in store.namespaces(name).items() if prefix or key == name}
        if not sizes:
            terminal.warn(
                f"the store has no namespace {'starting' if prefix else 'named'} {name!r}"
            )
        elif not yes:
            _confirm_erasure(sizes)
        if yes or sizes:
            erased = store.erase(prefix=prefix) if prefix else store.erase(name)
        else:  # If it has been created since we looked, nobody has agreed to erase it.
            erased = 0
    said = f"erased {counted(erased, 'record')}"
    row = {"prefix": prefix, "namespaces": list(sizes)} if prefix else {"namespace": name}
    terminal.show_each([{**row, "erased": erased}], lambda _: [said], common.json)


def _confirm_erasure(sizes: dict[str, int]) -> None:
    names = ", ".join(map(repr, list(sizes)[:NAMES_SHOWN]))
    if len(sizes) > NAMES_SHOWN:
        names += f" and {len(sizes) - NAMES_SHOWN:,} more"
    records = f"{'its' if len(sizes) == 1 else 'their'} {counted(sum(sizes.values()), 'record')}"
    terminal.note(f"Erase {names}, {records} and all history? [y/N]")
    if sys.stdin.buffer.readline(100).strip().lower() not in (b"y", b"yes"):
        raise TagwellError("nothing was erased; answer y, or add --yes")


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
        if not (report := memory.store.migrated):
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
