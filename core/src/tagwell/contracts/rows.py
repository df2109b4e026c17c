"""A version of a record in the flat form that is stored, merged and sent to worker processes."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import msgspec

from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.records import Record, Version
from tagwell.contracts.times import from_micros

WRITTEN, DELETED, PURGED = range(3)
# The `born_at` of a purge marker from before store format 4, which did not note one.
UNKNOWN_BIRTH = -1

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
    """When the record was first written. It tells apart records that have had the same id."""
    first_origin: str = ""
    first_sequence: int = 0
    content: str = ""
    properties: str = "[]"
    thread: str | None = None
    written_at: int = 0
    data: str | None = None
    supersedes: str | None = None
    expires_at: int | None = None
    utc_offset: int = 0
    """Of `written_at`, in seconds."""
    superseded_by: str | None = None
    """Worked out from other records, and only for a current version."""

    @property
    def key(self) -> tuple[int, str, int]:
        """What identifies this version of the record, in any store."""
        return self[:3]

    @property
    def state(self) -> tuple[Any, ...]:
        """The fields that a caller sets."""
        return self[_STATE_START:_STATE_END]

    @property
    def size(self) -> int:
        """Roughly the characters that it holds."""
        return len(self.content) + len(self.properties) + len(self.data or "")

    def written_moment(self) -> datetime:
        return from_micros(self.written_at, self.utc_offset)

    def property_list(self) -> list[str]:
        return unpack_list(self.properties)

    def superseded_ids(self) -> list[str]:
        return unpack_list(self.supersedes) if self.supersedes else []

    def superseding(self, ids: Sequence[str]) -> "Row":
        return self._replace(supersedes=pack_list(list(ids)) if ids else None)

    def purges(self, version: "Row") -> bool:
        """Whether this purge marker erases a version with the same id."""
        if self.born_at == UNKNOWN_BIRTH:
            return version.born_at <= self.changed_at
        return version.born_at == self.born_at

    def reads_like(self, other: "Row", plugin: PluginVersion) -> bool:
        """Whether `plugin` sees no difference between the two, so that its tags hold for both."""
        return (
            self.content == other.content
            and (self.properties == other.properties or not plugin.reads_properties)
            and (
                (self.written_at, self.utc_offset) == (other.written_at, other.utc_offset)
                or not plugin.reads_written_at
            )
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
            "written_at": self.written_moment(),
            "version": self.version,
            "data": None if self.data is None else msgspec.json.decode(self.data),
            "supersedes": self.superseded_ids(),
            "superseded_by": self.superseded_by,
            "expires_at": None if self.expires_at is None else from_micros(self.expires_at),
        }


_STATE_START, _STATE_END = Row._fields.index("content"), Row._fields.index("superseded_by")
# From all of its fields as one tuple, in half the time that `Row._make` takes.
row_of: Callable[[tuple[Any, ...]], Row] = partial(tuple.__new__, Row)


def live_version(versions: Sequence[Row]) -> Row | None:
    return versions[-1] if versions and versions[-1].action == WRITTEN else None


def purge_marker(record_id: str, born_at: int, purged_at: int) -> Row:
    return Row(purged_at, "", born_at, record_id, PURGED, born_at=born_at)


def pack_list(texts: list[str]) -> str:
    return msgspec.json.encode(texts).decode()
