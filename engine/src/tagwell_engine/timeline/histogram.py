"""How the timeline's records spread over time."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import Page
from tagwell.contracts.timeline import Bucket
from tagwell.contracts.times import from_micros, to_micros
from tagwell_engine.search.filters import ALL_TIME, bounds, mentions_near
from tagwell_engine.store.indexes.intervals import DAY, HOUR, Window, is_days, wall_clock
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables
from tagwell_engine.timeline.listing import Selection

# The longest that each unit can be. The clocks' going back adds an hour.
UNITS = {
    "hour": HOUR,
    "day": DAY + HOUR,
    "week": 7 * DAY + HOUR,
    "month": 31 * DAY + HOUR,
    "year": 366 * DAY + HOUR,
}
# A mention that spans more units than this, such as a century by day, counts in the bars that
# other mentions make, but makes none of its own.
MOST_UNITS = 400


def histogram(tables: Tables, view: IndexView, selection: Selection, unit: str) -> Page[Bucket]:
    """The units that hold any records. Each counts those that the timeline lists for it."""
    if not isinstance(unit, str) or unit not in UNITS:
        raise InputError(f"the unit must be one of {', '.join(UNITS)}, not {unit!r}")
    mask, filters = selection.mask(tables, view), selection.filters
    within = (filters.about if selection.by_mention else filters.written) or ALL_TIME
    first, last = bounds(within)
    if selection.by_mention:
        mentions = mentions_near(tables, view, filters.window)
        docs, starts, ends = mentions[mask[mentions[:, 0]]].T
        days, listed = is_days(starts, ends), docs[filters.window.holds(starts, ends)]
    else:
        docs = listed = np.flatnonzero(mask)
        starts = view.columns.written_at[docs]
        if unit == "hour":  # Hours are moments, and a bare date's lies before its day.
            first = int(starts.min(initial=first))
        else:
            _move_bare_dates(tables, docs, starts, filters.zone)
        ends, days = starts + 1, np.zeros(len(docs), bool)

    # Days that were written in another zone can lie up to a day away in this one.
    lows, highs = np.clip([starts - days * DAY, ends + days * DAY], first, last)
    barred = highs - lows <= MOST_UNITS * UNITS[unit]
    windows = [
        Window.of(max(start, first), min(end, last), filters.zone)
        for start, end in _units(lows[barred], highs[barred], unit, filters.zone)
    ]
    exact_start, exact_end, days_start, days_end = np.array(windows, np.int64).reshape(-1, 4).T
    firsts = np.where(
        days, days_end.searchsorted(starts, "right"), exact_end.searchsorted(starts, "right")
    )
    stops = np.where(days, days_start.searchsorted(ends), exact_start.searchsorted(ends))

    def count(chosen: Mask | slice) -> list[int]:
        return _distinct(docs[chosen], firsts[chosen], stops[chosen], len(windows))

    counts = count(slice(None)), count(ends - starts <= UNITS[unit]), count(barred)
    buckets = [
        Bucket(from_micros(window.start), from_micros(window.end), records, records - precise)
        for window, records, precise, has_bar in zip(windows, *counts, strict=True)
        if has_bar
    ]
    return filters.page(buckets, total=len(buckets), records=len(np.unique(listed)))


def _move_bare_dates(tables: Tables, docs: Ints, times: Ints, zone: tzinfo) -> None:
    """West of Greenwich, a bare date that is stored as UTC's midnight moves to the zone's."""
    midnights = np.unique(times[times % DAY == 0]).tolist()
    if behind := [each for each in midnights if wall_clock(each, zone) < each]:
        bare = np.isin(docs, tables.records.written_in_utc(docs[np.isin(times, behind)].tolist()))
        local = np.array([_midnight(from_micros(each).date(), zone) for each in behind])
        times[bare] = local[np.searchsorted(behind, times[bare])]


def _distinct(docs: Ints, firsts: Ints, stops: Ints, size: int) -> list[int]:
    """For each of `size` places, how many docs have a range from first to stop that holds it."""
    order = np.lexsort((firsts, docs))
    # Giving each doc a stretch of its own lets one running maximum serve them all.
    base = docs[order].astype(np.int64) * (size + 1)
    firsts, stops = firsts[order] + base, stops[order] + base
    firsts[1:] = np.maximum(firsts[1:], np.maximum.accumulate(stops)[:-1])
    new = firsts < stops
    entering, leaving = (np.bincount((e - base)[new], minlength=size + 1) for e in (firsts, stops))
    counts: list[int] = np.cumsum(entering - leaving)[:size].tolist()
    return counts


def _units(starts: Ints, ends: Ints, unit: str, zone: tzinfo) -> Iterator[tuple[int, int]]:
    """In order, each unit that any of these spans touches."""
    order = np.argsort(starts)
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    done = to_micros(ALL_TIME.start)
    while (span := reach.searchsorted(done, "right")) < len(starts):
        moment = max(int(starts[span]), done)
        start, end = _unit_around(moment, unit, zone)
        start, done = min(max(start, done), moment), max(end, moment + 1)
        yield start, done


def _unit_around(moment: int, unit: str, zone: tzinfo) -> tuple[int, int]:
    clock = wall_clock(moment, zone)
    if unit == "hour":
        return moment - clock % HOUR, moment - clock % HOUR + HOUR
    day = from_micros(clock).date()
    first = _first_day(day, unit)
    try:
        following = _first_day(first + timedelta(microseconds=UNITS[unit]), unit)
    except OverflowError:
        return _midnight(first, zone), to_micros(ALL_TIME.end)
    return _midnight(first, zone), _midnight(following, zone)


def _first_day(day: date, unit: str) -> date:
    if unit == "week":
        return day - timedelta(days=day.weekday())
    if unit == "month":
        return day.replace(day=1)
    return day.replace(month=1, day=1) if unit == "year" else day


def _midnight(day: date, zone: tzinfo) -> int:
    return to_micros(datetime.combine(day, time(), zone))
