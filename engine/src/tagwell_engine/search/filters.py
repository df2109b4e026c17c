"""Which records a request allows. Filters apply before any limit."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from tagwell.contracts import limits
from tagwell.contracts.drafts import Properties, checked_properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.pages import Page
from tagwell.contracts.tags import Interval
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import EARLIEST, LATEST, now, to_micros
from tagwell.contracts.zones import zone_of
from tagwell_engine.pipeline.query_parser import QueryParser, readable
from tagwell_engine.pipeline.when import read_when
from tagwell_engine.search.conditions import All, Condition, Holds, Not, read_filter
from tagwell_engine.search.words import words_in
from tagwell_engine.store.indexes.intervals import DAY, Intervals, Window, wall_clock
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.terms import property_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

Item = TypeVar("Item")

ALL_TIME = Interval(EARLIEST, LATEST)


@dataclass(frozen=True)
class RecordFilter:
    """`Filters`, checked and ready to apply. Two are equal if they narrow alike."""

    conditions: tuple[Condition, ...] = ()
    """Every filter that has no attribute of its own. Only a search index can apply these."""
    about: Interval | None = None
    written: Interval | None = None
    thread: str | None = None
    include_past: bool = False
    zone: tzinfo = field(default=UTC, compare=False)

    @classmethod
    def of(cls, given: Filters, parser: QueryParser, *, deleting: bool = False) -> "RecordFilter":
        zone = zone_of(given.get("timezone"))
        conditions: list[Condition] = []
        own: dict[str, Any] = {}
        value: Any
        for name, value in given.items():
            match name:
                case _ if name in Filters.__annotations__ and value is None:
                    pass
                case "where":
                    conditions += _where(value or ())
                case "filter":
                    conditions += [] if value == {} else [read_filter(value)]
                case "without":
                    conditions += _without(value or (), parser, deleting=deleting)
                case "about" | "written":
                    own[name] = read_when(value, parser, name, zone)
                case "thread":
                    own[name] = checked_name(value, name)
                case "include_past":
                    if value not in (True, False):
                        raise InputError(f"include_past must be True or False, not {value!r:.80}")
                    own[name] = bool(value)
                case "timezone":
                    pass
                case _:
                    raise TypeError(f"got an unexpected keyword argument {name!r}")
        return cls(tuple(conditions), zone=zone, **own)

    @property
    def now(self) -> datetime:
        """The present in the lookup's zone, from which plugins read a query's dates."""
        return now().astimezone(self.zone)

    @property
    def window(self) -> Window:
        """What `about` asks for."""
        return Window.of(*bounds(self.about or ALL_TIME), self.zone)

    def page(self, items: Iterable[Item], **facts: Any) -> Page[Item]:
        """A page that says how the times were read."""
        return Page(items, about=self.about, written=self.written, **facts)

    @property
    def current_at(self) -> int | None:
        """Records that are past at this time are left out. None includes them."""
        return None if self.include_past else to_micros(now())

    def allowed(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, the live records that pass."""
        allowed = view.columns.current(None if self.include_past else view.now)
        for condition in self.conditions:
            allowed &= condition.mask(tables, view)
        if self.written:
            allowed &= written_on(tables, view, self.written, self.zone)
        if self.about:
            mentioning = np.zeros(len(view.columns), bool)
            mentioning[mentions_in(tables, view, self.window)[:, 0]] = True
            allowed &= mentioning
        if self.thread is not None:
            number = tables.records.thread_number(self.thread)
            allowed &= view.columns.thread == (number or -1)
        return allowed


def _where(given: Properties) -> list[Condition]:
    if not isinstance(given, Iterable):
        raise InputError(f"where must be a list such as ['org:Acme'], not {type(given).__name__}")
    properties = checked_properties(given)
    if isinstance(given, Mapping):
        for label, value in given.items():
            # Skipping it, as a write does, would let every record pass.
            if not checked_properties({label: value}):
                raise InputError(f"where has no value for {label[:80]!r}")
    return [Holds((property_term(text),)) for text in properties]


def _without(words: Iterable[str], parser: QueryParser, *, deleting: bool) -> Iterator[Condition]:
    """An entry with several terms, such as "PROJ-7", leaves out records that hold them all."""
    if isinstance(words, str):
        words = [words]
    if isinstance(words, Mapping) or not isinstance(words, Iterable):
        raise InputError(f"without must be a list of words, not {type(words).__name__}")
    for count, text in enumerate(words, 1):
        if count > limits.FILTER_SIZE:
            raise InputError(f"without has more than the limit of {limits.FILTER_SIZE:,} words")
        query = parser.query(readable(text, "a word of without"), now(), terms_only=True)
        if each := words_in(query):
            yield Not(All(tuple(Holds(word.own_forms()) for word in each)))
        elif deleting:
            raise InputError(
                f"without cannot spare the records that hold {text[:80]!r}: "
                "stop words and punctuation are not indexed"
            )


def bounds(interval: Interval) -> tuple[int, int]:
    return to_micros(interval.start), to_micros(interval.end)


def written_in(view: IndexView, interval: Interval) -> Mask:
    start, end = bounds(interval)
    return (view.columns.written_at >= start) & (view.columns.written_at < end)


def written_on(tables: Tables, view: IndexView, interval: Interval, zone: tzinfo) -> Mask:
    """As `written_in`, but a record that has only a date keeps that date in every zone."""
    mask = written_in(view, interval)
    for midnight, is_inside in utc_midnights(interval, zone).items():
        docs = np.flatnonzero(view.columns.written_at == midnight)
        mask[tables.records.written_in_utc(docs.tolist())] = is_inside
    return mask


def utc_midnights(interval: Interval, zone: tzinfo) -> dict[int, bool]:
    """The bare dates that an interval's ends misplace, each with whether it belongs inside.

    A date with no zone may be stored as UTC's midnight, which further west is the evening before.
    """
    start, end = bounds(interval)
    dates = {edge: wall_clock(edge, zone) // DAY for edge in {start, end} - {*bounds(ALL_TIME)}}
    if any(wall_clock(edge - 1, zone) // DAY == date for edge, date in dates.items()):
        return {}  # Times of day are compared as moments.
    return {date * DAY: edge == start for edge, date in dates.items() if date * DAY < edge}


def mentions_of(
    tables: Tables, view: IndexView, interval: Interval, zone: tzinfo | None = None
) -> Ints:
    """The mentions that overlap a date of a query, which was read in `zone`."""
    start, end = bounds(interval)
    mentions = mentions_in(tables, view, Window.of(start, end, zone_of(zone)))
    overlapping: Ints = mentions[(mentions[:, 1] < end) & (mentions[:, 2] > start)]
    return overlapping


def mentions_in(tables: Tables, view: IndexView, window: Window) -> Ints:
    mentions = mentions_near(tables, view, window)
    held: Ints = mentions[window.holds(mentions[:, 1], mentions[:, 2])]
    return held


def mentions_near(tables: Tables, view: IndexView, window: Window) -> Ints:
    """A row of (doc, start, end) for each mention that the window, or a part of it, may hold."""
    found = Intervals(tables).overlapping(*window.outer, view.plugins)
    return np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 3)
