"""Finding stored data that is not what was written. Unlike an index, it cannot be rebuilt."""

from collections.abc import Iterator

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.entries import count_of_whole_store
from tagwell_engine.store.indexes import registry
from tagwell_engine.store.namespaces import WHOLE_STORE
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


def find_lost_rows(tables: Tables) -> Iterator[str]:
    """A row that is gone has no checksum to fail, so it shows only in a count or a reference."""
    session, namespace = tables.session, tables.namespace
    versions = _count(session, "tw_records", namespace.ns) + _count(
        session, "tw_history", namespace.ns
    )
    yield from _compare("versions", versions, namespace.versions)
    yield from _compare(
        "purge markers", _count(session, "tw_purges", namespace.ns), namespace.purges
    )
    entries = _count(session, "tw_state", namespace.ns)
    yield from _compare("entries of state", entries, namespace.state_entries)
    if baseless := session.value(
        "SELECT count(*) FROM tw_history h WHERE ns = ? AND base IS NOT NULL AND NOT EXISTS "
        "(SELECT 1 FROM tw_bases b "
        "WHERE b.ns = h.ns AND b.id = h.id AND b.born_at = h.born_at AND b.base = h.base)",
        namespace.ns,
    ):
        yield f"the text of {baseless:,} earlier versions is missing"
    if tables.supersessions.missing():
        yield "the index of superseded records is incomplete"


def find_lost_store_rows(session: Session) -> Iterator[str]:
    entries = _count(session, "tw_state", WHOLE_STORE)
    yield from _compare("entries of state", entries, count_of_whole_store(session))
    listed = {WHOLE_STORE, *session.column("SELECT ns FROM tw_namespaces")}
    used = {
        ns for table in CHECKSUMMED for ns in session.column(f"SELECT DISTINCT ns FROM {table}")
    }
    if lost := used - listed:
        yield f"the list of namespaces lacks {len(lost):,} whose data is still stored"
    if registry.has_lost_rows(session):
        yield registry.INCOMPLETE


def _count(session: Session, table: str, ns: int) -> int:
    return int(session.value(f"SELECT count(*) FROM {table} WHERE ns = ?", ns))


def _compare(what: str, found: int, written: int) -> Iterator[str]:
    if found != written:
        yield f"{written:,} {what} were stored, but {found:,} are there"


def has_sound_counters(tables: Tables) -> bool:
    """One that is too low would hand out a number that is in use. The indexes are sized by them."""
    namespace = tables.namespace
    ((doc, thread),) = tables.session.rows(
        "SELECT coalesce(max(doc), -1), coalesce(max(thread_number), 0) "
        "FROM tw_records WHERE ns = ?",
        namespace.ns,
    )
    return bool(doc < namespace.next_doc < 2**31 and thread <= namespace.last_thread < 2**31)
