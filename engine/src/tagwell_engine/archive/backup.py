"""Copying a store, from one snapshot of either database, into a new SQLite file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from tagwell.contracts.errors import InputError, StoreError
from tagwell.contracts.paths import checked_path, expanded
from tagwell_engine.archive.replacing import replacing
from tagwell_engine.store.databases.connecting import connect, is_server
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.formats import create_store, identify
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.records.origins import BACKUP, descends_from
from tagwell_engine.store.storage import Storage

BATCH_ROWS = 1000
BATCH_BYTES = 8_000_000


def back_up(storage: Storage, target: str | os.PathLike[str], *, overwrite: bool) -> Path:
    """The copy keeps the source's `identity`, so it takes a new origin at its first write."""
    if is_server(checked_path(target, "a backup")):
        raise InputError("a backup is a file; to fill a PostgreSQL database, export and import")
    path = expanded(target)
    objection = None if overwrite else lambda old: _objection(storage, old)
    with replacing(path, storage.label, objection) as partial, storage.reading_store() as source:
        _copy(source, partial)
    return path


def _objection(storage: Storage, path: Path) -> str | None:
    """Only an earlier backup of this store, to which nothing has been written, may be replaced."""
    try:
        with closing(connect(path, read_only=False, create=False)) as old, old.reading() as session:
            meta, identity = identify(session, old.label), old.identity()
    except StoreError:
        meta = None
    if not meta:
        return "is not a backup"
    with storage.reading_store() as session:
        origin = read_meta(session)["origin"]
    # Before format 4 a backup had no mark, and showed only by being in another file than its own.
    is_copy = BACKUP in meta if int(meta["format"]) >= 4 else meta.get("identity") != identity
    return None if is_copy and descends_from(origin, meta["origin"]) else "is another store"


def _copy(source: Session, path: Path) -> None:
    with closing(connect(path, read_only=False, create=True)) as database:
        create_store(database)
        with database.reading() as copy:
            tables = copy.tables()
        for table in tables:
            with database.writing() as copy:
                copy.execute(f"DELETE FROM {table}")
            # A commit for each batch keeps the copy's log small.
            for batch in _batches(source.stream(f"SELECT * FROM {table}")):
                with database.writing() as copy:
                    copy.insert(table, batch)
        with database.writing() as copy:
            write_meta(copy, **{BACKUP: ""})
        # Closing would also move the log into the file, but would not report a failure.
        database.scrub()


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
