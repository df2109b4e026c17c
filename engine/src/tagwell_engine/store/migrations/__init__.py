"""Bringing an older store up to date. Each step writes through today's schema and classes."""

from collections.abc import Callable

from tagwell.contracts.errors import StoreError
from tagwell.contracts.reports import Migrated, TableCount
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.meta import write_meta
from tagwell_engine.store.migrations import from_2, from_3
from tagwell_engine.store.namespaces import WHOLE_STORE, all_namespaces, save_namespace

# Is told how many more records are done.
Advance = Callable[[int], None]

# By the format that it converts.
STEPS = {1: from_2.migrate, 2: from_2.migrate, 3: from_3.migrate}

# The rows in each group of tables must number the same before and after.
CONSERVED = (["tw_namespaces"], ["tw_records"], ["tw_history", "tw_purges"], ["tw_plugins"])


def migrate(session: Session, start: int, end: int, advance: Advance) -> None:
    if start < end:
        STEPS[start](session, advance)
        _store_counts(session)
        write_meta(session, format=end)


def _store_counts(session: Session) -> None:
    def count(table: str, ns: int) -> int:
        return int(session.value(f"SELECT count(*) FROM {table} WHERE ns = ?", ns))

    write_meta(session, state_entries=count("tw_state", WHOLE_STORE))
    for namespace in all_namespaces(session):
        namespace.versions = count("tw_records", namespace.ns) + count("tw_history", namespace.ns)
        namespace.purges = count("tw_purges", namespace.ns)
        namespace.state_entries = count("tw_state", namespace.ns)
        save_namespace(session, namespace)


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
