"""The timeline's results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable
from tagwell.contracts.tags import Interval

Order = Literal["mentioned", "written"]


@dataclass(frozen=True, slots=True)
class TimelineEntry(Serializable):
    _OPTIONAL = ("namespace",)

    record: Record
    mention: Interval | None = None
    """The interval that it is listed at, if `about` was given or the order is by mention."""
    namespace: str | None = None
    """Where the record is, if `also_read` was given."""


@dataclass(frozen=True, slots=True)
class Bucket(Serializable):
    """One bar of a histogram."""

    start: datetime
    end: datetime
    records: int
    """How many the timeline lists from `start` to `end`."""
    wider: int = 0
    """How many of those mention only a time longer than the unit, such as the whole year."""
