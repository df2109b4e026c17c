"""The ways that a record can change. Each turns the versions that it finds into new ones."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tagwell.contracts.drafts import Draft, checked_properties, packed_json, split_property
from tagwell.contracts.rows import (
    DELETED,
    PURGED,
    STATE,
    WRITTEN,
    Row,
    live_version,
    pack_list,
    purge_marker,
    row_of,
)
from tagwell.contracts.text import fold
from tagwell.contracts.times import now, to_micros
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
        self.sequence = sequence = self.sequence + 1
        last = versions[-1] if versions else None
        changed_at, version = (self.after(last), last.version + 1) if last else (self.now, 1)
        birth = changed_at, self._origin, sequence
        if last and last.action == WRITTEN:
            birth = last.born_at, last.first_origin, last.first_sequence
        stamp = changed_at, self._origin, sequence, state.id, state.action, version
        return [*versions, row_of((*stamp, *birth, *tuple(state)[STATE], None))]

    def first_versions(self, states: Sequence[Row]) -> list[Row]:
        """What `appended` gives for each of `states`, if its id has no versions."""
        at, origin, first = self.now, self._origin, self.sequence + 1
        self.sequence += len(states)
        return [
            row_of((at, origin, n, row.id, WRITTEN, 1, at, origin, n, *tuple(row)[STATE], None))
            for n, row in enumerate(states, first)
        ]


class Edit:
    __slots__ = ()
    id: str
    size = 0
    """Roughly the characters that it holds."""
    needs_history = False
    """Whether `apply` is given every version, or only the latest."""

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

    __slots__ = ("_dated", "_state", "id", "is_new", "size")

    def __init__(self, draft: Draft) -> None:
        self.id = draft.id or os.urandom(8).hex()
        self.is_new = draft.id is None
        self._dated = draft.written_at is not None
        data = None if draft.data is None else packed_json(draft.data, "data")
        properties = pack_list(draft.properties)
        self.size = len(draft.content) + len(properties) + len(data or "")
        self._state = row_of(
            (
                *(0, "", 0, self.id, WRITTEN, 1, 0, "", 0),
                draft.content,
                properties,
                draft.thread,
                to_micros(draft.written_at or now()),
                data,
                pack_list(draft.supersedes) if draft.supersedes else None,
                to_micros(draft.expires_at) if draft.expires_at else None,
                None,
            )
        )

    def expected(self, live: Row | None) -> Row:
        if live and not self._dated:
            return self._state._replace(written_at=live.written_at)
        return self._state


@dataclass
class Update(Edit):
    """Change part of a live record. Labels named are replaced, and the others stay."""

    id: str
    fields: dict[str, Any]
    """New values for fields of its `Row`."""
    properties: list[str]
    unset: list[str]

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

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not (live := live_version(versions)) or self.version not in (None, live.version):
            return versions
        deletion = Row(0, "", 0, self.id, DELETED, thread=live.thread, written_at=live.written_at)
        return clock.appended(versions, deletion)


class Purge(Delete):
    """Leave nothing but a marker."""

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        last = versions[-1] if versions else None
        if not last or last.action == PURGED or self.version not in (None, last.version):
            return versions
        return [purge_marker(self.id, clock.after(last))]


class Merge(Edit):
    """Take in a peer's versions. The result depends on the set of versions, not on their order."""

    needs_history = True

    def __init__(self, id: str, incoming: Sequence[Row]) -> None:
        self.id = id
        self._incoming = incoming
        self.size = sum(len(r.content) + len(r.properties) + len(r.data or "") for r in incoming)

    def superseded_ids(self) -> set[str]:
        return {key for row in self._incoming for key in row.superseded_ids()}

    def forget(self, purged_at: Mapping[str, int]) -> None:
        self._incoming = [row.forgetting(purged_at) for row in self._incoming]

    def expected(self, live: Row | None) -> Row | None:
        return live_version(sorted([*self._incoming, *filter(None, [live])], key=_key))

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        union = sorted({row.key: row for row in (*self._incoming, *versions)}.values())
        merged = [row for row in union if row.action == PURGED][-1:]
        survivors = [
            row
            for row in union
            if row.action != PURGED and not (merged and row.born_at <= merged[0].changed_at)
        ]
        first: Row | None = None
        for number, row in enumerate(survivors, 1):
            first = first or row
            merged.append(
                row._replace(
                    version=number, first_origin=first.origin, first_sequence=first.sequence
                )
            )
            if row.action == DELETED:
                first = None
        return versions if merged == list(versions) else merged


def _key(row: Row) -> tuple[int, str, int]:
    return row.key


def _same_state(old: Row, new: Row) -> bool:
    """The order of properties does not count."""
    if old[STATE] == new[STATE]:
        return True
    reordered = new._replace(properties=old.properties)
    return old[STATE] == reordered[STATE] and {*old.property_list()} == {*new.property_list()}
