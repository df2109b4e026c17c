"""A version of a record in the flat form that is stored, merged and sent to worker processes."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson
from xxhash import xxh3_64_intdigest

from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.records import Record, Version
from tagwell.contracts.times import from_micros

WRITTEN, DELETED, PURGED = range(3)


class Row(NamedTuple):
    """Rows sort as a history does: by time of change, then origin, then sequence."""

    changed_at: int
    origin: str
    sequence: int
    id: str
    action: int
    version: int = 0
    born_at: int = 0
    """When the record was first written. A purge erases all that was born before it."""
    content: str = ""
    properties: str = "[]"
    thread: str | None = None
    written_at: int = 0
    first_origin: str = ""
    first_sequence: int = 0

    def property_list(self) -> list[str]:
        properties: list[str] = orjson.loads(self.properties)
        return properties

    def source(self, reader: PluginVersion) -> int:
        """A hash of all that `reader` reads here: while it holds, so do that plugin's tags."""
        properties = self.properties if reader.reads_properties else ""
        written_at = self.written_at if reader.reads_written_at else ""
        return xxh3_64_intdigest(f"{self.content}\0{properties}\0{written_at}".encode()) >> 1

    def to_record(self) -> Record:
        return Record(
            id=self.id,
            content=self.content,
            properties=self.property_list(),
            thread=self.thread,
            written_at=from_micros(self.written_at),
            version=self.version,
        )

    def to_version(self) -> Version:
        return Version(
            id=self.id,
            content=self.content,
            properties=self.property_list(),
            thread=self.thread,
            written_at=from_micros(self.written_at),
            version=self.version,
            changed_at=from_micros(self.changed_at),
            origin=self.origin,
            sequence=self.sequence,
            deleted=self.action != WRITTEN,
        )


def live_version(versions: Sequence[Row]) -> Row | None:
    return versions[-1] if versions and versions[-1].action == WRITTEN else None


def pack_properties(properties: list[str]) -> str:
    return orjson.dumps(properties).decode()
