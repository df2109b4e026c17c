"""What `context` returns, and the resolved dates that it shares with search's hits."""

from dataclasses import dataclass, field
from datetime import datetime

from tagwell.contracts.serializable import Serializable


@dataclass(frozen=True, slots=True)
class Excerpt(Serializable):
    """What a context shows of one record."""

    id: str
    namespace: str
    text: str
    """The record's own words: all of them, or some sentences, with "…" for what is left out."""
    standing: bool
    """Whether it is shown as one of the user's standing statements."""


@dataclass(frozen=True, slots=True)
class Context(Serializable):
    """The best evidence for a query, as text for a prompt. It is false when empty."""

    text: str
    ids: list[str]
    """Of the records in the text, in its order."""
    tokens: int
    """The size of the text, by the counter that packed it."""
    excerpts: list[Excerpt] = field(default_factory=list)
    """In the text's order. A record has two if it is both a standing statement and evidence."""
    left_out: int = 0
    """How many of the records that were tried did not fit."""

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
