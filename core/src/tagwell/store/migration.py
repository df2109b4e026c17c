"""Converting a format 1 store to format 2, which adds the graph's tables.

They start empty. Such a store's index is older too, and rebuilding it enters any links it holds.
"""

from tagwell.contracts.errors import StoreError
from tagwell.contracts.reports import Migrated, TableCount
from tagwell.store import graph
from tagwell.store.database import Database, Session
from tagwell.store.meta import read_meta, write_meta


def migrate(database: Database) -> Migrated | None:
    """One transaction, undone if any table's count changes. None if another process came first."""
    with database.writing() as session:
        if read_meta(session)["format"] != "1":
            return None
        before = _count_rows(session)
        session.run_script(graph.SCHEMA)
        write_meta(session, format=2)
        after = _count_rows(session)
        for table, rows in before.items():
            if after.get(table) != rows:
                raise StoreError(
                    f"the migration of {database.label} was undone, because {table} "
                    f"had {rows} rows before it and {after.get(table)} after"
                )
    counts = [TableCount(table, before.get(table), rows) for table, rows in after.items()]
    return Migrated(from_format=1, to_format=2, tables=counts)


def _count_rows(session: Session) -> dict[str, int]:
    tables = sorted(table for table in session.tables() if table.startswith("tw_"))
    return {table: session.value(f'SELECT count(*) FROM "{table}"') for table in tables}
