"""A write derives tags first, outside any transaction, and then commits them with the records."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.errors import NotFoundError, TagwellWarning
from tagwell.contracts.reports import Imported
from tagwell.contracts.rows import STATE, Row, live_version, purge_marker
from tagwell.pipeline.executors import Executor
from tagwell.pipeline.pipeline import Job, Pipeline, Results
from tagwell.store.changes import Changes, Revision
from tagwell.store.purges import id_hash
from tagwell.store.records import BATCH_CHARACTERS, BATCH_RECORDS, Live, read_lives
from tagwell.store.registry import Tagger
from tagwell.store.storage import Storage
from tagwell.store.supersessions import Edge
from tagwell.store.tables import Tables
from tagwell.writing.edits import Clock, Edit, Merge, Put

Effect = Literal["added", "updated", "deleted", "unchanged"]
# A record's current version, if it has one, and its new state.
Change = tuple[Row | None, Row]
# For each id: the state that was tagged, and what each tagger made of it.
Tagged = dict[str, tuple[Row, list[tuple[Tagger, Outcome]]]]


class Written(NamedTuple):
    effect: Effect
    row: Row | None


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
        on_commit: Callable[[str, bool], None],
    ) -> None:
        """`on_commit` is told the namespace, and whether a plugin failed."""
        storage.require_writable()
        self._storage = storage
        self._namespace = namespace
        self._pipeline = pipeline
        self._on_commit = on_commit
        self._taggers = storage.taggers([plugin.version for plugin in pipeline.inline])

    def write(
        self, edits: Iterable[Edit], executor: Executor | None = None, *, strict: bool = False
    ) -> Iterator[Written]:
        """Commit in batches. If `edits` raises, all that came before is stored first.

        With `strict`, a record may supersede only records that exist.
        """
        refusals: list[Exception] = []
        plans = map(self._plan, _batches(edits, refusals))
        for (batch, docs, job), results in (executor or Executor(self._pipeline)).map(plans):
            tagged = self._tagged(job, results)
            while True:
                try:
                    written = self._commit(batch, docs, tagged, strict)
                    break
                except _Untagged as untagged:
                    again = self._job(untagged.changes)
                    tagged |= self._tagged(again, self._pipeline.run(again))
            yield from written
        if refusals:
            raise refusals[0]

    def merge_purges(self, markers: Mapping[str, int]) -> Iterator[Written]:
        """Take in a peer's purge markers, given as times by the hash of the id."""
        with self._storage.reading(self._namespace) as tables:
            stored = tables.purges.stored_ids_among(markers)
        merged = self.write(Merge(key, [purge_marker(key, at)]) for key, at in stored.items())
        # A record that outlives its marker was added again, and is counted with its versions.
        yield from (each for each in merged if each.effect == "deleted")
        with self._storage.writing(self._namespace) as tables:
            held = dict(tables.purges.of(markers))
            tables.purges.add(markers)
        for key in markers.keys() - map(id_hash, stored):
            is_new = key not in held or held[key] < markers[key]
            yield Written("deleted" if is_new else "unchanged", None)

    def _plan(self, edits: list[Edit]) -> tuple[tuple[list[Edit], list[int], Job], Job]:
        """The job that tags the edits' expected states, and the docs that they may change."""
        lives: list[Live] = []
        if ids := [edit.id for edit in edits if not (type(edit) is Put and edit.is_new)]:
            with self._storage.surveying() as session:
                lives = read_lives(session, self._namespace, ids)
        rows = {live.row.id: live.row for live in lives}
        states = {edit.id: edit.expected(rows.get(edit.id)) for edit in edits}
        job = self._job([(rows.get(key), state) for key, state in states.items() if state])
        return (edits, [live.doc for live in lives], job), job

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

    def _tagged(self, job: Job, results: Results) -> Tagged:
        outcomes: list[list[tuple[Tagger, Outcome]]] = [[] for _ in job.rows]
        for tagger in self._taggers:
            name = tagger.version.name
            for place, outcome in zip(job.wanted.get(name, ()), results.get(name, ()), strict=True):
                outcomes[place].append((tagger, outcome))
        return {row.id: (row, made) for row, made in zip(job.rows, outcomes, strict=True)}

    def _commit(
        self, edits: Sequence[Edit], docs: list[int], tagged: Tagged, strict: bool
    ) -> list[Written]:
        failures: dict[str, list[tuple[str, str]]] = {}
        creates = isinstance(edits[0], Put | Merge)
        with self._storage.writing(self._namespace, create=creates) as tables:
            changes = Changes(tables, {row.thread for row, _ in tagged.values() if row.thread})
            if len(edits) == 1:  # In a batch, many records may turn out to be unchanged.
                changes.ask(docs)
            superseded = tables.supersessions.named_among(edit.id for edit in edits)
            clock = Clock(self._storage.origin, tables.namespace.last_sequence)
            revisions, written = _revise(tables, edits, clock)
            superseded_ids = list(superseded)
            if not revisions:
                return written
            tables.namespace.last_sequence = clock.sequence
            edges = set() if edits[0].needs_history else _new_supersessions(revisions)
            if strict and edges:
                _require_superseded(tables, revisions, edges)
            changes.load([revision.live.doc for revision in revisions if revision.live])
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
            if rows := changes.save_records(superseded_ids, edges):
                written = [Written(e, row and rows.get(row.id, row)) for e, row in written]
        if changes.purges:
            self._storage.scrub()
        self._on_commit(self._namespace, bool(failures))
        for name, failed in failures.items():
            warn_of_failures(name, failed)
        return written

    def _outcomes(
        self, revision: Revision, tagged: Tagged, untagged: list[Change]
    ) -> list[tuple[Tagger, Outcome]]:
        """The outcomes that a revision needs. If any is lacking, it is added to `untagged`."""
        if not (new := live_version(revision.after)):
            return []
        old = revision.live.row if revision.live else None
        read, made = tagged.get(new.id) or (new, [])
        if not old and len(made) == len(self._taggers) and read[STATE] == new[STATE]:
            return made
        needed = [t for t in self._taggers if not (old and old.reads_like(new, t.version))]
        outcomes = [pair for pair in made if pair[0] in needed]
        if len(outcomes) < len(needed) or not all(read.reads_like(new, t.version) for t in needed):
            untagged.append((old, new))
        return outcomes


def counted(written: Iterable[Written]) -> Imported:
    return Imported(**Counter[str](effect for effect, _ in written))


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


def _revise(
    tables: Tables, edits: Sequence[Edit], clock: Clock
) -> tuple[list[Revision], list[Written]]:
    """Apply the edits to the versions that are stored."""
    lives, before = _stored_versions(tables, edits, clock)
    if edits[0].needs_history:
        _forget_purged(tables, [edit for edit in edits if isinstance(edit, Merge)])
    after: dict[str, Sequence[Row]] = {}
    written = []
    for edit in edits:
        key = edit.id
        old = after.get(key) or before.get(key, ())
        new = edit.apply(old, clock)
        row = live_version(new)
        if new is old:
            written.append(Written("unchanged", row))
            continue
        if row and not row.content:  # A merge has made an earlier version current again.
            new = [*new[:-1], row := tables.history.with_body(row)]
        after[key] = new
        if row and key in lives:
            row = row._replace(superseded_by=lives[key].row.superseded_by)
        effect: Effect = "deleted" if not row else "updated" if live_version(old) else "added"
        written.append(Written(effect, row))
    return [Revision(lives.get(key), before.get(key, ()), after[key]) for key in after], written


def _stored_versions(
    tables: Tables, edits: Sequence[Edit], clock: Clock
) -> tuple[dict[str, Live], dict[str, list[Row]]]:
    ids = list({edit.id: None for edit in edits})
    merging = edits[0].needs_history
    # A new version only has to come after its purge, so earlier markers matter only to a merge.
    markers = tables.purges.of(map(id_hash, ids)) if merging else tables.purges.since(clock.now)
    deletions = () if merging else tables.history.deletions(ids)
    lives = tables.records.by_id(ids)
    versions = tables.history.heads(ids) if merging else {}
    versions |= {row.id: [row] for row in deletions if row.id not in lives}
    for key, live in lives.items():
        versions.setdefault(key, []).append(live.row)
    if purged_at := dict(markers):
        for key in ids:
            if (time := purged_at.get(id_hash(key))) is not None:
                versions[key] = [purge_marker(key, time), *versions.get(key, ())]
    return lives, versions


def _forget_purged(tables: Tables, merges: Sequence[Merge]) -> None:
    """A peer that has not heard of a purge still names the purged id in `supersedes`."""
    if ids := {id_hash(key): key for merge in merges for key in merge.superseded_ids()}:
        purged_at = {ids[hashed]: time for hashed, time in tables.purges.of(ids)}
        for merge in merges:
            merge.forget(purged_at)


def _new_supersessions(revisions: Sequence[Revision]) -> set[Edge]:
    return {
        (old_id, after[-1].id)
        for live, _, after in revisions
        if after[-1].supersedes
        for old_id in {*after[-1].superseded_ids()} - {*(live.row.superseded_ids() if live else ())}
    }


def _require_superseded(tables: Tables, revisions: Sequence[Revision], edges: set[Edge]) -> None:
    named = {old_id for old_id, _ in edges} - {revision.after[-1].id for revision in revisions}
    for absent in sorted(named - tables.records.existing(named)):
        raise NotFoundError(f"supersedes: there is no record with the id {absent!r}")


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
