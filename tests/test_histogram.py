"""The histogram: each bar counts what the timeline lists for it."""

import random
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import pairwise

import pytest

import tagwell

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def bars(page):
    return [(f"{bar.start:%Y-%m-%d %H:%M}", bar.records) for bar in page]


def test_a_record_counts_once_in_every_unit_that_it_mentions(memory):
    memory.add("It starts on 3 March 2027, pauses on 9 May 2027 and ends on 20 August 2029.")
    page = memory.histogram("year", by="mentioned", timezone="UTC")
    assert bars(page) == [("2027-01-01 00:00", 1), ("2029-01-01 00:00", 1)]
    assert page.records == 1


def test_a_whole_year_makes_no_peak(memory):
    memory.add_many(["The plan for 2027.", "Due on 3 March 2027."])
    page = memory.histogram("month", by="mentioned", timezone="UTC")
    assert [(bar.records, bar.wider) for bar in page] == [(1, 1)] * 2 + [(2, 1)] + [(1, 1)] * 9
    hours = memory.histogram("hour", by="mentioned", timezone="UTC")
    assert [bar.records for bar in hours] == [2] * 24


def test_bars_follow_the_time_zone_and_its_clock_changes(memory):
    memory.add("x", written_at="2027-03-15T03:30:00Z")
    (bar,) = memory.histogram("day", timezone="America/New_York")
    assert (bar.start, bar.end - bar.start) == (
        datetime(2027, 3, 14, 5, tzinfo=UTC),
        timedelta(hours=23),
    )
    assert bars(memory.histogram("hour", timezone="Asia/Kathmandu")) == [("2027-03-15 03:15", 1)]


@pytest.mark.parametrize("unit", ["hour", "day", "week", "month", "year"])
def test_the_ends_of_time_have_bars(memory, unit):
    for moment in "0001-01-01T00:00Z", "9999-12-31T23:59:59Z":
        memory.add("x", written_at=moment)
    for zone in "Pacific/Auckland", "America/Los_Angeles":
        assert [bar.records for bar in memory.histogram(unit, timezone=zone)] == [1, 1]


@pytest.mark.parametrize("zone", ["UTC", "America/Havana", "Pacific/Auckland", "Asia/Kolkata"])
def test_a_bar_opens_as_many_records_as_it_shows(memory, zone):
    chance = random.Random(zone)

    def some_time():
        day = date(2027, 3, 1) + timedelta(days=chance.randrange(45))
        forms = ["%d %B %Y", "%d %B %Y at 23:30", "%B %Y", "from %d %B %Y to 20 April 2027"]
        return f"{day:{chance.choice(forms)}}"

    for _ in range(25):
        offset = timezone(timedelta(hours=chance.choice([-8, 0, 9])))
        written = datetime(2027, 3, 8, tzinfo=offset) + timedelta(hours=chance.randrange(300))
        memory.add(f"First {some_time()}. Then {some_time()}.", written_at=written)
    for by, key in ("mentioned", "about"), ("written", "written"):
        for unit, within in [
            ("day", None),
            ("week", "2027-03-10..2027-04-02"),
            ("month", "2027-03-10T15:00.."),
            ("hour", "2027-03-14"),
        ]:
            page = memory.histogram(unit, by=by, timezone=zone, **{key: within})
            assert all(one.end <= other.start for one, other in pairwise(page))
            seen = set()
            for bar in page:
                opened = {key: tagwell.Interval(bar.start, bar.end)}
                listed = memory.timeline(by=by, timezone=zone, **opened)
                assert len(listed) == bar.records, (by, unit, bar)
                seen.update(entry.record.id for entry in listed)
            everything = memory.timeline(by=by, timezone=zone, **{key: within})
            assert seen >= {entry.record.id for entry in everything}
