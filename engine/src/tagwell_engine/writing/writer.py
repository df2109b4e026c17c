"""A write derives tags first, outside any transaction, and then commits them with the records."""

import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from operator import itemgetter
from typing import cast

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.reports import Imported
from tagwell.contracts.rows import Row, live_version
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.pipeline.pipeline import Job, Pipeline
from tagwell_engine.store.changes import Changes, Revision
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records import purges
from tagwell_engine.store.records.current import Live, read_lives
from tagwell_engine.store.records.purges import Marker
from tagwell_engine.store.storage import Storage
from tagwell_engine.writing.batches import (
    Batch,
    Size,
    Tagged,
    batch_size,
    in_batches,
    in_transactions,
    tags_by_id,
)
from tagwell_engine.writing.clock import Clock
from tagwell_engine.writing.edits import Edit, Put
from tagwell_engine.writing.history_edits import Merge
from tagwell_engine.writing.revising import (
    Written,
    new_supersessions,
    of_doubtful_purges,
    require_superseded,
    revise,
    stored_versions,
)
from tagwell_engine.writing.traffic import Traffic

# A record's current version, if it has one, and its new state.
Change = tuple[Row | None, Row]
# By plugin, the id and the error of each record that it failed on.
Failures = dict[str, list[tuple[str, str]]]


class _Untagged(Exception):
    """Some records are not in the state that was tagged, as when another write came first."""

    def __init__(self, changes: list[Change]) -> None:
        self.changes = changes


class Writer:
    def __init__(
        self,
        storage: Storage,
        namespace: str,
        pipeline: Pipeline,
        traffic: Traffic | None = None,
        on_commit: Callable[[str, bool], None] = lambda namespace, failed: None,
    ) -> None:
        """`on_commit` is told the namespace, and whether a plugin failed."""
        storage.require_writable()
        self._traffic = traffic or Traffic()
        self._has_purged = False
        self._storage = storage
        self._namespace = namespace
        self._pipeline = pipeline
        self._on_commit = on_commit
        self._taggers = storage.taggers([plugin.version for plugin in pipeline.inline])

    def write(self, edits: Iterable[Edit], executor: Executor | None = None) -> Iterator[Written]:
        """Commit in batches. If `edits` raises, all that came before is stored first."""
        refusals: list[Exception] = []
        with closing(self._paced(edits, refusals)) as batches:
            yield from self._write(batches, executor, strict=False)
        if refusals:
            raise refusals[0]

    def write_together(
        self, edits: list[Edit], executor: Executor | None = None
    ) -> Iterator[Written]:
        """In one transaction, in which a record may supersede only records that exist."""
        return self._write([edits], executor, strict=True)

    def _paced(
        self, edits: Iterable[Edit], refusals: list[Exception]
    ) -> Generator[list[Edit], None, None]:
        def size() -> Size:
            # Each transaction of a purge reads the whole term index, so those must be few.
            return batch_size(shared=self._traffic.is_shared() and not self._has_purged)

        for number, batch in enumerate(in_batches(edits, refusals, size)):
            with self._traffic.batch(first=not number):
                yield batch

    def _write(
        self, batches: Iterable[list[Edit]], executor: Executor | None, *, strict: bool
    ) -> Iterator[Written]:
        plans = map(self._plan, batches)
        try:
            for batch in in_transactions(plans, executor or Executor(self._pipeline)):
                yield from self._tag_and_commit(batch, strict)
        finally:
            if self._has_purged:
                self._has_purged = False
                self._storage.scrub()

    def _tag_and_commit(self, batch: Batch, strict: bool) -> list[Written]:
        retagged: Tagged = {}
        while True:
            try:
                return self._commit(batch, retagged, strict)
            except _Untagged as untagged:
                again = self._job(untagged.changes)
                retagged |= tags_by_id(self._taggers, again, self._pipeline.run(again))

    def merge_purges(self, markers: Sequence[Marker]) -> Iterator[Written]:
        """Take in a peer's purge markers. The ids that they hash are found by reading every id."""
        with self._storage.reading(self._namespace) as tables:
            stored = purges.by_id(markers, tables.purges.stored_ids())
        matched = {Marker.of(row) for rows in stored.values() for row in rows}
        with self._storage.writing(self._namespace) as tables:
            new = tables.purges.add([marker for marker in markers if marker not in matched])
            tables.namespace.purges += len(new)
            spared = of_doubtful_purges(tables, stored, self._storage.origin)
        if spared:
            warnings.warn(
                f"the archive has purges for {len(spared):,} ids that this store made records for, "
                f"such as {', '.join(map(repr, spared[:5]))}; it is too old to say whether it "
                "means those records, so they were kept",
                TagwellWarning,
                stacklevel=2,
            )
        merges = [Merge(key, rows) for key, rows in stored.items() if key not in spared]
        # A record that outlives a marker is another one, and is counted with its versions.
        yield from (each for each in self.write(merges) if each[1] is None)
        added = {marker.id_hash for marker in new}
        for hashed in {marker.id_hash for marker in markers if marker not in matched}:
            yield "deleted" if hashed in added else "unchanged", None

    def _plan(self, edits: list[Edit]) -> tuple[Batch, Job]:
        """The job that tags the edits' expected states, and the docs that they may change."""
        lives: list[Live] = []
        if ids := [edit.id for edit in edits if not (type(edit) is Put and edit.is_new)]:
            with self._storage.reading_store() as session:
                lives = read_lives(session, self._namespace, ids)
        rows = {live.row.id: live.row for live in lives}
        states = {edit.id: edit.expected(rows.get(edit.id)) for edit in edits}
        job = self._job([(rows.get(key), state) for key, state in states.items() if state])
        return Batch(edits, [live.doc for live in lives], job), job

    def _job(self, changes: Sequence[Change]) -> Job:
        """Each plugin reads only the records in which something that it reads has changed."""
        wanted = {
            version.name: [
                place
                for place, (old, new) in enumerate(changes)
                if not (old and old.reads_like(new, version))
            ]
            for _, _, version in self._taggers
        }
        return Job(
            [new for _, new in changes], {k: places for k, places in wanted.items() if places}
        )

    def _commit(self, batch: Batch, retagged: Tagged, strict: bool) -> list[Written]:
        edits = batch.edits
        failures: Failures = {}
        with self._storage.writing(
            self._namespace, create=isinstance(edits[0], Put | Merge)
        ) as tables:
            changes = Changes(tables, {row.thread for row in batch.job.rows if row.thread})
            if len(edits) == 1:  # In a batch, many records may turn out to be unchanged.
                changes.ask(batch.docs)
            asked = tables.supersessions.named_among([edit.id for edit in edits])
            clock = Clock(self._storage.origin, tables.namespace.last_sequence)
            stored, superseded = stored_versions(tables, edits, clock), list(asked)
            if batch.only_adds and not (stored.versions or superseded or edits[0].if_version):
                written = self._add(changes, batch, clock)
            else:
                revisions, written = revise(tables, edits, stored, clock)
                if not revisions:
                    return written
                edges = set() if edits[0].needs_history else new_supersessions(revisions)
                if strict and edges:
                    require_superseded(tables, revisions, edges)
                tagged = tags_by_id(self._taggers, batch.job, batch.results) | retagged
                failures = self._revise(changes, revisions, tagged)
                if rows := changes.save_records(superseded, edges):
                    written = [(effect, row and rows.get(row.id, row)) for effect, row in written]
            tables.namespace.last_sequence = clock.sequence
        self._has_purged |= changes.purges
        self._on_commit(self._namespace, bool(failures))
        for name, failed in failures.items():
            warn_of_failures(name, failed)
        return written

    def _add(self, changes: Changes, batch: Batch, clock: Clock) -> list[Written]:
        """Most of an import. With no history to follow, each step takes the whole batch."""
        rows = clock.first_versions(batch.job.rows)
        tags = cast(dict[str, list[bytes]], batch.results)
        changes.add(rows, {tagger: tags[tagger.version.name] for tagger in self._taggers})
        changes.save_records((), ())
        return [("added", row) for row in rows]

    def _revise(self, changes: Changes, revisions: list[Revision], tagged: Tagged) -> Failures:
        changes.load([revision.live.doc for revision in revisions if revision.live])
        failures: Failures = {}
        untagged: list[Change] = []
        for revision in revisions:
            outcomes = self._outcomes(revision, tagged, untagged)
            changes.revise(revision, outcomes)
            for tagger, outcome in outcomes:
                if type(outcome) is str:
                    failed = failures.setdefault(tagger.version.name, [])
                    failed.append((revision.after[-1].id, outcome))
        if untagged:
            raise _Untagged(untagged)
        return failures

    def _outcomes(
        self, revision: Revision, tagged: Tagged, untagged: list[Change]
    ) -> list[tuple[Tagger, Outcome]]:
        """The outcomes that a revision needs. If any is lacking, it is added to `untagged`."""
        if not (new := live_version(revision.after)):
            return []
        old = revision.live.row if revision.live else None
        read, made = tagged.get(new.id) or (new, [])
        if not old and len(made) == len(self._taggers) and read.state == new.state:
            return made
        needed = [t for t in self._taggers if not (old and old.reads_like(new, t.version))]
        outcomes = [pair for pair in made if pair[0] in needed]
        if len(outcomes) < len(needed) or not all(read.reads_like(new, t.version) for t in needed):
            untagged.append((old, new))
        return outcomes


def counted(written: Iterable[Written]) -> Imported:
    return Imported(**Counter[str](map(itemgetter(0), written)))


def warn_of_failures(plugin: str, failed: Sequence[tuple[str, str]]) -> None:
    """`failed` holds each record's id and error."""
    if not (failed := [each for each in failed if not each[1].startswith("UnavailableError:")]):
        return
    record_id, error = failed[0]
    others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
    warnings.warn(
        f"plugin {plugin!r} failed on the record {record_id!r}{others}, "
        f"and will be tried again: {error}",
        TagwellWarning,
        stacklevel=2,
    )
