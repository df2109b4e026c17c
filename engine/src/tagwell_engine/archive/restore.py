"""Restoring an archive, or merging it with what a store holds."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import groupby
from typing import IO

from tagwell.contracts.errors import InputError
from tagwell.contracts.paths import checked_path, expanded
from tagwell.contracts.reports import Imported
from tagwell.contracts.rows import Row
from tagwell_engine.archive.clashes import warn_of_clashes
from tagwell_engine.archive.erased import Erased
from tagwell_engine.archive.reader import ArchiveReader
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.store.records.current import BATCH_CHARACTERS
from tagwell_engine.store.storage import Storage
from tagwell_engine.writing.history_edits import Merge
from tagwell_engine.writing.revising import Written
from tagwell_engine.writing.writer import Writer, counted

WriterFor = Callable[[str], AbstractContextManager[Writer]]


def restore(
    file: str | os.PathLike[str] | IO[bytes],
    namespace: str | None,
    writer_for: WriterFor,
    executor: Executor,
    progress: Callable[[int], None] | None,
    storage: Storage,
    *,
    restore_purged: bool,
) -> Imported:
    """`namespace=None` puts each record in the namespace that it was exported from."""
    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            try:
                file = stack.enter_context(expanded(checked_path(file, "an archive")).open("rb"))
            except OSError as error:
                raise InputError(f"cannot read {file}: {error.strerror}") from None
        archive = ArchiveReader(file, str(getattr(file, "name", "the archive")))
        if len(archive.namespaces) > 1 and namespace:
            raise InputError(
                f"the archive holds {len(archive.namespaces)} namespaces, which cannot go into "
                "one; import it without naming a namespace, or export one alone"
            )
        erased = Erased(storage, restoring=restore_purged)
        # To name the namespace is to ask for its records, even if it was erased.
        admits = (lambda *_: True) if namespace else erased.admits
        changed: dict[str, list[str]] = defaultdict(list)

        def merge_all() -> Iterator[Written]:
            versions = (each for each in archive.versions() if admits(each[0], each[1].born_at))
            for name, pairs in groupby(versions, lambda pair: pair[0]):
                with writer_for(home := namespace or name) as writer:
                    for key, written in _merge(writer, (row for _, row in pairs), executor):
                        if written[0] in ("updated", "deleted"):
                            changed[home].append(key)
                        yield written
            for name, markers in archive.purges.items():
                if markers := [each for each in markers if admits(name, each.purged_at)]:
                    with writer_for(namespace or name) as writer:
                        yield from writer.merge_purges(markers)

        counts = counted(_reporting(merge_all(), progress))
    erased.finish()
    warn_of_clashes(storage, changed)
    return counts


def _merge(
    writer: Writer, rows: Iterable[Row], executor: Executor
) -> Iterator[tuple[str, Written]]:
    """Each record's id and result. A long history is merged in parts, to bound memory."""
    parts: deque[tuple[str, int]] = deque()

    def merges() -> Iterator[Merge]:
        for record_id, versions in groupby(rows, lambda row: row.id):
            for number, part in enumerate(_parts(versions)):
                parts.append((record_id, number))
                yield Merge(record_id, part)

    for written in writer.write(merges(), executor):
        record_id, number = parts.popleft()
        if number == 0:
            yield record_id, written


def _parts(versions: Iterable[Row]) -> Iterator[list[Row]]:
    part: list[Row] = []
    size = 0
    for row in versions:
        if size >= BATCH_CHARACTERS:
            yield part
            part, size = [], 0
        part.append(row)
        size += row.size
    yield part


def _reporting(
    written: Iterable[Written], progress: Callable[[int], None] | None
) -> Iterator[Written]:
    for number, each in enumerate(written, 1):
        if progress and number % 1000 == 0:
            progress(number)
        yield each
