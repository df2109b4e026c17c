"""The timeline's results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable
from tagwell.contracts.tags import Interval

Order = Literal["mentioned", "written"]


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    record: Record
    mention: Interval | None = None
    """The interval that it is listed at, if `about` was given or the order is by mention."""
    namespace: str | None = None
    """Where the record is, if `also_read` was given."""

    def to_json(self) -> dict[str, Any]:
        place = {} if self.namespace is None else {"namespace": self.namespace}
        return {
            **self.record.to_json(),
            "mention": self.mention and self.mention.to_json(),
            **place,
        }


@dataclass(frozen=True, slots=True)
class Bucket(Serializable):
    """One bar of a histogram."""

    start: datetime
    end: datetime
    records: int
    """How many the timeline lists from `start` to `end`."""
    wider: int = 0
    """How many of those mention only a time longer than the unit, such as the whole year."""
