"""A record as the store gives it out, and one version of it in its history."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tagwell.contracts.serializable import Serializable
from tagwell.contracts.times import now


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Serializable):
    """Text that an agent stored. Only `content` is needed to make one for a plugin's test."""

    id: str = ""
    content: str
    properties: list[str] = field(default_factory=list, hash=False)
    thread: str | None = None
    written_at: datetime = field(default_factory=now)
    """In the UTC offset that it was written with."""
    version: int = 1
    data: Any = field(default=None, hash=False)
    """Any JSON value, which is neither tagged nor searched."""
    supersedes: list[str] = field(default_factory=list, hash=False)
    """The ids of the records that this one replaces."""
    superseded_by: str | None = None
    """The id of the record that has taken this one's place."""
    expires_at: datetime | None = None

    _OPTIONAL = ("data", "supersedes", "superseded_by", "expires_at")


@dataclass(frozen=True, slots=True, kw_only=True)
class Version(Record):
    """One state of a record, with when and where it was made. A deletion has no content."""

    changed_at: datetime
    origin: str
    sequence: int
    deleted: bool = False
