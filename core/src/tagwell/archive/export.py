"""Writing an archive, from one snapshot."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from tagwell.archive.lines import (
    FOOTER,
    FORMAT,
    HEADER,
    NAMESPACE,
    purge_line,
    require_binary,
    to_line,
)
from tagwell.contracts.errors import InputError
from tagwell.contracts.reports import Exported
from tagwell.contracts.rows import Row
from tagwell.store.storage import Storage
from tagwell.store.tables import Tables


def export(store: Storage, namespace: str | None, file: IO[bytes]) -> Exported:
    """`namespace=None` takes them all."""

    def put(line: dict[str, Any]) -> None:
        file.write(msgspec.json.encode(line) + b"\n")

    require_binary(file)
    report = Exported()
    with store.reading_all() as everything:
        chosen = [tables for tables in everything if namespace in (None, tables.namespace.name)]
        put({HEADER: FORMAT, "namespaces": [tables.namespace.name for tables in chosen]})
        for tables in chosen:
            put({NAMESPACE: tables.namespace.name})
            report.records += tables.namespace.records
            for row in _versions(tables):
                put(to_line(row))
                report.versions += 1
            for marker in tables.purges.all():
                put(purge_line(*marker))
                report.versions += 1
    put({FOOTER: True, "versions": report.versions})
    return report


def _versions(tables: Tables) -> Iterator[Row]:
    """An id's versions come together, newest first, so a cut never leaves an old one current."""
    for batch in tables.records.batches():
        edited = tables.history.having_versions(live.row.id for live in batch)
        for _, _, row in batch:
            yield row
            if row.id in edited:
                yield from tables.history.newest_first(row.id)
    yield from tables.history.of_deleted_records()


@contextmanager
def replacing(path: Path, store: Storage) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only once it is whole."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        path = path.resolve()
        if str(path).removesuffix("-wal").removesuffix("-shm") == str(Path(store.label).resolve()):
            raise InputError(f"{path} is the store itself; export to another file")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tagwell-") as folder:
            partial = Path(folder, "archive")
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
