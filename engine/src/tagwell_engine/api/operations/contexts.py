"""Evidence for a prompt, and records that a new one would repeat."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Unpack

from tagwell.contracts.context import Context
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.text import checked_texts
from tagwell_engine.api.operations.finding import FindingOperations

if TYPE_CHECKING:
    from tagwell_engine.context.request import Request
    from tagwell_engine.context.source import Source


class ContextOperations(FindingOperations):
    def context(
        self,
        query: str,
        *,
        max_tokens: int = 2000,
        standing: bool = True,
        exclude_thread: str | None = None,
        exclude_ids: Iterable[str] = (),
        also_read: Iterable[str] = (),
        count_tokens: Callable[[str], int] | None = None,
        keep: Callable[[Hit], bool] | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """The best evidence for a query, as text for a prompt. Empty if nothing is relevant.

        Args:
            query: Words, dates or a whole question. Any string is valid.
            max_tokens: The most tokens that the text may take.
            standing: Open with the user's standing statements, such as "I'm allergic to nuts".
            exclude_thread: Leave out this thread, such as the one that is already in the prompt.
            exclude_ids: Leave out these records, such as those that an earlier context gave.
            also_read: Other namespaces to read too. Nothing in them is a standing statement.
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            keep: Is given each hit, and returns false to leave it out.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell_engine.context.building import build_context
        from tagwell_engine.context.request import Request

        passing = self._filter(filters)
        parsed = self._pipeline.parser.query(query, passing.now)
        ids = checked_texts(exclude_ids, "exclude_ids")
        request = Request(passing, max_tokens, exclude_thread, ids, count_tokens, keep)
        with self._sources(request, also_read) as sources:
            return build_context(sources, parsed, request, standing=standing)

    def brief(
        self,
        max_tokens: int = 500,
        *,
        exclude_thread: str | None = None,
        exclude_ids: Iterable[str] = (),
        also_read: Iterable[str] = (),
        count_tokens: Callable[[str], int] | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """What to know before any question: standing statements, and where threads left off.

        Args:
            max_tokens: The most tokens that the text may take.
            exclude_thread: Leave out this thread, such as the one that is already in the prompt.
            exclude_ids: Leave out these records, such as those that an earlier context gave.
            also_read: Other namespaces to read too. Nothing in them is a standing statement.
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell_engine.context.brief import build_brief
        from tagwell_engine.context.request import Request

        ids = checked_texts(exclude_ids, "exclude_ids")
        request = Request(self._filter(filters), max_tokens, exclude_thread, ids, count_tokens)
        with self._sources(request, also_read) as sources:
            return build_brief(sources, request)

    def similar(self, text: str, *, limit: int = 5, **filters: Unpack[Filters]) -> Page[Hit]:
        """The records that a new one with this text would repeat or contradict, likeliest first.

        Args:
            text: The content of the new record.
            limit: The most to give.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell_engine.context.similar import similar_hits

        search = partial(self.search, exact=True, **filters)
        return similar_hits(text, checked_count(limit), self._pipeline.parser, search)

    @contextmanager
    def _sources(self, request: "Request", also_read: Iterable[str]) -> Iterator[list["Source"]]:
        from tagwell_engine.context.source import Source

        with self._searching_with(also_read) as snapshots:
            yield [
                Source(tables, view, self._pipeline, request, shared=place > 0)
                for place, (tables, view) in enumerate(snapshots)
            ]
