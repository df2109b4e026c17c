"""The ways that a record can change. Each turns the versions that it finds into new ones."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from tagwell.contracts.drafts import Draft, checked_properties, split_property
from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.rows import DELETED, PURGED, WRITTEN, Row, live_version, pack_properties
from tagwell.contracts.text import fold
from tagwell.contracts.times import now, to_micros


class Clock:
    """Makes this store's next versions. A record's versions move forward even if time does not."""

    def __init__(self, origin: str, sequence: int) -> None:
        self._origin = origin
        self._now = to_micros(now())
        self.sequence = sequence

    def after(self, last: Row | None) -> int:
        return max(self._now, last.changed_at + 1) if last else self._now

    def next_version(
        self, last: Row | None, record_id: str, action: int, state: tuple[str, str, str | None, int]
    ) -> Row:
        self.sequence += 1
        changed_at = self.after(last)
        born_at, first = changed_at, (self._origin, self.sequence)
        if last and last.action == WRITTEN:
            born_at, first = last.born_at, (last.first_origin, last.first_sequence)
        version = last.version + 1 if last else 1
        head = changed_at, self._origin, self.sequence, record_id, action, version, born_at
        return Row._make(head + state + first)


class Edit(Protocol):
    needs_history: ClassVar[bool]
    """Whether `apply` is given every version, or only the latest."""

    @property
    def id(self) -> str: ...

    @property
    def size(self) -> int: ...

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]: ...


def missing(record_id: str) -> NotFoundError:
    return NotFoundError(f"there is no record with the id {record_id!r}")


def _with_state(
    versions: Sequence[Row], clock: Clock, record_id: str, state: tuple[str, str, str | None, int]
) -> Sequence[Row]:
    if (live := live_version(versions)) and _same_state(live, *state):
        return versions
    last = versions[-1] if versions else None
    return [*versions, clock.next_version(last, record_id, WRITTEN, state)]


def _same_state(row: Row, content: str, properties: str, thread: str | None, written: int) -> bool:
    if (row.content, row.thread, row.written_at) != (content, thread, written):
        return False
    return row.properties == properties or (
        set(row.property_list()) == set(row._replace(properties=properties).property_list())
    )


class Put:
    """Make this the record's state, whether or not it exists."""

    __slots__ = ("_draft", "_properties", "_written_at", "id", "size")
    needs_history: ClassVar[bool] = False

    def __init__(self, draft: Draft) -> None:
        self.id = draft.id or secrets.token_hex(8)
        self._draft = draft
        self._properties = pack_properties(draft.properties)
        self._written_at = to_micros(draft.written_at or now())
        self.size = len(draft.content) + len(self._properties)

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        draft, written_at = self._draft, self._written_at
        if draft.written_at is None and (live := live_version(versions)):
            written_at = live.written_at
        state = draft.content, self._properties, draft.thread, written_at
        return _with_state(versions, clock, self.id, state)


@dataclass(frozen=True)
class Update:
    """Change part of a live record. Labels named are replaced, and the others stay."""

    needs_history: ClassVar[bool] = False
    size: ClassVar[int] = 0
    id: str
    content: str | None
    properties: list[str]
    unset: list[str]
    thread: str | None
    written_at: int | None

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not (live := live_version(versions)):
            raise missing(self.id)
        gone = {fold(split_property(text)[0]) for text in self.properties}
        gone |= {fold(":".join(part.strip() for part in text.split(":", 1))) for text in self.unset}
        kept = [
            text
            for text in live.property_list()
            if not gone & {fold(text), fold(split_property(text)[0])}
        ]
        state = (
            live.content if self.content is None else self.content,
            pack_properties(checked_properties(kept + self.properties)),
            live.thread if self.thread is None else self.thread,
            live.written_at if self.written_at is None else self.written_at,
        )
        return _with_state(versions, clock, self.id, state)


@dataclass(frozen=True)
class Delete:
    needs_history: ClassVar[bool] = False
    size: ClassVar[int] = 0
    id: str

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not (live := live_version(versions)):
            return versions
        state = "", "[]", live.thread, live.written_at
        return [*versions, clock.next_version(live, self.id, DELETED, state)]


@dataclass(frozen=True)
class Purge:
    """Leave nothing but a marker: the id and the time."""

    needs_history: ClassVar[bool] = True
    size: ClassVar[int] = 0
    id: str

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        if not versions or versions[-1].action == PURGED:
            return versions
        return [purge_marker(self.id, clock.after(versions[-1]))]


@dataclass(frozen=True)
class Merge:
    """Take in a peer's versions. The result depends on the set of versions, not on their order."""

    needs_history: ClassVar[bool] = True
    id: str
    incoming: Sequence[Row]

    @property
    def size(self) -> int:
        return sum(len(row.content) + len(row.properties) for row in self.incoming)

    def apply(self, versions: Sequence[Row], clock: Clock) -> Sequence[Row]:
        union = sorted({row[:3]: row for row in (*self.incoming, *versions)}.values())
        merged = [row for row in union if row.action == PURGED][-1:]
        purged_at = merged[0].changed_at if merged else None
        survivors = [
            row
            for row in union
            if row.action != PURGED and (purged_at is None or row.born_at > purged_at)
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


def purge_marker(record_id: str, purged_at: int) -> Row:
    return Row(purged_at, "", 0, record_id, PURGED)
