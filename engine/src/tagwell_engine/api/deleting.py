"""Choosing the records that a call of `delete` means."""

from collections.abc import Iterable, Sequence

import numpy as np

from tagwell.contracts.text import checked_name, checked_texts
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.edits import Delete, Purge


def by_id(ids: str | Iterable[str], *, purge: bool) -> list[Delete]:
    listed = checked_texts(ids, "id")
    return [(Purge if purge else Delete)(checked_name(each, "id")) for each in listed]


def by_filter(
    tables: Tables, view: IndexView, passing: RecordFilter, *, purge: bool
) -> list[Delete]:
    """Each edit names its version, so a record that changes meanwhile is left alone."""
    docs = np.flatnonzero(passing.allowed(tables, view)).tolist()
    return [(Purge if purge else Delete)(*each) for each in tables.records.versions(docs)]


def deleted_earlier(tables: Tables, thread: str) -> list[Delete]:
    """Purging a whole thread also erases the records that were deleted from it."""
    ids = tables.history.deleted_in_thread(thread)
    return by_id(set(ids) - tables.records.existing(ids), purge=True)


def count(tables: Tables, edits: Sequence[Delete], *, purge: bool) -> int:
    ids = [edit.id for edit in edits]
    with_history = tables.history.having_versions(ids) if purge else set()
    return len(tables.records.existing(ids) | with_history)
