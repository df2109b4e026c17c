"""Filling in the report of an import or a sync, and keeping the caller informed."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from tagwell import Imported, ImportReport, Problem, Skipped
from tagwell_importers.problems import listed, quoted
from tagwell_importers.reading import Reader
from tagwell_importers.sources.walk import Unread

Progress = Callable[[int, int | None, int], None]
T = TypeVar("T")
NAMES_KEPT = 1000
RECORDS_BETWEEN_UPDATES = 200
SECONDS_BETWEEN_UPDATES = 0.5


class Reporter:
    def __init__(
        self, progress: Progress | None, on_problem: Callable[[Problem], None] | None
    ) -> None:
        self.report = ImportReport()
        self.reader: Reader | None = None
        """Whose progress to tell."""
        self._progress, self._on_problem = progress, on_problem
        self._records = self._next_update = 0
        self._due = 0.0

    def note(self, item: Problem | Skipped | Unread) -> None:
        report = self.report
        if isinstance(item, Unread):
            _extend(report.skipped_files.setdefault(item.reason, []), item.paths)
        elif isinstance(item, Skipped):
            report.skipped += item.entries
            so_far = report.skipped_by_reason.get(item.reason, 0)
            report.skipped_by_reason[item.reason] = so_far + item.entries
        else:
            report.refused += item.refused
            _extend(report.problems, [item])
            if self._on_problem:
                self._on_problem(item)
        self.advance(0)

    def note_purged(self, source: str, ids: Sequence[str], count: int) -> None:
        """Say that `count` records, of which `ids` are the first, were not stored again."""
        self.note(Skipped("purged records", count))
        names = listed([quoted(each) for each in ids], count)
        cause = f"skipped, as purged earlier: {names}; --restore-purged stores them again"
        self.note(Problem(source, cause, refused=False))

    def note_replaced(self, ids: Iterable[str]) -> None:
        _extend(self.report.replaced, ids)

    def advance(self, records: int) -> None:
        self._records += records
        if not (self._progress and self.reader):
            return
        if self._records >= self._next_update or time.monotonic() > self._due:
            self._next_update = self._records + RECORDS_BETWEEN_UPDATES
            self._due = time.monotonic() + SECONDS_BETWEEN_UPDATES
            self._progress(*self.reader.progress, self._records)

    def add(self, counts: Imported) -> None:
        self.report.added += counts.added
        self.report.updated += counts.updated
        self.report.deleted += counts.deleted
        self.report.unchanged += counts.unchanged

    def finish(self) -> ImportReport:
        self._next_update = 0
        self.advance(0)
        return self.report


def _extend(kept: list[T], more: Iterable[T]) -> None:
    kept += islice(more, NAMES_KEPT - len(kept))
