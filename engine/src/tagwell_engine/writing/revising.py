"""Applying edits to the versions that a transaction finds."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.rows import Row, live_version, purge_marker
from tagwell_engine.store.changes import Revision
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.records.purges import id_hash
from tagwell_engine.store.records.supersessions import Edge
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.edits import Clock, Edit, Merge

Effect = Literal["added", "updated", "deleted", "unchanged"]
# What an edit did, and the record's current version if it has one.
Written = tuple[Effect, Row | None]


class Stored(NamedTuple):
    """By id, the live records and the versions that edits must follow."""

    lives: dict[str, Live]
    versions: dict[str, list[Row]]


def revise(
    tables: Tables, edits: Sequence[Edit], stored: Stored, clock: Clock
) -> tuple[list[Revision], list[Written]]:
    """Apply the edits to the versions that are stored."""
    lives, before = stored
    if edits[0].needs_history:
        _forget_purged(tables, [edit for edit in edits if isinstance(edit, Merge)])
    after: dict[str, Sequence[Row]] = {}
    written: list[Written] = []
    for edit in edits:
        key = edit.id
        old = after.get(key) or before.get(key, ())
        new = edit.apply(old, clock)
        row = live_version(new)
        if new is old:
            written.append(("unchanged", row))
            continue
        if row and not row.content:  # A merge has made an earlier version current again.
            new = [*new[:-1], row := tables.history.with_body(row)]
        after[key] = new
        if row and key in lives:
            row = row._replace(superseded_by=lives[key].row.superseded_by)
        effect: Effect = "deleted" if not row else "updated" if live_version(old) else "added"
        written.append((effect, row))
    return [Revision(lives.get(key), before.get(key, ()), after[key]) for key in after], written


def stored_versions(tables: Tables, edits: Sequence[Edit], clock: Clock) -> Stored:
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
    return Stored(lives, versions)


def _forget_purged(tables: Tables, merges: Sequence[Merge]) -> None:
    """A peer that has not heard of a purge still names the purged id in `supersedes`."""
    if ids := {id_hash(key): key for merge in merges for key in merge.superseded_ids()}:
        purged_at = {ids[hashed]: time for hashed, time in tables.purges.of(ids)}
        for merge in merges:
            merge.forget(purged_at)


def new_supersessions(revisions: Sequence[Revision]) -> set[Edge]:
    return {
        (old_id, after[-1].id)
        for live, _, after in revisions
        if after[-1].supersedes
        for old_id in {*after[-1].superseded_ids()} - {*(live.row.superseded_ids() if live else ())}
    }


def require_superseded(tables: Tables, revisions: Sequence[Revision], edges: set[Edge]) -> None:
    named = {old_id for old_id, _ in edges} - {revision.after[-1].id for revision in revisions}
    for absent in sorted(named - tables.records.existing(named)):
        raise NotFoundError(f"supersedes: there is no record with the id {absent!r}")
