"""Writing what a `Reader` reads to a memory, and counting what became of it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from tagwell import (
    Draft,
    Imported,
    ImportReport,
    InputError,
    Memory,
    NotFoundError,
    Problem,
    Record,
    Skipped,
)
from tagwell_importers.items import Archive, DocumentDrafts, Homed, Item
from tagwell_importers.reading import Reader
from tagwell_importers.sources.files import File

Progress = Callable[[int, int | None, int], None]
PROBLEMS_KEPT = 1000
RECORDS_BETWEEN_UPDATES = 200
# Parts that were deleted by hand leave gaps, so look for more than the first.
PARTS_PROBED = 3


class Reporter:
    """Fills in the report, and keeps the caller informed."""

    def __init__(
        self,
        reader: Reader,
        progress: Progress | None,
        on_problem: Callable[[Problem], None] | None,
    ) -> None:
        self.report = ImportReport()
        self._reader, self._progress, self._on_problem = reader, progress, on_problem
        self._records = self._next_update = 0

    def note(self, item: Problem | Skipped) -> None:
        report = self.report
        if isinstance(item, Skipped):
            report.skipped += item.entries
            so_far = report.skipped_by_reason.get(item.reason, 0)
            report.skipped_by_reason[item.reason] = so_far + item.entries
            return
        report.refused += item.refused
        if len(report.problems) < PROBLEMS_KEPT:
            report.problems.append(item)
        if self._on_problem:
            self._on_problem(item)

    def advance(self, records: int) -> None:
        self._records += records
        if self._progress and self._records >= self._next_update:
            self._next_update = self._records + RECORDS_BETWEEN_UPDATES
            self._progress(*self._reader.progress, self._records)

    def add(self, counts: Imported) -> None:
        self.report.added += counts.added
        self.report.updated += counts.updated
        self.report.deleted += counts.deleted
        self.report.unchanged += counts.unchanged

    def finish(self) -> ImportReport:
        self._next_update = 0
        self.advance(0)
        return self.report


class Import:
    def __init__(
        self,
        memory: Memory,
        reader: Reader,
        reporter: Reporter,
        all_namespaces: bool,
        workers: dict[str, Any],
    ) -> None:
        self._memory, self._reader, self._reporter = memory, reader, reporter
        self._all_namespaces, self._workers = all_namespaces, workers
        self._homes: dict[str, int] | None = None
        self._documents: list[tuple[str, int | None]] = []
        """Each document's id, and its number of parts if it is not one whole record."""

    def run(self, items: Iterable[Item]) -> None:
        # A run of ordinary files is one stream, so that small files share batches and processes.
        for home, group in groupby(self._storable(items), self._destination):
            if home is None:
                for archive in group:
                    self._restore(archive.file)
                continue
            memory = self._memory
            if home != memory.namespace:
                memory = memory.store.namespace(home)
                if home not in self._reporter.report.namespaces:
                    self._reporter.report.namespaces.append(home)
            drafts = (item.draft if type(item) is Homed else item for item in group)
            self._reporter.add(memory.ingest(drafts, **self._workers))
        if stale := list(self._stale_ids()):
            self._reporter.report.deleted += self._memory.delete(stale)

    def _storable(self, items: Iterable[Item]) -> Iterator[Any]:
        for item in items:
            if isinstance(item, Draft | Homed | Archive):
                self._reporter.advance(not isinstance(item, Archive))
                yield item
            elif isinstance(item, DocumentDrafts):
                is_whole = item.drafts and not item.document.is_split
                self._documents.append((item.document.id, None if is_whole else len(item.drafts)))
                self._reporter.advance(len(item.drafts))
                yield from with_earliest_time(self._memory, item)
            else:
                self._reporter.note(item)

    def _destination(self, item: Draft | Homed | Archive) -> str | None:
        """The namespace to write to, or None for an archive."""
        if type(item) is Homed and self._all_namespaces:
            if self._homes is None:
                self._homes = self._memory.namespaces()
            if item.namespace in self._homes or self._reader.settings.create_namespaces:
                return item.namespace
        return None if type(item) is Archive else self._memory.namespace

    def _restore(self, file: File) -> None:
        settings = self._reader.settings
        if settings.properties or settings.thread is not None:
            cause = "an archive is restored as it is, so it takes no --property or --thread"
            self._reporter.note(Problem(file.label, cause))
            return
        reported = 0

        def progress(records: int) -> None:
            nonlocal reported
            self._reporter.advance(records - reported)
            reported = records

        try:
            counts = self._memory.restore(
                file.open(), all_namespaces=self._all_namespaces, progress=progress, **self._workers
            )
        except InputError as error:
            where = "" if str(error).startswith(file.label) else f"{file.label}: "
            rest = "; the files after it were not read" if self._reader.has_more_files else ""
            raise InputError(f"{where}{error}{rest}") from None
        self._reporter.add(counts)

    def _stale_ids(self) -> Iterator[str]:
        """What an earlier import made of each document, and this one did not."""
        probes = {
            id_: [f"{id_}#{(parts or 0) + step}" for step in range(1, PARTS_PROBED + 1)]
            + [id_] * (parts is not None)
            for id_, parts in self._documents
        }
        present = self._memory.existing(each for ids in probes.values() for each in ids)
        for id_, parts in self._documents:
            if id_ in present:
                yield id_
            if parts is not None or present.intersection(probes[id_]):
                numbers = {n for n in parts_in_thread(self._memory, id_) if n > (parts or 0)}
                numbers |= set(self._parts_after(id_, parts or 0))
                # Last first, so that an interrupted import leaves no gap.
                yield from (f"{id_}#{number}" for number in sorted(numbers, reverse=True))

    def _parts_after(self, id_: str, number: int) -> Iterator[int]:
        """Parts in a thread that the user named are found by counting on."""
        while self._memory.existing([f"{id_}#{(number := number + 1)}"]):
            yield number


def parts_in_thread(memory: Memory, id_: str) -> Iterator[int]:
    for entry in memory.timeline(thread=id_, limit=1 << 40):
        name, _, number = entry.record.id.rpartition("#")
        if name == id_ and number.isdecimal():
            yield int(number)


def with_earliest_time(memory: Memory, read: DocumentDrafts) -> list[Draft]:
    """A file's time moves with each edit, copy and checkout, so a record keeps the earliest."""
    document, drafts = read
    if document.has_own_time or not drafts or not (file_time := drafts[0].written_at):
        return drafts
    stored = stored_record(memory, drafts[0].id or "")
    if not stored or stored.written_at >= file_time:
        return drafts
    return [Draft.of({**record, "written_at": stored.written_at}) for record in document.records]


def stored_record(memory: Memory, id_: str) -> Record | None:
    try:
        return memory.get(id_)
    except NotFoundError:
        return None
