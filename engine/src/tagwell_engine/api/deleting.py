"""Choosing the records that a call of `delete` means."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain

import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import WRITTEN, Row
from tagwell.contracts.text import checked_name, checked_texts
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.databases.scratch import Scratch
from tagwell_engine.store.entries import FORMER_PARTS, Entries
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.storage import Storage
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.arguments import checked_version
from tagwell_engine.writing.batches import in_batches
from tagwell_engine.writing.edits import Delete, Edit
from tagwell_engine.writing.history_edits import Merge, Purge
from tagwell_engine.writing.renaming import purges_under_former_ids
from tagwell_engine.writing.writer import Writer, counted


def by_id(
    ids: str | Iterable[str], if_version: int | Mapping[str, int] | None, *, purge: bool
) -> list[Delete]:
    kind = Purge if purge else Delete
    if isinstance(ids, str):
        return [kind(checked_name(ids, "id"), if_version=checked_version(if_version))]
    versions = {} if if_version is None else if_version
    if not isinstance(versions, Mapping):
        raise InputError("for a list of ids, if_version maps each id to its version")
    checked = [checked_name(each, "id") for each in checked_texts(ids, "id")]
    return [kind(each, checked_version(versions.get(each))) for each in checked]


def by_filter(
    tables: Tables, view: IndexView, passing: RecordFilter, *, purge: bool
) -> list[Delete]:
    """Each edit names its version, so a record that changes meanwhile is left alone."""
    docs = np.flatnonzero(passing.allowed(tables, view)).tolist()
    return [(Purge if purge else Delete)(*each) for each in tables.records.versions(docs)]


def deleted_earlier(
    tables: Tables, passing: RecordFilter, pipeline: Pipeline, chosen: Sequence[Delete]
) -> list[Delete]:
    """Purges of the deleted records whose last state passes the filter, apart from `chosen`."""
    ids = sorted({*tables.history.ever_deleted()} - {edit.id for edit in chosen})
    states = [row for row in _last_states(tables, ids) if passing.thread in (None, row.thread)]
    # Several may have had one id, so each goes by its position.
    copies = (
        Merge(str(n), [tables.history.with_body(row)._replace(id=str(n), supersedes=None)])
        for n, row in enumerate(states)
    )
    births: dict[str, set[int]] = {}
    errors: list[Exception] = []
    for batch in in_batches(copies, errors):
        for row in (states[int(n)] for n in _passing(batch, passing, pipeline)):
            births.setdefault(row.id, set()).add(row.born_at)
    if errors:
        raise errors[0]
    return [Purge(key, births=born) for key, born in births.items()]


def purge(storage: Storage, namespace: str, writer: Writer, edits: Sequence[Delete]) -> int:
    with storage.reading(namespace) as tables:
        parts = _former_parts(tables, edits)
        renamed = purges_under_former_ids(tables, [*edits, *chain.from_iterable(parts.values())])
    effects = [effect for effect, _ in writer.write(edits)]
    purged = [e.id for e, effect in zip(edits, effects, strict=True) if effect != "unchanged"]
    lost = [part for key in purged for part in parts.get(key, ())]
    keys = [*purged, *(part.id for part in lost)]
    counted(writer.write([*lost, *(each for key in keys for each in renamed.get(key, ()))]))
    if not purged:  # Finishes a purge that was killed after its commit.
        storage.scrub()
    return len(purged)


def count(tables: Tables, edits: Sequence[Delete], *, purge: bool) -> int:
    ids = [edit.id for edit in edits]
    with_history = tables.history.having_versions(ids) if purge else set()
    return len(tables.records.existing(ids) | with_history)


def _former_parts(tables: Tables, edits: Sequence[Delete]) -> dict[str, list[Purge]]:
    """For each edit of a note's first record, purges of the deleted records that the note had."""
    noted = Entries(tables.session, tables.namespace, FORMER_PARTS).get(edit.id for edit in edits)
    found: dict[str, list[Purge]] = {}
    for key, lost_at in noted.items():
        # A record that was born later is another note's, which took the name.
        states = [row for row in _last_states(tables, [*lost_at]) if row.born_at <= lost_at[row.id]]
        found[key] = [Purge(row.id, births={row.born_at}) for row in states]
    return found


def _last_states(tables: Tables, ids: list[str]) -> Iterator[Row]:
    """The last written version, without its body, of each deleted record that had one of `ids`."""
    live = {(key, live.row.born_at) for key, live in tables.records.by_id(ids).items()}
    heads = chain.from_iterable(tables.history.heads(ids).values())
    last = {(row.id, row.born_at): row for row in heads if row.action == WRITTEN}
    return (row for record, row in last.items() if record not in live)


def _passing(copies: list[Edit], passing: RecordFilter, pipeline: Pipeline) -> list[str]:
    """Filters read the indexes, which hold no deleted record, so these are indexed in memory."""
    with closing(Storage(Scratch(), read_only=False, create=True)) as scratch:
        counted(Writer(scratch, "deleted", pipeline).write(copies))
        with scratch.searching("deleted", pipeline.names) as (tables, view):
            return [edit.id for edit in by_filter(tables, view, passing, purge=True)]
