"""The five kinds of tag. They are immutable, so a plugin may cache and return them again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, ClassVar

from tagwell.contracts import limits
from tagwell.contracts.serializable import Serializable
from tagwell.contracts.text import storable
from tagwell.contracts.times import as_utc

MAX_COUNT = 2**31 - 1


def _check_text(value: object, what: str) -> None:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    storable(value, what)


@dataclass(frozen=True, slots=True)
class Term(Serializable):
    """A word or code to find a record by. Repeats add up. `weight` counts in queries only."""

    kind: ClassVar[str] = "term"
    term: str
    count: int = 1
    weight: float = 1.0

    def __post_init__(self) -> None:
        _check_text(self.term, "a Term's term")
        if not isinstance(self.count, int) or not 0 < self.count <= MAX_COUNT:
            raise ValueError(f"a Term's count must be a positive whole number, not {self.count!r}")
        if not 0 < self.weight < math.inf:
            raise ValueError(f"a Term's weight must be above zero, not {self.weight!r}")

    def to_json(self) -> dict[str, Any]:
        """Without its weight, which no record's term has."""
        return {"kind": self.kind, "term": self.term, "count": self.count}


@dataclass(frozen=True, slots=True)
class Interval(Serializable):
    """A half-open stretch of time, and the words that named it.

    `ambiguous` marks one of several readings of those words; `relative` marks an interval that
    was worked out from the time of writing or asking.
    """

    kind: ClassVar[str] = "interval"
    start: datetime
    end: datetime
    text: str = ""
    ambiguous: bool = False
    relative: bool = False

    def __post_init__(self) -> None:
        _check_text(self.text, "an Interval's text")
        for name in ("start", "end"):
            moment = getattr(self, name)
            if not isinstance(moment, datetime):
                raise TypeError(f"an Interval's {name} must be a datetime, not {moment!r}")
            object.__setattr__(self, name, as_utc(moment))
        if self.start >= self.end:
            raise ValueError(f"an Interval must end after it starts: {self.start} to {self.end}")


@dataclass(frozen=True, slots=True)
class Link(Serializable):
    """An edge of the graph: the record says `tag` of `cue`."""

    kind: ClassVar[str] = "link"
    cue: str
    tag: str

    def __post_init__(self) -> None:
        _check_text(self.cue, "a Link's cue")
        _check_text(self.tag, "a Link's tag")


@dataclass(frozen=True, slots=True)
class Vector(Serializable):
    """An embedding of a record's content, or of the passage from `start` to `end`.

    Only its direction counts, and it is compared only with vectors of the same `model`.
    """

    kind: ClassVar[str] = "vector"
    values: Sequence[float]
    model: str = ""
    start: int = 0
    end: int | None = None

    def __post_init__(self) -> None:
        _check_text(self.model, "a Vector's model")
        object.__setattr__(self, "values", tuple(map(float, self.values)))
        if not (all(map(math.isfinite, self.values)) and any(self.values)):
            raise ValueError("a Vector's values must be finite numbers, and not all zero")

    def to_json(self) -> dict[str, Any]:
        """Its size stands in for its values."""
        passage = {"start": self.start, "end": self.end}
        return {"kind": self.kind, "model": self.model, "dimensions": len(self.values), **passage}


FieldValue = str | int | float | datetime


def field_value(given: Any) -> FieldValue:
    """A value as a `Field` holds it: text, a finite number, or a time in UTC."""
    if isinstance(given, str):
        storable(given, "a Field's value")
        return given
    if isinstance(given, date):
        return as_utc(given if isinstance(given, datetime) else datetime.combine(given, time()))
    if isinstance(given, bool) or not isinstance(given, Real | Decimal):
        raise TypeError(f"a Field's value must be text, a number or a time, not {given!r}")
    if isinstance(given, Integral) and abs(int(given)) < 2**63:
        return int(given)
    if not math.isfinite(given):
        raise ValueError(f"a Field's number must be finite, not {given!r}")
    return float(given)


@dataclass(frozen=True, slots=True)
class Field(Serializable):
    """A typed value that a record states, which `$fields` filters by and `counts` counts.

    Args:
        label: What kind of thing it is, such as `money` or `email`.
        value: Text, a number or a time. A `Decimal` becomes a float, and a date its start in UTC.
        unit: What a number counts, such as `USD`. Filters never convert one unit to another.
        start: Where the words that gave it start: they are `record.content[start:end]`.
        end: Where they end; by default, at the end of the content.
    """

    kind: ClassVar[str] = "field"
    label: str
    value: FieldValue
    unit: str = ""
    start: int = 0
    end: int | None = None

    def __post_init__(self) -> None:
        for name, text in ("label", self.label), ("unit", self.unit):
            _check_text(text, f"a Field's {name}")
            if len(text) > limits.FIELD_NAME_LENGTH:
                raise ValueError(
                    f"a Field's {name} is longer than the limit of "
                    f"{limits.FIELD_NAME_LENGTH} characters"
                )
        if self.label.strip()[:1] in ("", "$") or ":" in self.label:
            raise ValueError(
                f"a Field's label cannot be blank, start with $ or hold a colon: {self.label!r}"
            )
        object.__setattr__(self, "value", field_value(self.value))
        end = self.start if self.end is None else self.end
        if not (isinstance(self.start, int) and isinstance(end, int) and 0 <= self.start <= end):
            raise ValueError(f"a Field's span cannot run from {self.start!r} to {self.end!r}")


Tag = Term | Interval | Link | Vector | Field

# A time as a caller may give it. Text such as "March 2027" stands for the whole of that time.
When = str | date | datetime | Interval


@dataclass(frozen=True, slots=True)
class DerivedTag(Serializable):
    """A tag with the plugin version that made it. The tag's own fields read through."""

    _FLATTENED = ("derived",)

    derived: Tag
    plugin: str
    plugin_version: str

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "derived"), name)

    @property
    def value(self) -> Any:
        """A field's value. Any other kind of tag is its own value."""
        return self.derived.value if isinstance(self.derived, Field) else self.derived
