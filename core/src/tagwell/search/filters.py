"""Which records a request allows. Filters apply before any limit, and never change a score."""

from dataclasses import dataclass

import numpy as np

from tagwell.contracts.tags import Interval
from tagwell.contracts.times import to_micros
from tagwell.store.index.postings import Mask
from tagwell.store.index.view import IndexView
from tagwell.store.tables import Tables


@dataclass(frozen=True)
class Filters:
    where: tuple[str, ...] = ()
    about: Interval | None = None
    written: Interval | None = None
    thread: str | None = None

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
