"""The timeline page: a histogram to zoom into, and the records under it."""

from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, datetime, timedelta
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, Response

import tagwell
from tagwell_server.explorer.filters import CurrentFilters, FilterForm
from tagwell_server.explorer.formatting import as_when, day, period
from tagwell_server.explorer.pages import CurrentView, View

PAGE_SIZE = 30
TICKS = 6
# Each unit, with the longest stretch of time that is drawn in it.
UNITS = {
    "hour": timedelta(days=2),
    "day": timedelta(days=95),
    "week": timedelta(days=280),
    "month": timedelta(days=8 * 366),
    "year": timedelta.max,
}

router = APIRouter()


@dataclass(frozen=True)
class Bar:
    """`left`, `width` and `height` are percentages of the chart. `when` zooms into it."""

    label: str
    records: int
    wider: int
    """How many of its records mention only a longer time, such as the whole year."""
    when: str
    left: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    unit: str
    records: int
    """Fewer than the bars add up to, if a record mentions several times."""
    bars: list[Bar]
    ticks: dict[str, float]
    """Each label of the time axis, with its place."""


@router.get("/timeline")
def timeline(
    view: CurrentView,
    form: CurrentFilters,
    by: tagwell.Order = "written",
    when: str = "",
    oldest_first: bool = False,
) -> Response:
    form.take_from("when", "about" if by == "mentioned" else "written")
    found: dict[str, Any] = {}
    with view.showing_problems():
        found["entries"] = entries = view.memory.timeline(
            query=form.query,
            by=by,
            reverse=not oldest_first,
            limit=PAGE_SIZE,
            cursor=form.cursor,
            **form.filters(),
        )
        window = entries.about if by == "mentioned" else entries.written
        found["chart"] = _chart(view, form, by, window)
        found["zoomed_out"] = window and _zoomed_out(view, window)
        found["times"] = form.readings()
    if not found.get("entries") and view.is_empty():
        return view.render("welcome.html")
    return view.render(
        "timeline.html", form=form, by=by, when=when, oldest_first=oldest_first, **found
    )


def _chart(
    view: View, form: FilterForm, by: tagwell.Order, window: tagwell.Interval | None
) -> Chart | None:
    """The axis spans the window, or else the records if the window has an open end."""
    count = cache(partial(view.memory.histogram, query=form.query, by=by, **form.filters()))
    if window and window.start.year > MINYEAR and window.end.year < MAXYEAR:
        start, end = window.start, window.end
    elif spread := count("month") or count("year"):
        start, end = spread[0].start, spread[-1].end
    else:
        return None
    unit = next(name for name, longest in UNITS.items() if end - start <= longest)
    if not (buckets := count(unit)):
        return None
    start, end = min(start, buckets[0].start), max(end, buckets[-1].end)

    def place(time: datetime) -> float:
        return 100 * ((time - start) / (end - start))

    tallest = max(bucket.records for bucket in buckets)
    bars = [
        Bar(
            label=period(bucket, view.zone),
            records=bucket.records,
            wider=bucket.wider,
            when=as_when(bucket, view.zone),
            left=place(bucket.start),
            width=place(bucket.end) - place(bucket.start),
            height=100 * bucket.records / tallest,
        )
        for bucket in buckets
    ]
    # Months differ in length, so an evenly spaced tick can fall just short of one's start.
    nudge = (buckets[0].end - buckets[0].start) / 10
    evenly = (view.local(start + (end - start) / TICKS * n + nudge) for n in range(TICKS))
    ticks = (max(_floor(time, unit), view.local(start)) for time in evenly)
    labels = {_tick_label(tick, unit): place(tick) for tick in ticks}
    return Chart(unit, buckets.records or 0, bars, labels)


def _floor(time: datetime, unit: str) -> datetime:
    hour = time.replace(minute=0, second=0, microsecond=0)
    midnight = hour.replace(hour=0)
    return {
        "hour": hour,
        "day": midnight,
        "week": midnight - timedelta(days=midnight.weekday()),
        "month": midnight.replace(day=1),
        "year": midnight.replace(month=1, day=1),
    }[unit]


def _tick_label(time: datetime, unit: str) -> str:
    labels = {"hour": f"{time:%H:%M}", "month": f"{time:%b} {time.year}", "year": str(time.year)}
    return day(time) if unit == "hour" and not time.hour else labels.get(unit) or day(time)


def _zoomed_out(view: View, window: tagwell.Interval) -> str:
    """The day, month or year around a window, or "" for all time."""
    middle = view.local(window.start + (window.end - window.start) / 2).isoformat()
    days = (window.end - window.start) / timedelta(days=1)
    # Just under a day, a month and a year, with the length of each one's name in ISO 8601.
    return next((middle[:end] for most, end in [(0.9, 10), (27, 7), (364, 4)] if days < most), "")
