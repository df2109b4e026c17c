"""What `context` returns, and the resolved dates that it shares with search's hits."""

from dataclasses import dataclass
from datetime import datetime

from tagwell.contracts.serializable import Serializable


@dataclass(frozen=True, slots=True)
class Context(Serializable):
    """The best evidence for a query, as text for a prompt. It is false when empty."""

    text: str
    ids: list[str]
    """Of the records in the text, in its order."""
    tokens: int
    """The size of the text, by the counter that packed it."""

    def __bool__(self) -> bool:
        return bool(self.ids)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class ResolvedDate(Serializable):
    """A relative date in a record. It prints as "last Friday (5 June 2026)"."""

    text: str
    """The record's own words."""
    meaning: str
    """What they meant when the record was written, in the profile's time zone."""
    start: datetime
    end: datetime

    def __str__(self) -> str:
        return f"{self.text} ({self.meaning})"
