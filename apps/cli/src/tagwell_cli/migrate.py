"""The command that brings a store to the current format."""

from tagwell_cli import terminal
from tagwell_cli.opening import opened
from tagwell_cli.options import Common


def migrate(common: Common) -> None:
    """Convert a store of an older format, and show each table's rows before and after."""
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
