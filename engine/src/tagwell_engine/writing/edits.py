"""The ways that a record can change. Each turns the versions that it finds into new ones."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tagwell.contracts.drafts import Draft, checked_properties, packed_json, split_property
from tagwell.contracts.errors import ConflictError
from tagwell.contracts.rows import (
    DELETED,
    WRITTEN,
    Row,
    live_version,
    pack_list,
)
from tagwell.contracts.text import fold
from tagwell.contracts.times import offset_of, to_micros
from tagwell_engine.store.records.current import missing
from tagwell_engine.writing.clock import Clock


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
        emptied = live._replace(content="", properties="[]", data=None, supersedes=None)
        return clock.appended(versions, emptied._replace(action=DELETED, expires_at=None))


def _same_state(old: Row, new: Row) -> bool:
    """The order of properties does not count."""
    if old.state == new.state:
        return True
    reordered = new._replace(properties=old.properties)
    return old.state == reordered.state and {*old.property_list()} == {*new.property_list()}
