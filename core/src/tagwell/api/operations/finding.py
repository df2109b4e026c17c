"""Finding records by query, filter or time."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Unpack

from tagwell.api.operations.base import Operations
from tagwell.contracts.context import Context
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import Hit, PropertyCount, Snippet
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.tags import Interval, When
from tagwell.contracts.text import checked_texts
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry
from tagwell.contracts.times import now
from tagwell.pipeline.query_parser import readable
from tagwell.pipeline.when import read_when
from tagwell.search.counts import count_properties
from tagwell.search.engine import Request, search
from tagwell.search.highlights import query_snippet
from tagwell.search.words import words_in
from tagwell.timeline.listing import Listing, Selection


class FindingOperations(Operations):
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        cursor: str | None = None,
        exact: bool = False,
        explain: bool = False,
        around: int = 0,
        **filters: Unpack[Filters],
    ) -> Page[Hit]:
        """The records that best match a query.

        Args:
            query: Words, dates or a whole question. Any string is valid.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            exact: Leave out records that only their thread's context brought.
            explain: Say what each signal and tag added to each score.
            around: Also give this many records of the thread on each side of a hit.
            filters: Which records to consider; see `Filters`.
        """
        request = Request(
            query=self._pipeline.parser.query(query, now()),
            filters=self._filter(filters),
            limit=checked_count(limit),
            cursor=cursor,
            exact=exact,
            explain=explain,
            around=checked_count(around, "around", 0),
        )
        with self._searching() as (tables, view):
            return search(tables, view, self._pipeline, request)

    def context(
        self,
        query: str,
        *,
        max_tokens: int = 2000,
        exclude_thread: str | None = None,
        count_tokens: Callable[[str], int] | None = None,
        keep: Callable[[Hit], bool] | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """The best evidence for a query, as text for a prompt. Empty if nothing is relevant.

        Args:
            query: Words, dates or a whole question. Any string is valid.
            max_tokens: The most tokens that the text may take.
            exclude_thread: Leave out this thread, such as the one that is already in the prompt.
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            keep: Is given each hit, and returns false to leave it out.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell.context.building import ContextRequest, build_context

        parsed, passing = self._pipeline.parser.query(query, now()), self._filter(filters)
        request = ContextRequest(parsed, passing, max_tokens, exclude_thread, count_tokens, keep)
        with self._searching() as (tables, view):
            return build_context(tables, view, self._pipeline, request)

    def similar(self, text: str, *, limit: int = 5, **filters: Unpack[Filters]) -> Page[Hit]:
        """The records that a new one with this text would repeat or contradict, likeliest first.

        Args:
            text: The content of the new record.
            limit: The most to give.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell.context.similar import similar_hits

        search = partial(self.search, exact=True, **filters)
        return similar_hits(text, checked_count(limit), self._pipeline.parser, search)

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
        from tagwell.timeline.histogram import histogram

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

    def snippet(self, content: str, query: str = "", phrases: Iterable[str] = ()) -> Snippet:
        """The stretch of a text that best shows a query's words, as on a hit.

        Args:
            content: The text.
            query: Words to mark in any of their forms.
            phrases: Words to mark as they are spelt.
        """
        if not isinstance(content, str):
            raise InputError(f"content must be text, not {type(content).__name__}")
        parser = self._pipeline.parser
        parsed = parser.query(query, now(), terms_only=True)
        words = [(word.forms, weight) for word, weight in words_in(parsed).items()]
        return query_snippet(content, parser, parsed, words, checked_texts(phrases, "phrases"))

    def when(self, when: When) -> Interval:
        """The interval that the profile takes a time for.

        Args:
            when: A time such as "2027-03", "March 2027" or "2026-01..2026-06".
        """
        return read_when(when, self._pipeline.parser)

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
