"""Pages of the timeline. A cursor is a position in time, so writes between pages shift nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from msgspec.structs import replace

from tagwell.contracts.derivations import Tags
from tagwell.contracts.pages import Page, from_cursor, to_cursor
from tagwell.contracts.tags import Interval
from tagwell.contracts.timeline import TimelineEntry
from tagwell.contracts.times import EARLIEST, LATEST
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell_engine.search.engine import matching
from tagwell_engine.search.filters import RecordFilter, bounds
from tagwell_engine.store.indexes.intervals import Mention, length_class
from tagwell_engine.store.indexes.terms.postings import Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.records.current import FIRST, LAST, Live, Position
from tagwell_engine.store.tables import Tables

ALL_TIME = Interval(EARLIEST, LATEST)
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
        """False if SQL alone can list it, without loading the search index."""
        filters = self.filters
        if self.by_mention:
            return bool(self.query or filters.conditions or filters.written or filters.thread)
        return bool(self.query or filters.conditions or filters.about)

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, what passes. A listing by mention applies `about` itself, to the mentions."""
        filters = replace(self.filters, about=None) if self.by_mention else self.filters
        allowed = filters.allowed(tables, view)
        return matching(tables, view, self.pipeline, self.query, allowed) if self.query else allowed


def vagueness(length: int, window: tuple[int, int]) -> int:
    """0 for a mention no longer than the window, and then higher for a month than for a week."""
    return length_class(length) if length > window[1] - window[0] else 0


class Listing:
    def __init__(
        self, tables: Tables, view: IndexView | None, plugins: list[int], selection: Selection
    ) -> None:
        self._tables = tables
        self._view = view
        self._plugins = plugins
        self._selection = selection
        self._mask = selection.mask(tables, view) if view else None
        self._window = bounds(selection.filters.about or ALL_TIME)

    def page(self, limit: int, cursor: str | None, *, reverse: bool) -> Page[TimelineEntry]:
        filters = self._selection.filters
        positions: list[Mention] | list[Position]
        if self._selection.by_mention:
            after = Mention(*from_cursor(cursor, (int, int, str, int, int))) if cursor else None
            positions = list(islice(self._first_mentions(after, reverse), limit + 1))
            found = self._tables.records.by_doc(mention.doc for mention in positions[:limit])
            records = [found[mention.doc] for mention in positions[:limit]]
        else:
            start = from_cursor(cursor, (int, str, int, int)) if cursor else None
            records = self._by_time_written(start, limit + 1, reverse)
            positions, records = [live.position for live in records], records[:limit]
        mentions = self._words(records) if self._selection.by_mention or filters.about else {}
        return Page(
            (TimelineEntry(live.row.to_record(), mentions.get(live.doc)) for live in records),
            next_cursor=to_cursor(positions[limit - 1]) if len(positions) > limit else None,
            about=filters.about,
            written=filters.written,
        )

    def _by_time_written(self, after: Position | None, limit: int, reverse: bool) -> list[Live]:
        filters, low, high = self._selection.filters, FIRST, LAST
        if filters.written:
            low, high = ((moment, "", 0, 0) for moment in bounds(filters.written))
        if after:
            low, high = (low, min(high, after)) if reverse else (max(low, after), high)
        if self._view is None or self._mask is None:
            records = self._tables.records
            return records.in_time_order(
                low, high, filters.thread, limit, reverse=reverse, current_at=filters.current_at
            )
        columns, docs = self._view.columns, np.flatnonzero(self._mask)
        docs = docs[columns.compare(docs, low) > 0]
        docs = docs[columns.compare(docs, high) < 0]
        if len(docs) > limit:
            times = columns.written_at[docs] * (-1 if reverse else 1)
            docs = docs[times <= np.partition(times, limit - 1)[limit - 1]]
        ordered = columns.in_time_order(docs)[:: -1 if reverse else 1][:limit].tolist()
        found = self._tables.records.by_doc(ordered)
        return [found[doc] for doc in ordered]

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
        intervals, (start, end) = self._tables.intervals, self._window
        used, own = intervals.classes(), length_class(end - start)
        levels = {0: [size for size in used if size <= own]}
        levels |= {size: [size] for size in used if size >= own}
        current_at = self._selection.filters.current_at if self._mask is None else None
        resumed = self._vagueness(after) if after else 0
        for level, classes in levels.items():
            if level >= resumed:
                last = after if level == resumed else None
                found = intervals.in_order(
                    start, end, self._plugins, classes, last, reverse=reverse, current_at=current_at
                )
                yield from (mention for mention in found if self._vagueness(mention) == level)

    def _vagueness(self, mention: Mention) -> int:
        return vagueness(mention.ends - mention.starts, self._window)

    def _firsts_of(self, docs: list[int]) -> dict[int, Mention]:
        start, end = self._window
        mentions = sorted(
            sorted(self._tables.intervals.of(docs, self._plugins)), key=self._vagueness
        )
        return {m.doc: m for m in reversed(mentions) if m.starts < end and m.ends > start}

    def _words(self, records: list[Live]) -> dict[int, Interval]:
        """By doc, the mention that a record is listed at, with its words."""
        start, end = self._window
        spans = []
        for derivation in self._tables.derivations.of((r.doc for r in records), self._plugins):
            tags = Tags.unpack(derivation.tags)
            spans += [
                (span, derivation.doc)
                for span in tags.intervals + tags.property_intervals
                if span.start < end and span.end > start
            ]
        spans.sort(
            key=lambda s: (vagueness(s[0].end - s[0].start, self._window), s[0].start, s[0].end)
        )
        return {doc: span.to_tag() for span, doc in reversed(spans)}
