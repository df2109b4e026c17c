"""What one plugin made of one record, in the compact form that is stored."""

import math
from array import array
from collections.abc import Iterator
from typing import Self

import msgspec

from tagwell.contracts import limits
from tagwell.contracts.tags import Interval, Link, Tag, Term, Vector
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


class Tags(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """A record's tags, and what the same plugin read in its property values.

    Fields are stored by position, so a new kind goes last.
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

    def pack(self) -> bytes:
        return _encode(self)

    @staticmethod
    def unpack(packed: bytes) -> "Tags":
        return _decode(packed)

    def of_content(self) -> Iterator[Tag]:
        yield from (Term(term, count) for term, count in self.terms.items())
        for kind in self.intervals, self.links, self.vectors:
            yield from (stored.to_tag() for stored in kind)


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Tags).decode

NO_TAGS = Tags().pack()

# Packed `Tags`, or the reason why there are none.
Outcome = bytes | str
