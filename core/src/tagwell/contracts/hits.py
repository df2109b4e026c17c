"""What search gives out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable

Value = TypeVar("Value")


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


def deferred(make: Callable[[], Value]) -> Value:
    """A value for one of a `Hit`'s lazy fields, which `make` gives when the field is first read."""
    return cast(Value, make)


class _LazyFields:
    """A deferred field's slot stays empty until it is read, which is when `__getattr__` runs."""

    __slots__ = ("_deferred",)
    _LAZY = ("snippet", "dates")

    def __post_init__(self) -> None:
        waiting = {name: make for name in self._LAZY if callable(make := getattr(self, name))}
        object.__setattr__(self, "_deferred", waiting)
        for name in waiting:
            object.__delattr__(self, name)

    if not TYPE_CHECKING:  # A type checker would accept any attribute.

        def __getattr__(self, name):
            if name in self._LAZY:
                object.__setattr__(self, name, self._deferred[name]())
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


@dataclass(frozen=True, slots=True)
class PropertyCount(Serializable):
    property: str
    records: int
