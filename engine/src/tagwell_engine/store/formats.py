"""Creating a store, and recognising one."""

import os
from pathlib import Path

from tagwell.contracts.errors import StoreError
from tagwell_engine.store import indexes
from tagwell_engine.store.databases.database import Database, Session
from tagwell_engine.store.meta import read_meta, write_meta

FORMAT = 4
# The one table that is the same in every format.
META = "CREATE TABLE tw_meta (\n    name {text} PRIMARY KEY,\n    value {text} NOT NULL\n)"
SCHEMA = Path(__file__).with_name("schema.sql")
INDEX_SCHEMAS = sorted(SCHEMA.parent.glob("indexes/*/schema.sql"))


def identify(session: Session, label: str) -> dict[str, str] | None:
    """The store's facts, or None for an empty database. Anything else is refused."""
    tables = session.tables()
    if not tables:
        return None
    meta = read_meta(session) if "tw_meta" in tables else {}
    if not (meta.get("format", "").isdecimal() and meta.get("index", "").isdecimal()):
        raise StoreError(f"{label} is not a Tagwell store")
    for what, known in (("format", FORMAT), ("index", indexes.VERSION)):
        if int(meta[what]) > known:
            raise StoreError(
                f"{label} has {what} {meta[what]}, newer than this Tagwell's {known}; "
                "upgrade Tagwell to open it"
            )
    return meta


def is_current(meta: dict[str, str]) -> bool:
    return (meta["format"], meta["index"]) == (str(FORMAT), str(indexes.VERSION))


def create_store(database: Database) -> dict[str, str]:
    database.claim()
    with database.writing() as session:
        # Another process may have come first.
        if not identify(session, database.label):
            session.execute(META.format_map(session.types))
            for script in SCHEMA, *INDEX_SCHEMAS:
                session.run_script(script)
            write_meta(session, format=FORMAT, index=indexes.VERSION, origin=os.urandom(8).hex())
        return read_meta(session)
