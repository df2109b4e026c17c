"""What search gives out."""

from dataclasses import dataclass, field
from typing import Any

from tagwell.contracts.records import Record


@dataclass(frozen=True, slots=True)
class Snippet:
    """A short stretch of content. `marks` are the (start, end) of matched words in it."""

    text: str
    marks: list[tuple[int, int]]

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "marks": [list(mark) for mark in self.marks]}


@dataclass(frozen=True, slots=True)
class Contribution:
    """What one signal added to a score, through which tag, made by which plugin version."""

    signal: str
    score: float
    tag: str | None = None
    plugin: str | None = None
    plugin_version: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Hit:
    record: Record
    score: float
    matched: bool
    """False when only its thread's context brought it."""
    snippet: Snippet
    explanation: list[Contribution] = field(default_factory=list)
    before: list[Record] = field(default_factory=list)
    after: list[Record] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        extras = {"explanation": self.explanation, "before": self.before, "after": self.after}
        return {
            **self.record.to_json(),
            "score": self.score,
            "matched": self.matched,
            "snippet": self.snippet.to_json(),
            **{key: [item.to_json() for item in items] for key, items in extras.items() if items},  # type: ignore[attr-defined]
        }


@dataclass(frozen=True, slots=True)
class PropertyCount:
    property: str
    records: int

    def to_json(self) -> dict[str, Any]:
        return {"property": self.property, "records": self.records}
