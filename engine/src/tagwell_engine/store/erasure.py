"""Erasing a namespace from every table."""

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.namespaces import NOT_YET_STORED, find_namespace


def erase_namespace(session: Session, name: str) -> int:
    """Returns the number of live records that it had."""
    namespace = find_namespace(session, name)
    if namespace.ns != NOT_YET_STORED:
        # Asked of the database, so that no table that is added later can be forgotten.
        for table in session.namespaced_tables():
            session.execute(f"DELETE FROM {table} WHERE ns = ?", namespace.ns)
        session.note_erasure()
    return namespace.records
