"""What each setting changes, and how tags are marked."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

import tagwell

NOW = datetime(2026, 6, 10, 23, 30, tzinfo=UTC)


def tags(plugin, text):
    return plugin.extract(tagwell.Record(content=text, written_at=NOW))


@pytest.mark.parametrize(
    ("zone", "text", "expected"),
    [
        ("Europe/London", "1 July 2027", "2027-06-30T23/2027-07-01T23"),
        ("Europe/London", "28 March 2027", "2027-03-28T00/2027-03-28T23"),
        ("Europe/London", "31 October 2027", "2027-10-30T23/2027-11-01T00"),
        ("Europe/London", "March 2027", "2027-03/2027-03-31T23"),
        ("Europe/London", "1 July 2027 09:00 UTC", "2027-07-01T09:00"),
        ("America/New_York", "2027-07-01T09:00", "2027-07-01T13:00"),
        ("Europe/London", "1 July 2040", "2040-06-30T23/2040-07-01T23"),
        # That day began at 01:00.
        ("America/Sao_Paulo", "4 November 2018", "2018-11-04T03/2018-11-05T02"),
    ],
)
def test_timezone_applies_where_the_text_names_none(tagged, bounds, zone, text, expected):
    assert tagged(text, timezone=zone) == bounds(expected)


@pytest.mark.parametrize("day", ["2018-11-04", "2019-02-16", "2027-03-01"])
def test_an_iso_day_as_an_argument_is_the_day_that_content_gets(chrono, day):
    plugin = chrono(timezone="America/Sao_Paulo")
    assert [plugin.read_when(day, NOW)] == tags(plugin, day)


def test_today_is_the_day_in_the_profiles_zone(chrono, bounds):
    today = chrono(timezone="Asia/Tokyo").read_when("today", NOW)
    assert [(today.start, today.end)] == bounds("2026-06-10T15/2026-06-11T15")


def test_hours_are_counted_across_a_change_of_the_clocks(tagged, bounds):
    found = tagged("3 hours ago", "2027-03-28T02:30", timezone="Europe/London", relative="anchor")
    assert found == bounds("2027-03-27T23")


@pytest.mark.parametrize("zone", ["Mars/Olympus", "", "localtime", "EST", "UTC+3", "Europe"])
def test_only_iana_names_are_zones(chrono, zone):
    with pytest.raises(ValueError, match="unknown time zone"):
        chrono(timezone=zone)


@pytest.mark.parametrize("key", ["date_order", "relative", "culture"])
def test_a_wrong_choice_is_refused_with_the_right_ones(chrono, key):
    with pytest.raises(ValueError, match=f"{key}: expected one of .*, "):
        chrono(**{key: "other"})


def test_with_no_order_both_readings_are_marked(chrono):
    found = tags(chrono(), "Due 03/04/2027.")
    assert [(tag.start.month, tag.start.day) for tag in found] == [(4, 3), (3, 4)]
    assert {(tag.text, tag.ambiguous) for tag in found} == {("03/04/2027", True)}


@pytest.mark.parametrize(
    ("order", "text", "expected"),
    [
        ("DMY", "03/04/2027", "2027-04-03"),
        ("mdy", "03/04/2027", "2027-03-04"),
        ("DMY", "07/23/2026", "2026-07-23"),
        ("DMY", "2027-03-04", "2027-03-04"),
        ("YMD", "27/03/04", "2027-03-04"),
        (None, "Saturday 03/04/2027", "2027-04-03"),
        (None, "03/04/2027 to 25/04/2027", "2027-04-03/2027-04-26"),
    ],
)
def test_the_order_or_the_text_settles_it(chrono, bounds, order, text, expected):
    (tag,) = tags(chrono(date_order=order), text)
    assert [(tag.start, tag.end)] == bounds(expected)
    assert not tag.ambiguous


def test_anchoring_marks_what_it_worked_out(chrono):
    found = tags(chrono(relative="anchor"), "Signed yesterday; it runs from 1 March 2027.")
    assert [(tag.text, tag.relative) for tag in found] == [
        ("yesterday", True),
        ("1 March 2027", False),
    ]


def test_only_a_fixed_zone_and_no_anchoring_spare_written_at(chrono):
    assert chrono(relative="anchor", timezone="UTC").reads_written_at
    assert chrono().reads_written_at
    assert not chrono(timezone="UTC").reads_written_at


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"relative": "anchor"}, "Tomorrow at 9am", "2026-03-05T17"),
        ({}, "5 March 2026 at 9am", "2026-03-05T17"),
        ({}, "5 March 2026 at 9am UTC", "2026-03-05T09"),
        ({"relative": "anchor", "timezone": "UTC"}, "Tomorrow at 9am", "2026-03-06T09"),
    ],
)
def test_a_records_dates_follow_its_offset_unless_a_zone_is_set(
    chrono, bounds, settings, text, expected
):
    written_at = datetime.fromisoformat("2026-03-04T18:00-08:00")
    found = chrono(**settings).extract(tagwell.Record(content=text, written_at=written_at))
    assert [(tag.start, tag.end) for tag in found] == bounds(expected)


@pytest.mark.parametrize(
    ("setting", "zone", "start"),
    [
        (None, timezone(timedelta(hours=9)), "2026-11-30T15"),
        (None, ZoneInfo("America/New_York"), "2026-12-01T05"),
        ("Asia/Tokyo", ZoneInfo("America/New_York"), "2026-12-01T05"),
        ("Asia/Tokyo", ZoneInfo("UTC"), "2026-12-01T00"),
        ("Asia/Tokyo", timezone(timedelta(hours=-4)), "2026-11-30T15"),
    ],
)
def test_a_querys_dates_follow_the_zone_that_it_is_asked_in(chrono, bounds, setting, zone, start):
    plugin, now = chrono(timezone=setting), NOW.astimezone(zone)
    found = [plugin.read_when(text, now) for text in ("2026-12-01", "1 December")]
    found += plugin.read_query("What is on 1 December 2026?", now)
    assert [tag.start for tag in found] == [bounds(start)[0][0]] * 3


def test_an_iso_day_or_a_query_without_a_date_loads_no_grammar():
    script = (
        "import sys, datetime, tagwell_chrono;"
        "tagwell_chrono.Chrono().read_query('painted sunrises', datetime.datetime.now());"
        "assert tagwell_chrono.Chrono().read_when('2026-06-08', datetime.datetime.now());"
        "print([m for m in sys.modules if m.endswith(('dateutil', 'grammar', 'pydantic'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
