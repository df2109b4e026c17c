"""`tagwell export`: writing the archive."""

import sys
from typing import Annotated

from tagwell_cli import terminal
from tagwell_cli.opening import opened
from tagwell_cli.options import Common
from tagwell_cli.parameters import Argument, UsageError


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
    records = terminal.counted(report.records, "record")
    said = f"exported {records}, {terminal.counted(report.versions, 'version')}"
    if file in ("-", "/dev/stdout"):
        terminal.note(said)
    else:
        terminal.show_each([report], lambda _: [said], common.json)
