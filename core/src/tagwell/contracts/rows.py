"""A version of a record in the flat form that is stored, merged and sent to worker processes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec

from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.records import Record, Version
from tagwell.contracts.times import from_micros

WRITTEN, DELETED, PURGED = range(3)
# The fields of a Row that a caller sets: from `content` to `expires_at`.
STATE = slice(9, 16)

unpack_list = msgspec.json.Decoder(list[str]).decode


class Row(NamedTuple):
    """Rows sort as a history does: by time of change, then origin, then sequence.

    `properties`, `data` and `supersedes` are JSON text, and times are microseconds.
    """

    changed_at: int
    origin: str
    sequence: int
    id: str
    action: int
    version: int = 0
    born_at: int = 0
    """When the record was first written. A purge erases all that was born before it."""
    first_origin: str = ""
    first_sequence: int = 0
    content: str = ""
    properties: str = "[]"
    thread: str | None = None
    written_at: int = 0
    data: str | None = None
    supersedes: str | None = None
    expires_at: int | None = None
    superseded_by: str | None = None
    """Worked out from other records, and only for a current version."""

    @property
    def key(self) -> tuple[int, str, int]:
        """What identifies this version of the record, in any store."""
        return self[:3]

    def property_list(self) -> list[str]:
        return unpack_list(self.properties)

    def superseded_ids(self) -> list[str]:
        return unpack_list(self.supersedes) if self.supersedes else []

    def forgetting(self, purged_at: Mapping[str, int]) -> "Row":
        """This version without the ids in `supersedes` that were purged after it was made."""
        named = self.superseded_ids()
        kept = [key for key in named if key not in purged_at or purged_at[key] < self.changed_at]
        if kept == named:
            return self
        return self._replace(supersedes=pack_list(kept) if kept else None)

    def reads_like(self, other: "Row", plugin: PluginVersion) -> bool:
        """Whether `plugin` sees no difference between the two, so that its tags hold for both."""
        return (
            self.content == other.content
            and (self.properties == other.properties or not plugin.reads_properties)
            and (self.written_at == other.written_at or not plugin.reads_written_at)
        )

    def to_record(self) -> Record:
        return Record(**self._record_fields())

    def to_version(self) -> Version:
        return Version(
            **self._record_fields(),
            changed_at=from_micros(self.changed_at),
            origin=self.origin,
            sequence=self.sequence,
            deleted=self.action != WRITTEN,
        )

    def _record_fields(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "content": self.content,
            "properties": self.property_list(),
            "thread": self.thread,
            "written_at": from_micros(self.written_at),
            "version": self.version,
            "data": None if self.data is None else msgspec.json.decode(self.data),
            "supersedes": self.superseded_ids(),
            "superseded_by": self.superseded_by,
            "expires_at": None if self.expires_at is None else from_micros(self.expires_at),
        }


# From all of its fields as one tuple, in half the time that `Row._make` takes.
row_of: Callable[[tuple[Any, ...]], Row] = partial(tuple.__new__, Row)


def live_version(versions: Sequence[Row]) -> Row | None:
    return versions[-1] if versions and versions[-1].action == WRITTEN else None


def purge_marker(record_id: str, purged_at: int) -> Row:
    return Row(purged_at, "", 0, record_id, PURGED)


def pack_list(texts: list[str]) -> str:
    return msgspec.json.encode(texts).decode()
