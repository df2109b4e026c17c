"""Which records a request allows. Filters apply before any limit, and never change a score."""

from dataclasses import dataclass

import numpy as np

from tagwell.contracts.drafts import checked_properties
from tagwell.contracts.filters import Filters
from tagwell.contracts.tags import Interval
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import to_micros
from tagwell.pipeline.query_parser import QueryParser
from tagwell.pipeline.when import read_when
from tagwell.store.index.postings import Mask
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables


@dataclass(frozen=True)
class RecordFilter:
    where: tuple[str, ...] = ()
    about: Interval | None = None
    written: Interval | None = None
    thread: str | None = None
    include_past: bool = False

    @classmethod
    def of(cls, given: Filters, parser: QueryParser) -> "RecordFilter":
        for name in given.keys() - Filters.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        about, written, thread = given.get("about"), given.get("written"), given.get("thread")
        return cls(
            where=tuple(checked_properties(given.get("where") or ())),
            about=None if about is None else read_when(about, parser),
            written=None if written is None else read_when(written, parser),
            thread=None if thread is None else checked_name(thread, "thread"),
            include_past=bool(given.get("include_past")),
        )

    def allowed(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, the live records that pass. The array is shared: do not change it."""
        return view.cached(self, lambda: self._mask(tables, view), lambda mask: mask.nbytes)

    def _mask(self, tables: Tables, view: IndexView) -> Mask:
        allowed = view.having(self.where)
        if self.written:
            allowed = allowed & written_in(view, self.written)
        if self.about:
            allowed = allowed & mentioning(tables, view, self.about)
        if self.thread is not None:
            allowed = allowed & (
                view.columns.thread == (tables.records.thread_number(self.thread) or -1)
            )
        return allowed


def bounds(interval: Interval) -> tuple[int, int]:
    return to_micros(interval.start), to_micros(interval.end)


def written_in(view: IndexView, interval: Interval) -> Mask:
    start, end = bounds(interval)
    return (view.columns.written_at >= start) & (view.columns.written_at < end)


def mentioning(tables: Tables, view: IndexView, interval: Interval) -> Mask:
    mask = np.zeros(len(view.columns), bool)
    mask[[doc for doc, _, _ in tables.intervals.overlapping(*bounds(interval), view.plugins)]] = (
        True
    )
    return mask
