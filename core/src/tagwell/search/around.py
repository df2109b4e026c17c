"""The records around one in its thread."""

from tagwell.contracts.records import Record
from tagwell.store.records import FIRST, LAST, Live
from tagwell.store.tables import Tables


def records_around(tables: Tables, live: Live, count: int) -> tuple[list[Record], list[Record]]:
    """Up to `count` before it and after it, each in the thread's order."""
    thread, here = live.row.thread, live.position
    if thread is None or not count:
        return [], []
    before = tables.records.in_time_order(FIRST, here, thread, count, reverse=True)[::-1]
    after = tables.records.in_time_order(here, LAST, thread, count)
    return [each.row.to_record() for each in before], [each.row.to_record() for each in after]
