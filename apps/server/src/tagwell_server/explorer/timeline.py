"""The timeline page: a histogram to zoom into, and the records under it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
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
    "hour": timedelta(days=3),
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
        found["chart"] = _chart(view.memory, form)
        found["wider"] = _wider(view.memory.when(form.when)) if form.when.strip() else None
    if not found.get("entries") and view.is_empty():
        return view.render("welcome.html")
    return view.render("timeline.html", form=form, **found)


def _chart(memory: tagwell.Memory, form: TimelineForm) -> Chart | None:
    unit, buckets = _buckets(memory, form)
    if not buckets:
        return None
    start, length = buckets[0].start, buckets[-1].end - buckets[0].start
    tallest, in_utc = max(bucket.records for bucket in buckets), _reads_times_as_utc(memory)
    bars = [
        Bar(
            label=period(bucket),
            records=bucket.records,
            when=_when(bucket, unit, in_utc=in_utc),
            left=100 * ((bucket.start - start) / length),
            width=100 * ((bucket.end - bucket.start) / length),
            height=100 * bucket.records / tallest,
        )
        for bucket in buckets
    ]
    ticks: dict[str, float] = {}
    for bucket, bar in zip(buckets, bars, strict=True):
        # The first label starts at the chart's edge, and the last must end before the other.
        if not ticks or max(ticks.values()) + 100 / TICKS <= bar.left <= 100 - 50 / TICKS:
            ticks[day(bucket.start) if unit == "week" else bar.label] = bar.left
    return Chart(unit, bars, ticks)


def _buckets(memory: tagwell.Memory, form: TimelineForm) -> tuple[str, list[tagwell.Bucket]]:
    """Counted by month first, and then again in the finest unit that the records' spread allows."""
    counted: dict[str, list[tagwell.Bucket]] = {}
    unit = "month"
    while unit not in counted:
        buckets = memory.histogram(unit, query=form.query, by=form.by, **form.filters())
        counted[unit] = buckets
        if buckets:
            spread = buckets[-1].end - buckets[0].start
            unit = next(name for name, longest in UNITS.items() if spread <= longest)
    return unit, counted[unit]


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
    return middle[:10] if days < 0.9 else middle[:7] if days < 27 else middle[:4] * (days < 364)
