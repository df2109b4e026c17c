"""Finding records by query."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Unpack

from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import Hit, Snippet
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.tags import Interval, When
from tagwell.contracts.text import checked_namespaces, checked_texts
from tagwell.contracts.times import now
from tagwell.contracts.zones import zone_of
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.pipeline.when import read_moment, read_when
from tagwell_engine.search.corpus import Snapshot
from tagwell_engine.search.engine import Request, search
from tagwell_engine.search.highlights import query_snippet
from tagwell_engine.search.words import words_in
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables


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
        also_read: Iterable[str] = (),
        **filters: Unpack[Filters],
    ) -> Page[Hit]:
        """The records that best match a query.

        Args:
            query: Words, dates or a whole question. An empty one lists what the filters pass.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            exact: Leave out records that only their neighbours or their topic brought.
            explain: Say what each signal and tag added to each score.
            around: Also give this many records of the thread on each side of a hit.
            also_read: Other namespaces to rank with this one. Each hit then names its own.
            filters: Which records to consider; see `Filters`.
        """
        passing = self._filter(filters)
        request = Request(
            query=self._pipeline.parser.query(query, passing.now),
            filters=passing,
            limit=checked_count(limit),
            cursor=cursor,
            exact=exact,
            explain=explain,
            around=checked_count(around, "around", 0),
        )
        with self._searching_with(also_read) as snapshots:
            return search(snapshots, self._pipeline, request)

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

    def when(self, when: When, *, timezone: str | None = None) -> Interval:
        """The interval that the profile takes a time for.

        Args:
            when: A time such as "2027-03", "March 2027" or "2026-01..2026-06".
            timezone: The zone to read it in, as in `Filters`.
        """
        return read_when(when, self._pipeline.parser, zone=zone_of(timezone))

    def moment(self, when: When) -> datetime:
        """The instant that a time stands for as `written_at` or `expires_at`.

        Args:
            when: A time such as "2027-03", which starts then, or "in 2 hours".
        """
        return read_moment(when, self._pipeline.parser)

    @contextmanager
    def _searching_with(self, also_read: Iterable[str]) -> Iterator[list[Snapshot]]:
        """This namespace and then the others, each once, in one transaction."""
        others = checked_namespaces(also_read)
        with self._searching() as (tables, view):
            snapshots = [(tables, view)]
            for name in list(dict.fromkeys([self.namespace, *others]))[1:]:
                other = IndexView.open(tables.session, name, self._pipeline.names, view.cache)
                snapshots.append((Tables(tables.session, other.namespace, tables.cues), other))
            yield snapshots
