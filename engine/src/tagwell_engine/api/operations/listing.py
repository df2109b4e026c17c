"""Listing and counting records by time, property and field."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Unpack

import numpy as np

from tagwell.contracts.counts import FieldSummary, PropertyCount
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.text import checked_namespaces
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.pipeline.query_parser import readable
from tagwell_engine.search.counts import count_properties, count_values, summarize_fields
from tagwell_engine.store.indexes.fields.reading import Fields
from tagwell_engine.store.tables import Tables
from tagwell_engine.timeline.listing import Listed, Listing, Selection
from tagwell_engine.timeline.paging import Position, timeline_page


class ListingOperations(Operations):
    def timeline(
        self,
        *,
        query: str | None = None,
        by: Order | None = None,
        reverse: bool = False,
        limit: int = 50,
        cursor: str | None = None,
        also_read: Iterable[str] = (),
        **filters: Unpack[Filters],
    ) -> Page[TimelineEntry]:
        """Records in time order.

        Args:
            query: Only records that match this.
            by: The time to order by; by default, mentioned if `about` is given, else written.
            reverse: Latest first.
            limit: The most to give. A page of very long records ends sooner.
            cursor: The last page's `next_cursor`, for the page after it.
            also_read: Other namespaces to list too. Each entry then names its `namespace`.
            filters: Which records to list; see `Filters`.
        """
        selection, limit = self._selection(filters, query, by), checked_count(limit)
        others = checked_namespaces(also_read)
        names = self._pipeline.names

        def read(namespace: str, after: Position | None) -> Listed:
            if selection.needs_view:
                with self._searching(namespace) as (tables, view):
                    listing = Listing(tables, view, view.plugins, selection)
                    return listing.read(limit, after, reverse=reverse)
            with self._storage.reading(namespace) as tables:
                listing = Listing(tables, None, tables.registry.numbers(names), selection)
                return listing.read(limit, after, reverse=reverse)

        namespaces = sorted({self.namespace, *others})
        with self._call():
            return timeline_page(
                read, namespaces, selection, limit, cursor, reverse=reverse, named=bool(others)
            )

    def histogram(
        self,
        unit: str = "month",
        *,
        query: str | None = None,
        by: Order | None = None,
        **filters: Unpack[Filters],
    ) -> Page[Bucket]:
        """The timeline's records, counted by a unit of time.

        By time mentioned, a record counts in every unit that it mentions.

        Args:
            unit: hour, day, week, month or year.
            query: Only records that match this.
            by: The time to count by; by default, mentioned if `about` is given, else written.
            filters: Which records to count; see `Filters`.
        """
        from tagwell_engine.timeline.histogram import histogram

        selection = self._selection(filters, query, by)
        with self._searching() as (tables, view):
            return histogram(tables, view, selection, unit)

    def counts(
        self,
        query: str | None = None,
        *,
        label: str | None = None,
        field: str | None = None,
        limit: int = 20,
        latest: int | None = None,
        **filters: Unpack[Filters],
    ) -> Page[PropertyCount]:
        """The commonest properties, or values of a field, each with its number of records.

        Args:
            query: Count only records that match this.
            label: Count only this label's values.
            field: Count this derived field's values, such as `email`, in place of properties.
            limit: The most to give.
            latest: Count only this many records, the last to be added, which bounds the time.
            filters: Which records to count; see `Filters`.
        """
        if label is not None and field is not None:
            raise InputError("give either a property's label or a field, not both")
        selection, limit = self._selection(filters, query, "written"), checked_count(limit)
        with self._counting(selection, latest) as (tables, fields, docs):
            if field is None:
                own = None if label is None else readable(label, "the label")
                counts = count_properties(tables, docs, own)
                total = len(counts)
            else:
                counts, total = count_values(fields, docs, readable(field, "the field"), limit)
        return selection.filters.page(counts[:limit], total=total, records=len(docs))

    def fields(
        self, query: str | None = None, *, latest: int | None = None, **filters: Unpack[Filters]
    ) -> Page[FieldSummary]:
        """The fields that plugins have derived: each label and unit, its records and its range.

        Args:
            query: Count only records that match this.
            latest: Count only this many records, the last to be added, which bounds the time.
            filters: Which records to count; see `Filters`.
        """
        selection = self._selection(filters, query, "written")
        with self._counting(selection, latest) as (_, fields, docs):
            summaries = summarize_fields(fields, docs)
        return selection.filters.page(summaries, total=len(summaries), records=len(docs))

    @contextmanager
    def _counting(
        self, selection: Selection, latest: int | None
    ) -> Iterator[tuple[Tables, Fields, list[int]]]:
        """A snapshot, and the docs to count in it."""
        first = 0 if latest is None else -checked_count(latest, "latest")
        with self._searching() as (tables, view):
            docs = np.flatnonzero(selection.mask(tables, view))[first:].tolist()
            yield tables, Fields(tables, view.plugins), docs

    def _selection(self, filters: Filters, query: str | None, by: Order | None) -> Selection:
        if by not in (None, "mentioned", "written"):
            raise InputError(f"the order must be 'mentioned' or 'written', not {by!r}")
        passing = self._filter(filters)
        return Selection(
            filters=passing,
            query=None if query is None else self._pipeline.parser.query(query, passing.now),
            by_mention=by == "mentioned" if by else passing.about is not None,
            pipeline=self._pipeline,
        )
