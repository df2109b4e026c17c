"""Listing and counting records by time and property."""

from typing import Unpack

from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import PropertyCount
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry
from tagwell.contracts.times import now
from tagwell.pipeline.query_parser import readable
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.search.counts import count_properties
from tagwell_engine.timeline.listing import Listing, Selection


class ListingOperations(Operations):
    def timeline(
        self,
        *,
        query: str | None = None,
        by: Order | None = None,
        reverse: bool = False,
        limit: int = 50,
        cursor: str | None = None,
        **filters: Unpack[Filters],
    ) -> Page[TimelineEntry]:
        """Records in time order.

        Args:
            query: Only records that match this.
            by: The time to order by; by default, mentioned if `about` is given, else written.
            reverse: Latest first.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            filters: Which records to list; see `Filters`.
        """
        selection, limit = self._selection(filters, query, by), checked_count(limit)
        if selection.needs_view:
            with self._searching() as (tables, view):
                listing = Listing(tables, view, view.plugins, selection)
                return listing.page(limit, cursor, reverse=reverse)
        with self._worker.giving_way(), self._storage.reading(self.namespace) as tables:
            plugins = tables.registry.numbers(self._pipeline.names)
            return Listing(tables, None, plugins, selection).page(limit, cursor, reverse=reverse)

    def histogram(
        self,
        unit: str = "month",
        *,
        query: str | None = None,
        by: Order | None = None,
        **filters: Unpack[Filters],
    ) -> Page[Bucket]:
        """The timeline's records, counted by a unit of time.

        Args:
            unit: hour, day, week, month or year, in UTC.
            query: Only records that match this.
            by: The time to count by; by default, mentioned if `about` is given, else written.
            filters: Which records to count; see `Filters`.
        """
        from tagwell_engine.timeline.histogram import histogram

        selection = self._selection(filters, query, by)
        with self._searching() as (tables, view):
            buckets = histogram(tables, view, selection, unit)
        about, written = selection.filters.about, selection.filters.written
        return Page(buckets, total=len(buckets), about=about, written=written)

    def counts(
        self,
        query: str | None = None,
        *,
        label: str | None = None,
        limit: int = 20,
        latest: int | None = None,
        **filters: Unpack[Filters],
    ) -> Page[PropertyCount]:
        """The commonest properties, each with its number of records.

        Args:
            query: Count only records that match this.
            label: Count only this label's values.
            limit: The most to give.
            latest: Count only this many records, the last to be added, which bounds the time.
            filters: Which records to count; see `Filters`.
        """
        latest = None if latest is None else checked_count(latest, "latest")
        selection, limit = self._selection(filters, query, "written"), checked_count(limit)
        label = None if label is None else readable(label, "the label")
        with self._searching() as (tables, view):
            counts = count_properties(tables, selection.mask(tables, view), label, latest)
        about, written = selection.filters.about, selection.filters.written
        return Page(counts[:limit], total=len(counts), about=about, written=written)

    def _selection(self, filters: Filters, query: str | None, by: Order | None) -> Selection:
        if by not in (None, "mentioned", "written"):
            raise InputError(f"the order must be 'mentioned' or 'written', not {by!r}")
        passing = self._filter(filters)
        return Selection(
            filters=passing,
            query=None if query is None else self._pipeline.parser.query(query, now()),
            by_mention=by == "mentioned" if by else passing.about is not None,
            pipeline=self._pipeline,
        )
