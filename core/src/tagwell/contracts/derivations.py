"""What one plugin made of one record, in the compact form that is stored."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from tagwell.contracts.tags import Interval, Link, Tag, Term
from tagwell.contracts.times import from_micros, to_micros

# start, end, text, ambiguous, relative
Span = tuple[int, int, str, bool, bool]


class Tags(NamedTuple):
    """A record's tags, and what the same plugin read in its property values."""

    terms: dict[str, int]
    spans: list[Span]
    links: list[tuple[str, str]]
    property_terms: dict[str, int]
    property_spans: list[Span]

    def pack(self) -> bytes:
        return orjson.dumps(tuple(self))

    @classmethod
    def unpack(cls, packed: bytes) -> "Tags":
        return cls._make(orjson.loads(packed))

    def of_content(self) -> Iterator[Tag]:
        yield from (Term(term, count) for term, count in self.terms.items())
        yield from map(to_interval, self.spans)
        yield from (Link(cue, tag) for cue, tag in self.links)


NO_TAGS = Tags({}, [], [], {}, []).pack()

# Packed `Tags`, or the reason why there are none.
Outcome = bytes | str


def to_span(interval: Interval) -> Span:
    start, end = to_micros(interval.start), to_micros(interval.end)
    return start, end, interval.text, bool(interval.ambiguous), bool(interval.relative)


def to_interval(span: Span) -> Interval:
    start, end, text, ambiguous, relative = span
    return Interval(from_micros(start), from_micros(end), text, ambiguous, relative)
