"""Finding stored data that is not what was written. Unlike an index, it cannot be rebuilt."""

from collections.abc import Iterator

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records.checksums import is_intact
from tagwell_engine.store.tables import Tables

KEYS_SHOWN = 3
# What each table holds, and the position of the id or key in its rows.
CHECKSUMMED = {
    "tw_records": ("records", 7),
    "tw_history": ("earlier versions", 4),
    "tw_bases": ("earlier versions", 1),
    "tw_purges": ("purge markers", 1),
    "tw_state": ("entries of state", 1),
}


def find_damaged_rows(session: Session, ns: int) -> Iterator[str]:
    for table, (what, key_column) in CHECKSUMMED.items():
        rows = session.stream(f"SELECT * FROM {table} WHERE ns = ?", ns)
        if keys := [row[key_column] for row in rows if not is_intact(row)]:
            shown = ", ".join(f"{key!r:.80}" for key in keys[:KEYS_SHOWN])
            yield f"damaged {what} ({len(keys):,}), such as {shown}"


def has_sound_counters(tables: Tables) -> bool:
    """One that is too low would hand out a number that is in use. The indexes are sized by them."""
    namespace = tables.namespace
    ((doc, thread),) = tables.session.rows(
        "SELECT coalesce(max(doc), -1), coalesce(max(thread_number), 0) "
        "FROM tw_records WHERE ns = ?",
        namespace.ns,
    )
    return bool(doc < namespace.next_doc < 2**31 and thread <= namespace.last_thread < 2**31)
