"""Listing one namespace's records in time order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from tagwell.contracts.derivations import StoredInterval, Tags
from tagwell.contracts.tags import Interval
from tagwell.contracts.timeline import TimelineEntry
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.query_parser import Query
from tagwell_engine.search.engine import matching
from tagwell_engine.search.filters import RecordFilter, bounds, utc_midnights
from tagwell_engine.store.indexes.intervals import Intervals, Mention, Window, length_class
from tagwell_engine.store.indexes.terms.postings import Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.records.current import FIRST, LAST, Live, Position
from tagwell_engine.store.tables import Tables

# With no more records than this left by the filters, sorting their mentions beats scanning all.
FEW_RECORDS = 2000
MENTIONS_PER_READ = 32


@dataclass(frozen=True)
class Selection:
    filters: RecordFilter
    query: Query | None
    by_mention: bool
    pipeline: Pipeline

    @property
    def needs_view(self) -> bool:
        """False only if SQL applies every filter that is given, with no search index."""
        filters = self.filters
        if filters.written and utc_midnights(filters.written, filters.zone):
            return True
        in_sql = (
            RecordFilter(about=filters.about)
            if self.by_mention
            else RecordFilter(written=filters.written, thread=filters.thread)
        )
        return self.query is not None or replace(filters, include_past=False) != in_sql

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, what passes. A listing by mention applies `about` itself, to the mentions."""
        filters = replace(self.filters, about=None) if self.by_mention else self.filters
        allowed = filters.allowed(tables, view)
        return matching(tables, view, self.pipeline, self.query, allowed) if self.query else allowed


def vagueness(length: int, window: Window) -> int:
    """0 for a mention no longer than the window, and then higher for a month than for a week."""
    return length_class(length) if length > window.end - window.start else 0


class Listed(NamedTuple):
    """The start of one namespace's timeline, from some position on."""

    entries: list[tuple[int, Mention | Position, TimelineEntry]]
    """Each with its vagueness and its position."""
    has_more: bool


class Listing:
    def __init__(
        self, tables: Tables, view: IndexView | None, plugins: list[int], selection: Selection
    ) -> None:
        self._tables = tables
        self._view = view
        self._plugins = plugins
        self._selection = selection
        self._mask = selection.mask(tables, view) if view else None
        self._window = selection.filters.window
        self._intervals = Intervals(tables)

    def read(self, limit: int, after: tuple[Any, ...] | None, *, reverse: bool) -> Listed:
        """Up to `limit` entries that come after a position; fewer if they are long."""
        mentions: dict[int, Mention] = {}
        if self._selection.by_mention:
            firsts = self._first_mentions(Mention(*after) if after else None, reverse)
            mentions = {mention.doc: mention for mention in islice(firsts, limit + 1)}
            sized = self._sized(list(mentions))
        else:
            sized = self._by_time_written(after, limit + 1, reverse)
        records = self._tables.records.first_that_fit(sized[:limit])
        dated = self._selection.by_mention or self._selection.filters.about
        words = self._words(records) if dated else {}
        entries: list[tuple[int, Mention | Position, TimelineEntry]] = []
        for live in records:
            entry = TimelineEntry(live.row.to_record(), words.get(live.doc))
            if mention := mentions.get(live.doc):
                entries.append((self._vagueness(mention), mention, entry))
            else:
                entries.append((0, live.position, entry))
        return Listed(entries, len(sized) > len(records))

    def _sized(self, docs: list[int]) -> list[tuple[int, int]]:
        sizes = self._tables.records.sizes(docs)
        return [(doc, sizes[doc]) for doc in docs]

    def _by_time_written(
        self, after: Position | None, limit: int, reverse: bool
    ) -> list[tuple[int, int]]:
        """Each record's doc and size."""
        filters, low, high = self._selection.filters, FIRST, LAST
        if filters.written and self._mask is None:
            low, high = ((moment, "", 0, 0) for moment in bounds(filters.written))
        if after:
            low, high = (low, min(high, after)) if reverse else (max(low, after), high)
        if self._view is None or self._mask is None:
            records = self._tables.records
            return records.sizes_in_time_order(
                low, high, filters.thread, limit, reverse=reverse, current_at=filters.current_at
            )
        columns, docs = self._view.columns, np.flatnonzero(self._mask)
        docs = docs[columns.compare(docs, low) > 0]
        docs = docs[columns.compare(docs, high) < 0]
        if len(docs) > limit:
            times = columns.written_at[docs] * (-1 if reverse else 1)
            docs = docs[times <= np.partition(times, limit - 1)[limit - 1]]
        ordered = columns.in_time_order(docs)[:: -1 if reverse else 1][:limit].tolist()
        return self._sized(ordered)

    def _first_mentions(self, after: Mention | None, reverse: bool) -> Iterator[Mention]:
        """Each record once, at its first mention. In either direction, vague mentions come last."""
        mask = self._mask
        if mask is not None and np.count_nonzero(mask) <= FEW_RECORDS:
            firsts = [*self._firsts_of(np.flatnonzero(mask).tolist()).values()]
            in_time = sorted({*firsts, after} if after else firsts, reverse=reverse)
            ordered = sorted(in_time, key=self._vagueness)
            yield from ordered[ordered.index(after) + 1 if after else 0 :]
            return
        mentions = self._all_mentions(after, reverse)
        allowed = (mention for mention in mentions if mask is None or mask[mention.doc])
        first_of: dict[int, Mention | None] = {}
        while read := list(islice(allowed, MENTIONS_PER_READ)):
            if new := list({mention.doc for mention in read} - first_of.keys()):
                first_of.update(self._firsts_of(new))
            for mention in read:
                if first_of[mention.doc] == mention:
                    first_of[mention.doc] = None
                    yield mention

    def _all_mentions(self, after: Mention | None, reverse: bool) -> Iterator[Mention]:
        intervals, window = self._intervals, self._window
        used, own = intervals.classes(), length_class(window.end - window.start)
        levels = {0: [size for size in used if size <= own]}
        levels |= {size: [size] for size in used if size >= own}
        current_at = self._selection.filters.current_at if self._mask is None else None
        resumed = self._vagueness(after) if after else 0
        for level, classes in levels.items():
            if level >= resumed:
                last = after if level == resumed else None
                found = intervals.in_order(
                    *window.outer,
                    self._plugins,
                    classes,
                    last,
                    reverse=reverse,
                    current_at=current_at,
                )
                yield from (
                    mention
                    for mention in found
                    if self._vagueness(mention) == level
                    and window.holds(mention.starts, mention.ends)
                )

    def _vagueness(self, mention: Mention) -> int:
        return vagueness(mention.ends - mention.starts, self._window)

    def _firsts_of(self, docs: list[int]) -> dict[int, Mention]:
        mentions = sorted(sorted(self._intervals.of(docs, self._plugins)), key=self._vagueness)
        return {m.doc: m for m in reversed(mentions) if self._window.holds(m.starts, m.ends)}

    def _words(self, records: list[Live]) -> dict[int, Interval]:
        """By doc, the mention that a record is listed at, with its words."""
        spans = []
        for derivation in self._tables.derivations.of((r.doc for r in records), self._plugins):
            tags = Tags.unpack(derivation.tags)
            spans += [
                (span, derivation.doc)
                for span in tags.intervals + tags.property_intervals
                if self._window.holds(span.start, span.end)
            ]
        firsts: dict[int, StoredInterval] = {}
        for span, doc in spans:
            firsts[doc] = min(firsts.get(doc, span), span, key=self._rank)
        return {doc: span.to_tag() for doc, span in firsts.items()}

    def _rank(self, span: StoredInterval) -> tuple[int, int, int]:
        return vagueness(span.end - span.start, self._window), span.start, span.end
