"""Pages of the timeline, over one namespace or several.

A cursor is a position in time, so writes between pages shift nothing. A position ends in a doc,
and two namespaces can have the same one, so here that number also says which namespace it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from tagwell.contracts.pages import Page, from_cursor, to_cursor
from tagwell.contracts.timeline import TimelineEntry
from tagwell_engine.store.records.current import BATCH_CHARACTERS
from tagwell_engine.timeline.listing import Listed, Selection

Position = tuple[Any, ...]


class _Placed(NamedTuple):
    vagueness: int
    position: Position
    entry: TimelineEntry
    is_last_known: bool
    """Its namespace has more that were not read, so nothing after it is sure to come next."""


def timeline_page(
    read: Callable[[str, Position | None], Listed],
    namespaces: Sequence[str],
    selection: Selection,
    limit: int,
    cursor: str | None,
    *,
    reverse: bool,
    named: bool,
) -> Page[TimelineEntry]:
    """`read` lists a namespace from a position on. With `named`, entries name theirs."""
    shape = (int, int, str, int, int) if selection.by_mention else (int, str, int, int)
    after = from_cursor(cursor, shape) if cursor else None
    count, has_more = len(namespaces), False
    page: list[_Placed] = []
    for number, name in enumerate(namespaces):
        own_after = None
        if after:
            doc, remainder = divmod(after[-1] - number, count)
            own_after = (*after[:-1], doc + 1 if reverse and remainder else doc)
        listed = read(name, own_after)
        for place, (vagueness, (*time, doc), entry) in enumerate(listed.entries, 1):
            shown = replace(entry, namespace=name) if named else entry
            is_last = listed.has_more and place == len(listed.entries)
            page.append(_Placed(vagueness, (*time, doc * count + number), shown, is_last))
        page.sort(key=lambda each: each.position, reverse=reverse)
        page.sort(key=lambda each: each.vagueness)
        size = min(limit, _sure_to_fit(page))
        has_more |= listed.has_more or len(page) > size
        del page[size:]
    next_cursor = to_cursor(page[-1].position) if has_more else None
    return selection.filters.page((each.entry for each in page), next_cursor=next_cursor)


def _sure_to_fit(page: list[_Placed]) -> int:
    """How many entries are known to come next, and make no more than a batch's worth of text."""
    lengths = accumulate(len(each.entry.record.content) for each in page)
    for count, (each, length) in enumerate(zip(page, lengths, strict=True), 1):
        if each.is_last_known or length >= BATCH_CHARACTERS:
            return count
    return len(page)
