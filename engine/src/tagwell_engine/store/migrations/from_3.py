"""From format 3, which lacks UTC offsets, the births of purged records, and counts of rows."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from tagwell.contracts.rows import UNKNOWN_BIRTH
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.formats import SCHEMA
from tagwell_engine.store.records.checksums import is_intact, with_checksum
from tagwell_engine.store.records.current import Records
from tagwell_engine.store.records.supersessions import Supersessions

ROWS_PER_INSERT = 50
COPIED = (
    *("bases", "supersessions", "state", "plugins", "taggers"),
    *("derivations", "failures", "tallies"),
)
# For each table that gains a column: the column's position, and its value in old rows.
WIDENED = {"records": (19, 0), "history": (14, 0), "purges": (2, UNKNOWN_BIRTH)}


def migrate(session: Session, advance: Callable[[int], None]) -> None:
    tables = (*COPIED, *WIDENED, "namespaces")
    # Renaming would leave the old tables with the names of the new ones' keys and indexes.
    for table in tables:
        session.execute(f"CREATE TABLE tw_old_{table} AS SELECT * FROM tw_{table}")
        session.execute(f"DROP TABLE tw_{table}")
    session.run_script(SCHEMA)
    session.execute("INSERT INTO tw_namespaces SELECT *, 0, 0, 0 FROM tw_old_namespaces")
    for table in COPIED:
        session.execute(f"INSERT INTO tw_{table} SELECT * FROM tw_old_{table}")
    for table, (position, value) in WIDENED.items():
        rows = session.stream(f"SELECT * FROM tw_old_{table}")
        while batch := [_widened(row, position, value) for row in islice(rows, ROWS_PER_INSERT)]:
            session.insert(f"tw_{table}", batch)
            advance(len(batch) if table == "records" else 0)
    for table in tables:
        session.execute(f"DROP TABLE tw_old_{table}")
    _settle_supersessions(session)


def _widened(row: Sequence[Any], position: int, value: int) -> tuple[Any, ...]:
    """A damaged row keeps its checksum, so that `check` still finds it."""
    values = (*row[:position], value, *row[position:-1])
    return with_checksum(values) if is_intact(row) else (*values, row[-1])


def _settle_supersessions(session: Session) -> None:
    """Format 3 let a deletion or a second successor leave two states of one fact current."""
    for ns in session.column("SELECT DISTINCT ns FROM tw_supersessions"):
        ids = session.column("SELECT old_id FROM tw_supersessions WHERE ns = ?", ns)
        amended = Supersessions(session, ns).settle(ids)
        Records(session, ns).replace([old for old, _ in amended], [new for _, new in amended])
