"""The edits that rewrite a record's whole history: purging, merging and renaming."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import (
    DELETED,
    PURGED,
    Row,
    live_version,
    purge_marker,
)
from tagwell_engine.writing.clock import Clock
from tagwell_engine.writing.edits import Delete, Edit


@dataclass
class Purge(Delete):
    """Leave nothing but a marker for each record that has had this id."""

    births: Collection[int] | None = None
    """If set, only the records that were born at these times."""
    needs_history = True

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not versions or self.version not in (None, versions[-1].version):
            return versions
        births = {row.born_at for row in versions if row.action != PURGED}
        chosen = births if self.births is None else births.intersection(self.births)
        purged_at = clock.after(versions[-1])
        return merged(versions, [purge_marker(self.id, born, purged_at) for born in chosen])


class Merge(Edit):
    """Take in a peer's versions. The result depends on the set of versions, not on their order."""

    needs_history = True

    def __init__(self, id: str, incoming: Sequence[Row]) -> None:
        self.id = id
        self.incoming = incoming
        self.size = sum(row.size for row in incoming)

    def expected(self, live: Row | None) -> Row | None:
        return live_version(sorted([*self.incoming, *filter(None, [live])], key=_key))

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        return merged(versions, self.incoming)


class MoveOut(Delete):
    """Half of a rename. Only the deletion stays, to reach the copies that other stores have."""

    needs_history = True

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        deletion = super().apply(versions, clock)[-1]
        return merged([row for row in versions if row.action == PURGED], [deletion])


class MoveIn(Merge):
    """The other half. The id may have been deleted since, and the record must still be live."""

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if live_version(versions):
            raise InputError(f"there is already a record with the id {self.id!r}")
        together, state = super().apply(versions, clock), self.incoming[-1]
        return together if together[-1].key == state.key else clock.appended(together, state)


def merged(versions: Sequence[Row], incoming: Iterable[Row]) -> Sequence[Row]:
    """The purge markers of both, then the versions that no marker erases, numbered again."""
    union = sorted({row.key: row for row in (*incoming, *versions)}.values())
    markers = sorted({row.born_at: row for row in union if row.action == PURGED}.values())
    survivors = [
        row
        for row in union
        if row.action != PURGED and not any(marker.purges(row) for marker in markers)
    ]
    result, first = [*markers], None
    for number, row in enumerate(survivors, 1):
        first = first or row
        result.append(
            row._replace(version=number, first_origin=first.origin, first_sequence=first.sequence)
        )
        if row.action == DELETED:
            first = None
    return versions if result == list(versions) else result


def _key(row: Row) -> tuple[int, str, int]:
    return row.key
