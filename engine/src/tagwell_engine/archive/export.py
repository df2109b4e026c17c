"""Writing an archive, from one snapshot."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec

from tagwell.contracts.errors import InputError
from tagwell.contracts.paths import checked_path, expanded
from tagwell.contracts.reports import Exported
from tagwell.contracts.rows import Row
from tagwell_engine.archive.checksums import Checksums
from tagwell_engine.archive.lines import (
    FOOTER,
    NAMESPACE,
    header,
    purge_line,
    require_binary,
    to_line,
)
from tagwell_engine.archive.reader import ArchiveReader
from tagwell_engine.archive.replacing import replacing, write_errors
from tagwell_engine.store.namespaces import all_namespaces
from tagwell_engine.store.records.origins import descends_from
from tagwell_engine.store.storage import Storage
from tagwell_engine.store.tables import Tables

VERSIONS_SAMPLED = 1000


def export(
    storage: Storage,
    namespace: str | None,
    archive: str | os.PathLike[str] | IO[bytes],
    *,
    overwrite: bool,
) -> Exported:
    """`namespace=None` takes them all."""
    if not isinstance(archive, str | os.PathLike):
        require_binary(archive, "write")
        return _write(storage, namespace, archive)
    path = expanded(checked_path(archive, "an archive"))
    with write_errors(path):
        if path.exists() and not path.is_file():  # A pipe or a device.
            with path.open("wb") as file:
                return _write(storage, namespace, file)
        objection = None if overwrite else lambda old: _objection(storage, namespace, old)
        with replacing(path, storage.label, objection) as partial, partial.open("wb") as file:
            return _write(storage, namespace, file)


def _objection(storage: Storage, namespace: str | None, path: Path) -> str | None:
    """An archive may be replaced by a later one of the same store that covers as much."""
    with path.open("rb") as file:
        try:
            archive = ArchiveReader(file, path.name)
        except InputError:
            return "is not an archive"
        held, is_foreign = archive.namespaces, _is_foreign(storage, archive)
    if namespace and (others := [name for name in held if name != namespace]):
        return f"holds the namespace {others[0]!r}, which this export lacks"
    with storage.reading_store() as session:
        stored = [each for each in all_namespaces(session) if namespace in (None, each.name)]
    if held and not any(each.versions or each.purges for each in stored):
        return "is an archive, and this export would be empty"
    return "holds another store's records" if is_foreign else None


def _is_foreign(storage: Storage, archive: ArchiveReader) -> bool:
    """Whether it has versions, and this store neither wrote nor took in any of the first."""
    is_foreign = False
    # What can be read of a damaged archive still shows whose it is.
    with suppress(InputError):
        for name, row in islice(archive.versions(), VERSIONS_SAMPLED):
            if descends_from(storage.origin, row.origin) or _has_had(storage, name, row):
                return False
            is_foreign = True
    return is_foreign


def _has_had(storage: Storage, namespace: str, row: Row) -> bool:
    with storage.reading(namespace) as tables:
        births = {live.row.born_at for live in tables.records.by_id([row.id]).values()}
        births |= {head.born_at for head in tables.history.heads([row.id]).get(row.id, ())}
        return row.born_at in births | {marker.born_at for marker in tables.purges.of([row.id])}


def _write(storage: Storage, namespace: str | None, file: IO[bytes]) -> Exported:
    report, checksums = Exported(), Checksums()

    def put(line: dict[str, Any]) -> None:
        file.write(checksums.add_to(msgspec.json.encode(line), line) + b"\n")

    with storage.reading_all() as everything:
        chosen = [tables for tables in everything if namespace in (None, tables.namespace.name)]
        put(header([tables.namespace.name for tables in chosen]))
        for tables in chosen:
            put({NAMESPACE: tables.namespace.name})
            report.records += tables.namespace.records
            for row in _versions(tables):
                put(to_line(row))
                report.versions += 1
            for marker in tables.purges.all():
                put(purge_line(marker))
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
