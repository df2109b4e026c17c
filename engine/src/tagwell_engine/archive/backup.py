"""Copying a store, from one snapshot of either database, into a new SQLite file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from tagwell.contracts.errors import InputError
from tagwell.contracts.paths import checked_path, expanded
from tagwell_engine.archive.replacing import replacing
from tagwell_engine.store.databases.connecting import connect, is_server
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.formats import create_store
from tagwell_engine.store.storage import Storage

BATCH_ROWS = 1000
BATCH_BYTES = 8_000_000


def back_up(storage: Storage, target: str | os.PathLike[str]) -> Path:
    """The copy keeps the source's `identity`, so it takes a new origin at its first write."""
    if is_server(checked_path(target, "a backup")):
        raise InputError("a backup is a file; to fill a PostgreSQL database, export and import")
    path = expanded(target)
    with replacing(path, storage.label) as partial, storage.surveying() as source:
        _copy(source, partial)
    return path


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
