"""The zone in which a lookup's dates are read."""

import time
from datetime import UTC, datetime

import pytest
import time_machine
from support.stores import ids, quiet

import tagwell

ZONES = ["UTC", "America/Los_Angeles", "Asia/Tokyo", "Pacific/Auckland", "Pacific/Honolulu"]
pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def in_california(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("plugins", [[], ["chrono"]])
def test_a_day_is_that_of_the_zone(location, plugins):
    with quiet(location, profile={"plugins": plugins}) as memory:
        memory.add("x", id="evening", written_at="2026-03-04T18:00-08:00")
        assert ids(memory.timeline(written="2026-03-04", timezone="America/Los_Angeles"))
        assert not memory.timeline(written="2026-03-04", timezone="Europe/Paris")


def test_a_date_is_the_same_date_in_every_zone(memory):
    for offset in "Z", "-08:00", "+09:00", "+13:00", "-10:00":
        memory.add("We renew on 3 July 2027.", written_at=f"2027-01-05T12:00{offset}")
    for zone in ZONES:
        for by in "mentioned", "written":
            days = [memory.timeline(about=f"2027-07-0{n}", by=by, timezone=zone) for n in (2, 3, 4)]
            assert list(map(len, days)) == [0, 5, 0], zone
        assert not memory.timeline(about="2027-07-04..", timezone=zone)
        assert not memory.timeline(about="..2027-07-02", timezone=zone)
        assert [bar.records for bar in memory.histogram("day", by="mentioned", timezone=zone)] == [
            5
        ]


@pytest.mark.parametrize("plugins", [[], ["chrono"]])
def test_the_machines_zone_is_the_default_with_its_summers(location, in_california, plugins):
    with quiet(location, profile={"plugins": plugins}) as memory:
        assert memory.when("2027-01-05").start == datetime(2027, 1, 5, 8, tzinfo=UTC)
        assert memory.when("2027-07").start == datetime(2027, 7, 1, 7, tzinfo=UTC)
        record = memory.add("x", written_at="2027-07-01")
        assert record.written_at.isoformat() == "2027-07-01T00:00:00-07:00"
        assert ids(memory.timeline(written="2027-07-01")) == [record.id]


def test_tomorrow_is_the_writers_and_the_askers(location):
    with quiet(location, profile="chat") as memory:
        memory.add("Dentist tomorrow at 9am", id="dentist", written_at="2026-03-04T18:00-08:00")
        with time_machine.travel(datetime(2026, 3, 5, 3, tzinfo=UTC)):
            assert ids(memory.timeline(about="tomorrow", timezone="America/Los_Angeles"))
            assert not memory.timeline(about="tomorrow", timezone="UTC")


@pytest.mark.parametrize(
    "name", ["Mars/Olympus", "", "../etc/passwd", "Europe", 5, "a\0", "x" * 999]
)
def test_an_unknown_zone_is_refused(memory, name):
    with pytest.raises(tagwell.InputError, match="unknown time zone"):
        memory.timeline(timezone=name)


def test_a_zone_is_no_condition_to_delete_by(memory):
    memory.add("x")
    with pytest.raises(tagwell.InputError, match="condition"):
        memory.delete(timezone="Asia/Tokyo")


@pytest.mark.parametrize("zone", ZONES)
def test_a_bare_date_that_an_earlier_release_stored_keeps_its_day(memory, zone):
    memory.add("x", id="bare", written_at=datetime(2026, 3, 4, tzinfo=UTC))
    for query in None, "x":
        days = [memory.timeline(query=query, written=f"2026-03-0{n}", timezone=zone) for n in "345"]
        assert list(map(len, days)) == [0, 1, 0]
    assert not memory.search("x", written="..2026-03-03", timezone=zone)
    for written in None, "2026-03-04":
        [bar] = memory.histogram("day", by="written", written=written, timezone=zone)
        assert bar.start == memory.timeline(written="2026-03-04", timezone=zone).written.start


def test_an_afternoon_that_is_midnight_in_utc_is_no_bare_date(memory):
    memory.add("x", written_at="2026-03-03T16:00-08:00")
    assert memory.timeline(written="2026-03-03", timezone="America/Los_Angeles")
