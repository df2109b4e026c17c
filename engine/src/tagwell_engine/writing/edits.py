"""The ways that a record can change. Each turns the versions that it finds into new ones."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tagwell.contracts.drafts import Draft, checked_properties, packed_json, split_property
from tagwell.contracts.errors import ConflictError, InputError
from tagwell.contracts.rows import (
    DELETED,
    PURGED,
    WRITTEN,
    Row,
    live_version,
    pack_list,
    purge_marker,
)
from tagwell.contracts.text import fold
from tagwell.contracts.times import now, offset_of, to_micros
from tagwell_engine.store.records.current import missing


class Clock:
    """Stamps this store's next versions. A record's versions move forward even if time does not."""

    def __init__(self, origin: str, sequence: int) -> None:
        self._origin = origin
        self.now = to_micros(now())
        self.sequence = sequence

    def after(self, last: Row | None) -> int:
        return max(self.now, last.changed_at + 1) if last else self.now

    def appended(self, versions: Sequence[Row], state: Row) -> list[Row]:
        """`versions`, and one more with the id, action and state of `state`."""
        if not versions:
            return self.first_versions([state])
        last = versions[-1]
        (row,) = self.first_versions([state], self.after(last))
        row = row._replace(action=state.action, version=last.version + 1)
        if last.action == WRITTEN:
            row = row._replace(
                born_at=last.born_at,
                first_origin=last.first_origin,
                first_sequence=last.first_sequence,
            )
        return [*versions, row]

    def first_versions(self, states: Sequence[Row], at: int | None = None) -> list[Row]:
        """A new record for each of `states`."""
        at, origin, first = at or self.now, self._origin, self.sequence + 1
        self.sequence += len(states)
        return [
            Row(at, origin, sequence, state.id, WRITTEN, 1, at, origin, sequence, *state.state)
            for sequence, state in enumerate(states, first)
        ]


class Edit:
    __slots__ = ()
    id: str
    size = 0
    """Roughly the characters that it holds."""
    needs_history = False
    """Whether `apply` is given every version, or only the latest."""
    supersedes = False
    """Whether it adds a record that supersedes any."""
    if_version: int | None = None
    """If set, the write is refused unless this is the id's latest version, or 0 for none."""

    def check_version(self, versions: Sequence[Row]) -> None:
        found = versions[-1].version if versions else 0
        if self.if_version not in (None, found):
            now = f"it is at version {found}" if found else "it does not exist"
            raise ConflictError(
                f"the record {self.id!r} has changed: {now}, and if_version is {self.if_version}"
            )

    def expected(self, live: Row | None) -> Row | None:
        """The state that the record will probably have, so that it can be tagged in advance."""
        return None

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        """The new versions, or `versions` itself if nothing changes."""
        live = live_version(versions)
        state = self.expected(live)
        if state is None:
            raise missing(self.id)
        return versions if live and _same_state(live, state) else clock.appended(versions, state)


class Put(Edit):
    """Make this the record's state, whether or not it exists."""

    __slots__ = ("_dated", "_state", "id", "if_version", "is_new", "size", "supersedes")

    def __init__(self, draft: Draft, if_version: int | None = None) -> None:
        self.if_version = if_version
        self.id = draft.id or os.urandom(8).hex()
        self.supersedes = bool(draft.supersedes)
        self.is_new = draft.id is None
        self._dated = draft.written_at is not None
        data = None if draft.data is None else packed_json(draft.data, "data")
        properties = pack_list(draft.properties)
        self.size = len(draft.content) + len(properties) + len(data or "")
        written_at = draft.written_at or datetime.now(UTC).astimezone()
        self._state = Row(
            changed_at=0,
            origin="",
            sequence=0,
            id=self.id,
            action=WRITTEN,
            version=1,
            content=draft.content,
            properties=properties,
            thread=draft.thread,
            written_at=to_micros(written_at),
            data=data,
            supersedes=pack_list(draft.supersedes) if draft.supersedes else None,
            expires_at=to_micros(draft.expires_at) if draft.expires_at else None,
            utc_offset=offset_of(written_at),
        )

    def expected(self, live: Row | None) -> Row:
        if live and not self._dated:
            return self._state._replace(written_at=live.written_at, utc_offset=live.utc_offset)
        return self._state


class PutOnce(Put):
    """Add a record, unless its id is in use or has been: whether deleted or purged, it stays so."""

    __slots__ = ()
    needs_history = True

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        return versions or super().apply(versions, clock)


@dataclass
class Update(Edit):
    """Change part of a live record. Labels named are replaced, and the others stay."""

    id: str
    fields: dict[str, Any]
    """New values for fields of its `Row`."""
    properties: list[str]
    unset: list[str]
    if_version: int | None = None

    def expected(self, live: Row | None) -> Row | None:
        if not live:
            return None
        gone = {fold(split_property(text)[0]) for text in self.properties}
        gone |= {fold(":".join(part.strip() for part in text.split(":", 1))) for text in self.unset}
        kept = [
            text
            for text in live.property_list()
            if not gone & {fold(text), fold(split_property(text)[0])}
        ]
        properties = pack_list(checked_properties(kept + self.properties))
        return live._replace(properties=properties, **self.fields)


@dataclass
class Delete(Edit):
    id: str
    version: int | None = None
    """If set, a record that has changed since this version is left alone."""
    if_version: int | None = None

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not (live := live_version(versions)) or self.version not in (None, live.version):
            return versions
        deletion = Row(0, "", 0, self.id, DELETED, thread=live.thread, written_at=live.written_at)
        return clock.appended(versions, deletion._replace(utc_offset=live.utc_offset))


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


def _same_state(old: Row, new: Row) -> bool:
    """The order of properties does not count."""
    if old.state == new.state:
        return True
    reordered = new._replace(properties=old.properties)
    return old.state == reordered.state and {*old.property_list()} == {*new.property_list()}
