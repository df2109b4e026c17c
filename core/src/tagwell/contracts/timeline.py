"""The timeline's results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from tagwell.contracts.records import Record
from tagwell.contracts.tags import Interval
from tagwell.contracts.times import iso

Order = Literal["mentioned", "written"]


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    record: Record
    mention: Interval | None = None
    """The interval that it is listed at, if `about` was given or the order is by mention."""

    def to_json(self) -> dict[str, Any]:
        return {**self.record.to_json(), "mention": self.mention and self.mention.to_json()}


@dataclass(frozen=True, slots=True)
class Bucket:
    """One bar of a histogram."""

    start: datetime
    end: datetime
    records: int

    def to_json(self) -> dict[str, Any]:
        return {"start": iso(self.start), "end": iso(self.end), "records": self.records}
