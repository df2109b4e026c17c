"""What one plugin made of one record, in the compact form that is stored."""

import math
from array import array
from collections.abc import Iterator
from datetime import datetime
from typing import Self

import msgspec

from tagwell.contracts import limits
from tagwell.contracts.tags import Field, Interval, Link, Tag, Term, Vector
from tagwell.contracts.times import from_micros, to_micros

TITLE_LABELS = ("title", "alias", "aliases")


class StoredInterval(msgspec.Struct, array_like=True, frozen=True):
    """An `Interval`, with its times in microseconds."""

    start: int
    end: int
    text: str
    ambiguous: bool
    relative: bool

    @classmethod
    def of(cls, tag: Interval) -> Self:
        start, end, text = to_micros(tag.start), to_micros(tag.end), tag.text[: limits.TAG_LENGTH]
        return cls(start, end, text, bool(tag.ambiguous), bool(tag.relative))

    def to_tag(self) -> Interval:
        start, end = from_micros(self.start), from_micros(self.end)
        return Interval(start, end, self.text, self.ambiguous, self.relative)


class StoredLink(msgspec.Struct, array_like=True, frozen=True):
    cue: str
    tag: str

    @classmethod
    def of(cls, tag: Link) -> Self:
        return cls(*(" ".join(text[: limits.TAG_LENGTH].split()) for text in (tag.cue, tag.tag)))

    def to_tag(self) -> Link:
        return Link(self.cue, self.tag)


class StoredVector(msgspec.Struct, array_like=True, frozen=True):
    """A `Vector` as one signed byte a dimension, which keeps its direction but not its length."""

    values: bytes
    model: str
    start: int
    end: int | None

    @classmethod
    def of(cls, tag: Vector) -> Self:
        largest = max(map(abs, tag.values))
        values = array("b", [round(127 * (value / largest)) for value in tag.values])
        return cls(values.tobytes(), tag.model, tag.start, tag.end)

    def to_tag(self) -> Vector:
        values = array("b", self.values)
        length = math.hypot(*values)
        return Vector([value / length for value in values], self.model, self.start, self.end)


class StoredField(msgspec.Struct, array_like=True, frozen=True):
    """A `Field`, with a time in microseconds."""

    label: str
    value: str | int | float
    unit: str
    start: int
    end: int | None
    is_time: bool = False

    @classmethod
    def of(cls, tag: Field) -> Self:
        label, value, unit = tag.label.strip(), tag.value, tag.unit.strip()
        if isinstance(value, datetime):
            return cls(label, to_micros(value), unit, tag.start, tag.end, is_time=True)
        if isinstance(value, str):
            value = value[: limits.FIELD_LENGTH].strip()
        return cls(label, value, unit, tag.start, tag.end)

    def to_tag(self) -> Field:
        value = from_micros(int(self.value)) if self.is_time else self.value
        return Field(self.label, value, self.unit, self.start, self.end)


class Tags(msgspec.Struct, array_like=True, gc=False):
    """A record's tags, and what the same plugin read in its property values.

    Attributes are stored by position, so a new kind goes last.
    """

    terms: dict[str, int] = {}
    property_terms: dict[str, int] = {}
    intervals: list[StoredInterval] = []
    property_intervals: list[StoredInterval] = []
    links: list[StoredLink] = []
    vectors: list[StoredVector] = []
    features: dict[str, int] = {}
    """Rank features, in percent."""
    title_terms: dict[str, int] = {}
    """Those of `property_terms` that come from a title or an alias."""
    fields: list[StoredField] = []

    def pack(self) -> bytes:
        # Tags are compared as bytes, so those stored before there were fields must pack the same.
        return _encode(self if self.fields else msgspec.structs.astuple(self)[:-1])

    @staticmethod
    def unpack(packed: bytes) -> "Tags":
        return _decode(packed)

    def of_content(self) -> Iterator[Tag]:
        yield from (Term(term, count) for term, count in self.terms.items())
        for kind in self.intervals, self.links, self.vectors, self.fields:
            yield from (stored.to_tag() for stored in kind)


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Tags).decode

NO_TAGS = Tags().pack()

# Packed `Tags`, or the reason why there are none.
Outcome = bytes | str
