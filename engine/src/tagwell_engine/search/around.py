"""The records around one in its thread."""

from functools import partial

from tagwell.contracts.records import Record
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.records.current import FIRST, LAST, Live
from tagwell_engine.store.tables import Tables


def records_around(
    tables: Tables, live: Live, count: int, *, include_past: bool = False
) -> tuple[list[Record], list[Record]]:
    """Up to `count` before it and after it, each in the thread's order."""
    thread, here = live.row.thread, live.position
    if thread is None or not count:
        return [], []
    read = partial(
        tables.records.in_time_order, current_at=None if include_past else to_micros(now())
    )
    before = read(FIRST, here, thread, count, reverse=True)[::-1]
    after = read(here, LAST, thread, count)
    return [each.row.to_record() for each in before], [each.row.to_record() for each in after]
