"""Plugins run outside any transaction, so a write is planned first and checked again on commit."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.rows import Row, live_version
from tagwell.pipeline.executors import Executor
from tagwell.pipeline.pipeline import Job, Pipeline, Results
from tagwell.store.changes import Changes, Revision
from tagwell.store.records import BATCH_CHARACTERS, BATCH_RECORDS
from tagwell.store.registry import Tagger
from tagwell.store.storage import Storage
from tagwell.store.tables import Tables
from tagwell.writing.edits import Clock, Edit

Effect = Literal["added", "updated", "deleted", "unchanged"]
# For each plugin's name, its outcomes by the hash of what it read.
Derived = dict[str, dict[int, Outcome]]


class Written(NamedTuple):
    effect: Effect
    row: Row | None


class _Plan(NamedTuple):
    edits: Sequence[Edit]
    sources: dict[str, list[int]]


class _Overtaken(Exception):
    """Another write has changed a record since the plan, so it needs other tags."""


class Writer:
    def __init__(self, store: Storage, namespace: str, pipeline: Pipeline) -> None:
        self._store = store
        self._namespace = namespace
        self._pipeline = pipeline
        self._inline = [plugin.version for plugin in pipeline.inline]

    def write(self, edits: Iterable[Edit], executor: Executor | None = None) -> Iterator[Written]:
        """Commit in batches. If `edits` raises, all that came before is stored first."""
        self._store.require_writable()
        refusals: list[Exception] = []
        plans = (self._plan(batch, {}) for batch in _batches(edits, refusals))
        for plan, results in (executor or Executor(self._pipeline)).map(plans):
            yield from self._commit_until_done(plan, results)
        if refusals:
            raise refusals[0]

    def _commit_until_done(self, plan: _Plan, results: Results) -> list[Written]:
        derived: Derived = {version.name: {} for version in self._inline}
        while True:
            for name, outcomes in results.items():
                derived[name].update(zip(plan.sources[name], outcomes, strict=True))
            try:
                return self._commit(plan.edits, derived)
            except _Overtaken:
                plan, job = self._plan(plan.edits, derived)
                results = self._pipeline.run(job)

    def _plan(self, edits: Sequence[Edit], derived: Derived) -> tuple[_Plan, Job]:
        with self._store.reading(self._namespace) as tables:
            revisions, _ = _revise(tables, edits, Clock(self._store.origin, 0))
        changed = [(revision, row) for revision in revisions if (row := revision.current)]
        sources, wanted = {}, {}
        for version in self._inline:
            known = derived.get(version.name, {})
            places = {
                source: place
                for place, (revision, row) in enumerate(changed)
                if (source := _new_source(revision, row, version)) is not None
                and source not in known
            }
            if places:
                sources[version.name], wanted[version.name] = list(places), list(places.values())
        return _Plan(edits, sources), Job([row for _, row in changed], wanted)

    def _commit(self, edits: Sequence[Edit], derived: Derived) -> list[Written]:
        failures: dict[str, list[tuple[str, str]]] = {}
        with self._store.writing(self._namespace) as tables:
            clock = Clock(self._store.origin, tables.namespace.last_sequence)
            revisions, written = _revise(tables, edits, clock)
            if not revisions:
                return written
            tables.namespace.last_sequence = clock.sequence
            makers = [(tables.registry.register(v), derived[v.name]) for v in self._inline]
            changes = Changes(tables, [each.live.doc for each in revisions if each.live])
            for revision in revisions:
                outcomes = _outcomes_for(revision, makers)
                changes.revise(revision, outcomes)
                for maker, _, outcome in outcomes:
                    if isinstance(outcome, str):
                        failed = failures.setdefault(maker.version.name, [])
                        failed.append((revision.after[-1].id, outcome))
            changes.save()
        if changes.purges:
            self._store.scrub()
        for name, failed in failures.items():
            warn_of_failures(name, failed)
        return written


def warn_of_failures(plugin: str, failed: Sequence[tuple[str, str]]) -> None:
    """`failed` holds each record's id and error."""
    record_id, error = failed[0]
    others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
    warnings.warn(
        f"plugin {plugin!r} failed on the record {record_id!r}{others}, "
        f"and will be tried again: {error}",
        TagwellWarning,
        stacklevel=2,
    )


def _new_source(revision: Revision, row: Row, version: PluginVersion) -> int | None:
    """The hash of what a plugin reads in `row`, unless the live version reads the same.

    The plan and the commit must agree on this, or a write would be planned again for ever.
    """
    source = row.source(version)
    return None if revision.live and revision.live.row.source(version) == source else source


def _outcomes_for(
    revision: Revision, makers: Sequence[tuple[Tagger, dict[int, Outcome]]]
) -> list[tuple[Tagger, int, Outcome]]:
    """What each plugin made of the new state, where that reads differently from the old."""
    outcomes = []
    if row := revision.current:
        for maker, known in makers:
            if (source := _new_source(revision, row, maker.version)) is not None:
                if source not in known:
                    raise _Overtaken
                outcomes.append((maker, source, known[source]))
    return outcomes


def _revise(
    tables: Tables, edits: Sequence[Edit], clock: Clock
) -> tuple[list[Revision], list[Written]]:
    ids = {edit.id for edit in edits}
    live = tables.records.by_id(ids)
    before: dict[str, Sequence[Row]] = {}
    if any(edit.needs_history for edit in edits):
        before.update(tables.records.history(ids))
    elif absent := ids - live.keys():
        before.update((key, [row]) for key, row in tables.records.endings(absent).items())
    for key, record in live.items():
        before[key] = [*before.get(key, ()), record.row]
    after: dict[str, Sequence[Row]] = {}
    written = []
    for edit in edits:
        key = edit.id
        old = after.get(key) or before.get(key, ())
        new = edit.apply(old, clock)
        row = live_version(new)
        if new is old:
            written.append(Written("unchanged", row))
        else:
            after[key] = new
            existed = live_version(old)
            written.append(
                Written("deleted" if not row else "updated" if existed else "added", row)
            )
    revisions = [Revision(live.get(key), before.get(key, ()), new) for key, new in after.items()]
    return revisions, written


def _batches(edits: Iterable[Edit], refusals: list[Exception]) -> Iterator[list[Edit]]:
    batch: list[Edit] = []
    size = 0
    try:
        for edit in edits:
            batch.append(edit)
            size += edit.size
            if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except Exception as refusal:
        refusals.append(refusal)
    if batch:
        yield batch
