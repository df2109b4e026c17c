"""What search gives out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable


@dataclass(frozen=True, slots=True)
class Snippet:
    """A short stretch of content. `marks` are the (start, end) of matched words in it."""

    text: str
    marks: list[tuple[int, int]]

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "marks": [list(mark) for mark in self.marks]}


@dataclass(frozen=True, slots=True)
class Contribution(Serializable):
    """What one signal added to a score, through which tag, made by which plugin version."""

    signal: str
    score: float
    tag: str | None = None
    plugin: str | None = None
    plugin_version: str | None = None


class _LazyFields:
    """A field's slot may stay empty until it is read, which is when `__getattr__` runs."""

    __slots__ = ("_makers",)
    _LAZY = ("snippet", "dates", "explanation", "before", "after")

    if not TYPE_CHECKING:  # A type checker would accept any attribute.

        def __getattr__(self, name):
            if name in self._LAZY:
                object.__setattr__(self, name, self._makers.get(name, list)())
            return object.__getattribute__(self, name)


@dataclass(frozen=True, slots=True)
class Hit(_LazyFields):
    record: Record
    score: float
    matched: bool
    """False when only its thread's context brought it."""
    snippet: Snippet
    explanation: list[Contribution] = field(default_factory=list)
    before: list[Record] = field(default_factory=list)
    after: list[Record] = field(default_factory=list)
    dates: list[ResolvedDate] = field(default_factory=list)
    """What its relative dates meant, under a profile that resolves them."""
    cosine: float | None = None
    """How near it is to the query in meaning, under a profile that makes vectors."""

    def to_json(self) -> dict[str, Any]:
        lists = {name: getattr(self, name) for name in ("explanation", "before", "after", "dates")}
        return {
            **self.record.to_json(),
            "score": self.score,
            "matched": self.matched,
            "snippet": self.snippet.to_json(),
            **{key: [item.to_json() for item in items] for key, items in lists.items() if items},
            **({} if self.cosine is None else {"cosine": self.cosine}),
        }


def lazy_hit(
    record: Record, score: float, matched: bool, cosine: float | None, **makers: Callable[[], Any]
) -> Hit:
    """A hit whose other fields are made when they are read: by `makers`, or as empty lists."""
    hit, assign = object.__new__(Hit), object.__setattr__
    assign(hit, "record", record)
    assign(hit, "score", score)
    assign(hit, "matched", matched)
    assign(hit, "cosine", cosine)
    assign(hit, "_makers", makers)
    return hit


@dataclass(frozen=True, slots=True)
class PropertyCount(Serializable):
    property: str
    records: int
