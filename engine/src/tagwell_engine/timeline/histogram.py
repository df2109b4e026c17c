"""How the timeline's records spread over time."""

from datetime import datetime
from itertools import chain

import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.timeline import Bucket
from tagwell.contracts.times import EARLIEST, LATEST, from_micros, to_micros
from tagwell_engine.search.filters import bounds
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables
from tagwell_engine.timeline.listing import ALL_TIME, Selection, vagueness

UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}
# numpy's weeks start on Thursday, as 1970 did.
MONDAY_TO_THURSDAY = np.timedelta64(3, "D")


def histogram(tables: Tables, view: IndexView, selection: Selection, unit: str) -> list[Bucket]:
    """The units, in UTC, that hold any records. Each counts once, where the timeline lists it."""
    if not isinstance(unit, str) or unit not in UNITS:
        raise InputError(f"the unit must be one of {', '.join(UNITS)}, not {unit!r}")
    mask = selection.mask(tables, view)
    if selection.by_mention:
        start, end = bounds(selection.filters.about or ALL_TIME)
        mentions = tables.intervals.overlapping(start, end, view.plugins)
        docs, starts, ends = np.fromiter(chain.from_iterable(mentions), np.int64).reshape(-1, 3).T
        lengths, places = np.unique(ends - starts, return_inverse=True)
        levels = np.array([vagueness(length, (start, end)) for length in lengths.tolist()])
        order = np.lexsort((starts, levels[places]))
        docs, firsts = np.unique(docs[order], return_index=True)
        moments = np.maximum(starts[order[firsts]], start)[mask[docs]]
    else:
        moments = view.columns.written_at[mask]
    shift = MONDAY_TO_THURSDAY * (unit == "week")
    rounded = (moments.astype("M8[us]") + shift).astype(f"M8[{UNITS[unit]}]")
    units, counts = np.unique(rounded, return_counts=True)
    edges = (
        (each.astype("M8[us]") - shift).astype(np.int64).tolist() for each in (units, units + 1)
    )
    return [
        Bucket(_moment(start), _moment(end), count)
        for start, end, count in zip(*edges, counts.tolist(), strict=True)
    ]


def _moment(micros: int) -> datetime:
    return from_micros(min(max(micros, to_micros(EARLIEST)), to_micros(LATEST)))
