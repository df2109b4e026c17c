"""The timeline page: a histogram to zoom into, and the records under it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta
from functools import cache, partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

import tagwell
from tagwell_server.explorer.formatting import MICROSECOND, day, iso, period
from tagwell_server.explorer.pages import CurrentView
from tagwell_server.explorer.search import FilterForm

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


class TimelineForm(FilterForm):
    by: tagwell.Order = "written"
    when: str = ""
    oldest_first: bool = False

    def filters(self) -> tagwell.Filters:
        filters = super().filters()
        if when := self.when.strip():
            filters["about" if self.by == "mentioned" else "written"] = when
        return filters


@dataclass(frozen=True)
class Bar:
    """`left`, `width` and `height` are percentages of the chart. `when` zooms into it."""

    label: str
    records: int
    when: str
    left: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    unit: str
    bars: list[Bar]
    ticks: dict[str, float]
    """Each label of the time axis, with its place."""


@router.get("/timeline")
def timeline(view: CurrentView, form: Annotated[TimelineForm, Query()]) -> Response:
    found: dict[str, Any] = {}
    with view.showing_problems():
        found["entries"] = view.memory.timeline(
            query=form.query,
            by=form.by,
            reverse=not form.oldest_first,
            limit=PAGE_SIZE,
            cursor=form.cursor,
            **form.filters(),
        )
        window = view.memory.when(form.when) if form.when.strip() else None
        found["chart"] = _chart(view.memory, form, window)
        found["wider"] = window and _wider(window)
    if not found.get("entries") and view.is_empty():
        return view.render("welcome.html")
    return view.render("timeline.html", form=form, **found)


def _chart(
    memory: tagwell.Memory, form: TimelineForm, window: tagwell.Interval | None
) -> Chart | None:
    """The axis spans the window, or else the records if the window has an open end."""
    count = cache(partial(memory.histogram, query=form.query, by=form.by, **form.filters()))
    if window and window.start.year > MINYEAR and window.end.year < MAXYEAR:
        start, end = window.start, window.end
    elif months := count("month"):
        start, end = months[0].start, months[-1].end
    else:
        return None
    unit = next(name for name, longest in UNITS.items() if end - start <= longest)
    # Adding up months, which are usually counted by now, saves a second pass over the records.
    buckets = _in_years(count("month")) if unit == "year" else count(unit)
    if not buckets:
        return None
    start, end = min(_floor(start, unit), buckets[0].start), max(end, buckets[-1].end)

    def place(time: datetime) -> float:
        return 100 * ((time - start) / (end - start))

    tallest, in_utc = max(bucket.records for bucket in buckets), _reads_times_as_utc(memory)
    bars = [
        Bar(
            label=period(bucket),
            records=bucket.records,
            when=_when(bucket, unit, in_utc=in_utc),
            left=place(bucket.start),
            width=place(bucket.end) - place(bucket.start),
            height=100 * bucket.records / tallest,
        )
        for bucket in buckets
    ]
    # Months differ in length, so an evenly spaced tick can fall just short of one's start.
    nudge = (buckets[0].end - buckets[0].start) / 10
    ticks = (_floor(start + (end - start) / TICKS * n + nudge, unit) for n in range(TICKS))
    return Chart(unit, bars, {_tick_label(tick, unit): place(tick) for tick in ticks})


def _in_years(months: Iterable[tagwell.Bucket]) -> list[tagwell.Bucket]:
    def start_of(year: int) -> datetime:
        if year > MAXYEAR:
            return datetime.max.replace(tzinfo=UTC)
        return datetime(year, 1, 1, tzinfo=UTC)

    records = Counter[int]()
    for month in months:
        records[month.start.year] += month.records
    return [tagwell.Bucket(start_of(year), start_of(year + 1), n) for year, n in records.items()]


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


def _reads_times_as_utc(memory: tagwell.Memory) -> bool:
    """Buckets are in UTC, but a profile may read "2026-07" in a zone of its own."""
    return all(
        memory.when(f"2026-{month:02}").start == datetime(2026, month, 1, tzinfo=UTC)
        for month in (1, 7)
    )


def _when(bucket: tagwell.Bucket, unit: str, *, in_utc: bool) -> str:
    first, last = iso(bucket.start), iso(bucket.end - MICROSECOND)
    short = {
        "year": first[:4],
        "month": first[:7],
        "week": f"{first[:10]}..{last[:10]}",
        "day": first[:10],
    }
    return short[unit] if in_utc and unit in short else f"{first[:16]}Z..{last[:16]}Z"


def _wider(window: tagwell.Interval) -> str:
    """The day, month or year around a window, or "" for all time."""
    middle = iso(window.start + (window.end - window.start) / 2)
    days = (window.end - window.start) / timedelta(days=1)
    # Just under a day, a month and a year, with the length of each one's name in ISO 8601.
    return next((middle[:end] for most, end in [(0.9, 10), (27, 7), (364, 4)] if days < most), "")
