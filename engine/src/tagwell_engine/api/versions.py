"""Pages of versions: a record's history, and the records that have been deleted."""

from collections.abc import Iterable
from itertools import chain, islice

from tagwell.contracts import limits
from tagwell.contracts.pages import Page, from_cursor, to_cursor
from tagwell.contracts.records import Version
from tagwell.contracts.rows import Row
from tagwell_engine.store.records.current import missing
from tagwell_engine.store.tables import Tables

# A page ends early at this size, so that its limit alone need not bound its memory.
PAGE_CHARACTERS = limits.CONTENT_BYTES


def history_page(
    tables: Tables, record_id: str, limit: int | None, cursor: str | None, *, reverse: bool
) -> Page[Version]:
    current = [live.row for live in tables.records.by_id([record_id]).values()]
    if not (total := tables.history.count(record_id) + len(current)):
        raise missing(record_id)
    (last,) = from_cursor(cursor, [int]) if cursor else (2**62 if reverse else 0,)
    if reverse:
        current = [row for row in current if row.version < last]
        rows = chain(current, tables.history.newest_first(record_id, last))
    else:
        current = [row for row in current if row.version > last]
        rows = chain(tables.history.oldest_first(record_id, last), current)
    page = list(rows) if limit is None else _first_that_fit(islice(rows, limit))
    has_more = limit and page and (page[-1].version > 1 if reverse else page[-1].version < total)
    next_cursor = to_cursor([page[-1].version]) if has_more else None
    return Page(map(Row.to_version, page), total=total, next_cursor=next_cursor)


def deleted_page(tables: Tables, limit: int, cursor: str | None) -> Page[Version]:
    before = from_cursor(cursor, [int, int]) if cursor else None
    deletions = tables.history.deleted(before, limit + 1)
    page = _first_that_fit(_last_written(tables, deletion) for deletion in deletions[:limit])
    next_cursor = None
    if len(page) < len(deletions):
        last = deletions[len(page) - 1]
        next_cursor = to_cursor([last.changed_at, last.sequence])
    return Page(map(Row.to_version, page), next_cursor=next_cursor)


def _last_written(tables: Tables, deletion: Row) -> Row:
    """With the time of the deletion. Two stores may each have deleted it."""
    earlier = tables.history.newest_first(deletion.id, deletion.version)
    row = next((row for row in earlier if row.content), deletion)
    return row._replace(changed_at=deletion.changed_at)


def _first_that_fit(rows: Iterable[Row]) -> list[Row]:
    page, room = [], PAGE_CHARACTERS
    for row in rows:
        page.append(row)
        if (room := room - row.size) <= 0:
            break
    return page
