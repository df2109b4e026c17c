"""The methods of `Memory` that change records."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from itertools import groupby
from typing import IO, Any

from tagwell.archive.restore import Archive
from tagwell.contracts.drafts import Draft, checked_content, checked_properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.paths import expanded
from tagwell.contracts.records import Record
from tagwell.contracts.reports import Imported
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import to_micros
from tagwell.memory.opened import Opened
from tagwell.pipeline.executors import Executor, executor_for
from tagwell.pipeline.when import When
from tagwell.writing.edits import Delete, Edit, Merge, Purge, Put, Update, missing
from tagwell.writing.writer import Writer, Written

# Content alone, a record's JSON keys, or a record from another memory.
NewRecord = str | Mapping[str, Any] | Record


class Writes(Opened):
    def add(
        self,
        content: str,
        *,
        id: str | None = None,
        properties: Iterable[str] = (),
        thread: str | None = None,
        written_at: When | None = None,
    ) -> Record:
        """Store and tag a record. An id that exists gets a new version, if anything differs."""
        fields = {"id": id, "properties": properties, "thread": thread, "written_at": written_at}
        return self._records([Put(self._draft({"content": content, **fields}))])[0]

    def add_many(
        self, records: Iterable[NewRecord], *, jobs: int | None = 1, dask: str | None = None
    ) -> list[Record]:
        """`add` for each. One bad record refuses them all, before any is stored."""
        edits = list(self._puts(records))
        with executor_for(self._pipeline, jobs, dask) as executor:
            return self._records(edits, executor)

    def ingest(
        self, records: Iterable[NewRecord | Draft], *, jobs: int | None = 1, dask: str | None = None
    ) -> Imported:
        """`add` for each of a stream of any length. A bad record stops it; earlier ones stay."""
        report = Imported()
        with executor_for(self._pipeline, jobs, dask) as executor:
            _count(self._write(self._puts(records), executor), report)
        return report

    def update(
        self,
        id: str,
        content: str | None = None,
        *,
        properties: Iterable[str] = (),
        unset: Iterable[str] = (),
        thread: str | None = None,
        written_at: When | None = None,
    ) -> Record:
        """Make a new version. `unset` takes labels, or whole `label:value` pairs."""
        edit = Update(
            id=checked_name(id, "id"),
            content=None if content is None else checked_content(content),
            properties=checked_properties(properties or ()),
            unset=_labels(unset or ()),
            thread=None if thread is None else checked_name(thread, "thread"),
            written_at=None if written_at is None else to_micros(self._moment(written_at)),
        )
        return self._records([edit])[0]

    def delete(
        self, id: str | None = None, *, thread: str | None = None, purge: bool = False
    ) -> int:
        """Delete a record or a whole thread, and say how many. `purge` erases the history too."""
        if (id is None) == (thread is None):
            raise InputError("give either a record's id or a thread to delete")
        ids = [] if id is None else [checked_name(id, "id")]
        if thread is not None:
            with self._store.reading(self.namespace) as tables:
                ids = tables.records.ids_in_thread(checked_name(thread, "thread"))
                if purge:
                    ids += tables.records.deleted_ids_in_thread(thread)
        written = self._write(Purge(each) if purge else Delete(each) for each in ids)
        deleted = sum(each.effect == "deleted" for each in written)
        if id is not None and not deleted:
            raise missing(id)
        return deleted

    def restore(
        self,
        archive: str | os.PathLike[str] | IO[bytes],
        *,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Imported:
        """Restore an archive into this namespace, or merge it with what is here.

        With `all_namespaces`, each record goes to the namespace that it was exported from.
        `progress` is given the number of records read so far.
        """
        report = Imported()
        with ExitStack() as stack:
            if isinstance(archive, str | os.PathLike):
                try:
                    archive = stack.enter_context(expanded(archive).open("rb"))
                except OSError as error:
                    raise InputError(f"cannot read {archive}: {error.strerror}") from None
            source = Archive(archive, str(getattr(archive, "name", "the archive")))
            if len(source.namespaces) > 1 and not all_namespaces:
                raise InputError(
                    f"the archive holds {len(source.namespaces)} namespaces, which cannot go into "
                    "one; import it without naming a namespace, or export one alone"
                )
            executor = stack.enter_context(executor_for(self._pipeline, jobs, dask))
            for name, pairs in groupby(_reporting(source.merges(), progress), lambda p: p[0]):
                merges = (merge for _, merge in pairs)
                _count(self._write(merges, executor, name if all_namespaces else None), report)
        return report

    def _write(
        self, edits: Iterable[Edit], executor: Executor | None = None, namespace: str | None = None
    ) -> Iterator[Written]:
        writer = Writer(self._store, namespace or self.namespace, self._pipeline)
        with self._background.giving_way():
            yield from writer.write(edits, executor)
        self._background.wake()

    def _records(self, edits: Iterable[Edit], executor: Executor | None = None) -> list[Record]:
        return [row.to_record() for _, row in self._write(edits, executor) if row]

    def _puts(self, records: Iterable[NewRecord | Draft]) -> Iterator[Put]:
        if isinstance(records, str | Mapping):
            raise InputError("expected a list of records; for one, use add")
        for number, record in enumerate(records, 1):
            try:
                yield Put(self._draft(record))
            except InputError as error:
                raise InputError(f"record {number}: {error}") from None

    def _draft(self, record: NewRecord | Draft) -> Draft:
        if isinstance(record, Draft):
            return record
        if isinstance(record, str):
            return Draft.of({"content": record})
        if isinstance(record, Record):
            return self._draft({**Record.to_json(record), "id": record.id or None})
        if not isinstance(record, Mapping):
            raise InputError(f"expected text or a mapping, not {type(record).__name__}")
        written_at = record.get("written_at")
        if isinstance(written_at, When) and not isinstance(written_at, datetime):
            record = {**record, "written_at": self._moment(written_at)}
        return Draft.of(record)


def _labels(unset: Iterable[str]) -> list[str]:
    labels = [unset] if isinstance(unset, str) else list(unset)
    if not all(isinstance(label, str) for label in labels):
        raise InputError("unset takes text, such as 'org' or 'org:Acme'")
    return labels


def _count(written: Iterable[Written], report: Imported) -> None:
    counts = vars(report)
    for each in written:
        counts[each.effect] += 1


def _reporting(
    merges: Iterable[tuple[str, Merge]], progress: Callable[[int], None] | None
) -> Iterator[tuple[str, Merge]]:
    for number, merge in enumerate(merges, 1):
        if progress and number % 1000 == 0:
            progress(number)
        yield merge
