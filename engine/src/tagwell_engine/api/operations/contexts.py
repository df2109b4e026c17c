"""Evidence for a prompt, and records that a new one would repeat."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Unpack

from tagwell.contracts.context import Context
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.text import checked_texts
from tagwell.contracts.times import now
from tagwell_engine.api.operations.finding import FindingOperations


class ContextOperations(FindingOperations):
    def context(
        self,
        query: str,
        *,
        max_tokens: int = 2000,
        standing: bool = True,
        exclude_thread: str | None = None,
        exclude_ids: Iterable[str] = (),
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
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            keep: Is given each hit, and returns false to leave it out.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell_engine.context.building import ContextRequest, build_context

        parsed, passing = self._pipeline.parser.query(query, now()), self._filter(filters)
        ids = tuple(checked_texts(exclude_ids, "exclude_ids"))
        request = ContextRequest(
            parsed, passing, max_tokens, exclude_thread, count_tokens, keep, ids, standing
        )
        with self._searching() as (tables, view):
            return build_context(tables, view, self._pipeline, request)

    def brief(
        self,
        max_tokens: int = 500,
        *,
        exclude_thread: str | None = None,
        exclude_ids: Iterable[str] = (),
        count_tokens: Callable[[str], int] | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """What to know before any question: standing statements, and where threads left off.

        Args:
            max_tokens: The most tokens that the text may take.
            exclude_thread: Leave out this thread, such as the one that is already in the prompt.
            exclude_ids: Leave out these records, such as those that an earlier context gave.
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell_engine.context.building import ContextRequest, build_brief

        parsed, passing = self._pipeline.parser.query("", now()), self._filter(filters)
        ids = tuple(checked_texts(exclude_ids, "exclude_ids"))
        request = ContextRequest(
            parsed, passing, max_tokens, exclude_thread, count_tokens, None, ids, True
        )
        with self._searching() as (tables, view):
            return build_brief(tables, view, self._pipeline, request)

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
