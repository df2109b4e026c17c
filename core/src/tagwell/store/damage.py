"""Finding stored data that is not what was written. Unlike an index, it cannot be rebuilt."""

from collections.abc import Iterator

import msgspec

from tagwell.store.checksums import is_intact
from tagwell.store.tables import Tables

IDS_SHOWN = 3
# What each table holds, and the position of the record's id in its rows.
CHECKSUMMED = {
    "tw_records": ("records", 7),
    "tw_history": ("earlier versions", 4),
    "tw_bases": ("earlier versions", 1),
    "tw_purges": ("purge markers", 1),
}


def find_damaged_data(tables: Tables) -> Iterator[str]:
    session, ns = tables.session, tables.namespace.ns
    for table, (what, id_column) in CHECKSUMMED.items():
        rows = session.stream(f"SELECT * FROM {table} WHERE ns = ?", ns)
        if ids := [row[id_column] for row in rows if not is_intact(row)]:
            shown = ", ".join(f"{key!r:.80}" for key in ids[:IDS_SHOWN])
            yield f"{len(ids):,} {what} are damaged, such as {shown}"
    for (value,) in session.stream("SELECT value FROM tw_state WHERE ns = ?", ns):
        try:
            msgspec.json.decode(value)
        except (ValueError, TypeError):
            yield "an application's state is damaged"
            break


def find_wrong_counters(tables: Tables) -> Iterator[str]:
    """A counter that is too low would hand out a number that is in use."""
    namespace = tables.namespace
    ((doc, thread),) = tables.session.rows(
        "SELECT coalesce(max(doc), -1), coalesce(max(thread_number), 0) "
        "FROM tw_records WHERE ns = ?",
        namespace.ns,
    )
    if not (doc < namespace.next_doc < 2**31 and thread <= namespace.last_thread < 2**31):
        yield "its counters are damaged"
