"""Applying edits to the versions that a transaction finds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.rows import UNKNOWN_BIRTH, Row, live_version
from tagwell_engine.store.changes import Revision
from tagwell_engine.store.records import purges
from tagwell_engine.store.records.current import FIRST, Live
from tagwell_engine.store.records.succession import Edge
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.clock import Clock
from tagwell_engine.writing.edits import Edit
from tagwell_engine.writing.history_edits import Merge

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
    if merges := [edit for edit in edits if isinstance(edit, Merge)]:
        _forget_purged(tables, merges)
    after: dict[str, Sequence[Row]] = {}
    written: list[Written] = []
    for edit in edits:
        key = edit.id
        old = after.get(key) or before.get(key, ())
        edit.check_version(old)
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
    whole = edits[0].needs_history
    markers: Iterable[purges.Marker] = ()
    if tables.namespace.purges:
        # A new version only has to come after its purge, so it need not know of earlier markers.
        markers = tables.purges.of(ids) if whole else tables.purges.since(clock.now)
    has_history = tables.namespace.versions != tables.namespace.records
    deletions = tables.history.deletions(ids) if has_history and not whole else ()
    lives = tables.records.by_id(ids)
    versions = tables.history.heads(ids) if whole else {}
    versions |= {row.id: [row] for row in deletions if row.id not in lives}
    for key, live in lives.items():
        versions.setdefault(key, []).append(live.row)
    for key, rows in purges.by_id(markers, ids).items():
        versions[key] = [*rows, *versions.get(key, ())]
    return Stored(lives, versions)


def _forget_purged(tables: Tables, merges: Sequence[Merge]) -> None:
    """A peer that has not heard of a purge still names the purged id in `supersedes`."""
    incoming = [row for merge in merges for row in merge.incoming]
    named = {key for row in incoming for key in row.superseded_ids()}
    if not (markers := purges.by_id(tables.purges.of(named), named) if named else {}):
        return
    purged_at = {key: rows[-1].changed_at for key, rows in markers.items()}
    stored = [live.row for live in tables.records.by_id(markers).values()]
    for row in (*incoming, *stored):
        if row.born_at <= purged_at.get(row.id, FIRST[0]) and not any(
            marker.purges(row) for marker in markers[row.id]
        ):
            del purged_at[row.id]  # An unrelated record has the id, and is the one meant.

    def forgetting(row: Row) -> Row:
        ids = row.superseded_ids()
        return row.superseding([k for k in ids if row.changed_at > purged_at.get(k, FIRST[0])])

    for merge in merges:
        merge.incoming = list(map(forgetting, merge.incoming))


def of_doubtful_purges(tables: Tables, markers: Mapping[str, list[Row]], origin: str) -> list[str]:
    """The ids under which this store made a record that a marker with no birth would erase."""
    old = {row.id: row for rows in markers.values() for row in rows if row.born_at == UNKNOWN_BIRTH}
    rows = [row for heads in tables.history.heads(old).values() for row in heads]
    rows += [live.row for live in tables.records.by_id(old).values()]
    firsts = [row for row in rows if row.born_at == row.changed_at and row.origin == origin]
    return sorted({row.id for row in firsts if old[row.id].purges(row)})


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
