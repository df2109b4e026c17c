"""Bringing an older store up to date. A new format is one more entry in `STEPS`."""

from collections.abc import Callable

from tagwell.contracts.errors import StoreError
from tagwell.contracts.reports import Migrated, TableCount
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.meta import write_meta
from tagwell_engine.store.migrations import format_3

# Is told how many more records are done.
Advance = Callable[[int], None]

# Each step converts the format before it. Format 2 added only index tables, which are rebuilt.
STEPS: dict[int, Callable[[Session, Advance], None]] = {3: format_3.migrate}

# The rows in each group of tables must number the same before and after.
CONSERVED = (["tw_namespaces"], ["tw_records"], ["tw_history", "tw_purges"], ["tw_plugins"])


def migrate(session: Session, start: int, end: int, advance: Advance) -> None:
    for number in range(start + 1, end + 1):
        if number in STEPS:
            STEPS[number](session, advance)
    write_meta(session, format=end)


def count_rows(session: Session) -> dict[str, int]:
    tables = sorted(table for table in session.tables() if table.startswith("tw_"))
    return {table: session.value(f'SELECT count(*) FROM "{table}"') for table in tables}


def verified(start: int, end: int, before: dict[str, int], after: dict[str, int]) -> Migrated:
    """The report. Raising here undoes the migration."""
    for group in CONSERVED:
        had, has = (sum(counts.get(table, 0) for table in group) for counts in (before, after))
        if had != has:
            raise StoreError(
                f"the migration was undone, because {' and '.join(group)} "
                f"had {had} rows before it and {has} after"
            )
    return Migrated(start, end, [TableCount(name, before.get(name), after[name]) for name in after])
