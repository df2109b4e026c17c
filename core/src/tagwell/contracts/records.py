"""A record as the store gives it out, and one version of it in its history."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tagwell.contracts.times import iso, now


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """Text that an agent stored. Only `content` is needed to make one for a plugin's test."""

    id: str = ""
    content: str
    properties: list[str] = field(default_factory=list, hash=False)
    thread: str | None = None
    written_at: datetime = field(default_factory=now)
    version: int = 1

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "content": self.content,
            "properties": self.properties,
            "thread": self.thread,
            "written_at": iso(self.written_at),
            "version": self.version,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Version(Record):
    """One state of a record, with when and where it was made. A deletion has no content."""

    changed_at: datetime
    origin: str
    sequence: int
    deleted: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            **Record.to_json(self),
            "changed_at": iso(self.changed_at),
            "origin": self.origin,
            "sequence": self.sequence,
            "deleted": self.deleted,
        }
