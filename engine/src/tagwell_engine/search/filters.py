"""Which records a request allows. Filters apply before any limit."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec
import numpy as np

from tagwell.contracts import limits
from tagwell.contracts.drafts import Properties, checked_properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.tags import Interval
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import now, to_micros
from tagwell.pipeline.query_parser import QueryParser, readable
from tagwell.pipeline.when import read_when
from tagwell_engine.search.conditions import All, Condition, Holds, Not, read_filter
from tagwell_engine.search.words import words_in
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.terms import property_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables


class RecordFilter(msgspec.Struct, frozen=True):
    """`Filters`, checked and ready to apply."""

    conditions: tuple[Condition, ...] = ()
    """`where`, `filter` and `without`."""
    about: Interval | None = None
    written: Interval | None = None
    thread: str | None = None
    include_past: bool = False

    @classmethod
    def of(cls, given: Filters, parser: QueryParser, *, deleting: bool = False) -> "RecordFilter":
        for name in given.keys() - Filters.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        about, written, thread = given.get("about"), given.get("written"), given.get("thread")
        conditions = _where(given.get("where") or ())
        if (filter_ := given.get("filter")) is not None and filter_ != {}:
            conditions.append(read_filter(filter_))
        conditions += _without(given.get("without") or (), parser, deleting=deleting)
        return cls(
            conditions=tuple(conditions),
            about=None if about is None else read_when(about, parser, "about"),
            written=None if written is None else read_when(written, parser, "written"),
            thread=None if thread is None else checked_name(thread, "thread"),
            include_past=bool(given.get("include_past")),
        )

    @property
    def current_at(self) -> int | None:
        """Records that are past at this time are left out. None includes them."""
        return None if self.include_past else to_micros(now())

    def allowed(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, the live records that pass."""
        allowed = view.columns.current(None if self.include_past else view.now)
        for condition in self.conditions:
            allowed &= condition.mask(view)
        if self.written:
            allowed &= written_in(view, self.written)
        if self.about:
            allowed &= mentioning(tables, view, self.about)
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


def mentions_of(tables: Tables, view: IndexView, interval: Interval) -> Ints:
    """A row of (doc, start, end) for each mention that overlaps the interval."""
    mentions = tables.intervals.overlapping(*bounds(interval), view.plugins)
    return np.array(mentions, np.int64).reshape(-1, 3)


def mentioning(tables: Tables, view: IndexView, interval: Interval) -> Mask:
    mask = np.zeros(len(view.columns), bool)
    mask[mentions_of(tables, view, interval)[:, 0]] = True
    return mask
