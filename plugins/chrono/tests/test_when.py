"""Times as people type them in WHEN arguments and questions, and as files spell `written_at`."""

from datetime import UTC, datetime, timedelta

import pytest

import tagwell

NOW = datetime(2026, 6, 10, 12, 30, 15, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026", "2026"),
        ("1066", "1066"),
        ("2027-03", "2027-03"),
        ("2027-3", "2027-03"),
        ("3/2027", "2027-03"),
        ("  march   2027 ", "2027-03"),
        ("in March 2027", "2027-03"),
        ("March 2027.", "2027-03"),
        ("early 2027", "2027"),
        ("end of March 2027", "2027-03"),
        ("3 to 7 June 2026", "2026-06-03/2026-06-08"),
        ("2019-2021", "2019/2022"),
        ("from 2019 to 2021", "2019/2022"),
        ("the 1990s", "1990/2000"),
        ("the 90s", "1990/2000"),
        ("Q3", "2026-07/2026-10"),
        ("week 23", "2026-06-01/2026-06-08"),
        ("summer", "2026-06/2026-09"),
        ("may", "2026-05"),
        ("3 June", "2026-06-03"),
        ("25/12", "2026-12-25"),
        ("Christmas", "2026-12-25"),
        ("today", "2026-06-10"),
        ("Yesterday", "2026-06-09"),
        ("monday", "2026-06-08"),
        ("3pm", "2026-06-10T15"),
        ("9-11am", "2026-06-10T09/2026-06-10T11"),
        ("yesterday 14:30", "2026-06-09T14:30"),
        ("last week", "2026-06-01/2026-06-08"),
        ("two months ago", "2026-04"),
        ("5 minutes ago", "2026-06-10T12:25"),
        ("in 3 days", "2026-06-13"),
        ("last 7 days", "2026-06-03/2026-06-11"),
        ("March to now", "2026-03/2026-06-10T12:30:15.000001"),
        ("last month to this month", "2026-05/2026-07"),
        ("2027-03-01T10:00:00Z", "2027-03-01T10:00:00"),
        ("2027-03-01 10:00:00 UTC", "2027-03-01T10:00:00"),
        ("2027-03-01 10:00:00 +01:00", "2027-03-01T09:00:00"),
        ("2027-03-01 10:00:00,250", "2027-03-01T10:00:00.250/2027-03-01T10:00:00.251"),
        ("20270301", "2027-03-01"),
        ("20270301100000", "2027-03-01T10:00:00"),
        ("2027/3/1 9:05", "2027-03-01T09:05"),
        ("1 May 2023 1:56 pm", "2023-05-01T13:56"),
        ("1:56 pm on 8 May, 2023", "2023-05-08T13:56"),
        ("5/13/2023 1:56:07 PM", "2023-05-13T13:56:07"),
        ("5/13/23 0:00", "2023-05-13T00:00"),
        ("13.05.2023 13:56", "2023-05-13T13:56"),
        ("13.5.23", "2023-05-13"),
        ("13-May-23", "2023-05-13"),
        ("Saturday, May 13, 2023", "2023-05-13"),
        ("Sat, 13 May 2023 13:56:07 -0400", "2023-05-13T17:56:07"),
        ("Sat May 13 2023 13:56:07 GMT+0200 (Central European Summer Time)", "2023-05-13T11:56:07"),
        ("13/May/2023:13:56:07 +0000", "2023-05-13T13:56:07"),
        ("05/05/2023", "2023-05-05"),
    ],
)
def test_reads_the_whole_text_as_one_time(chrono, bounds, text, expected):
    interval = chrono().read_when(text, NOW)
    assert [(interval.start, interval.end)] == bounds(expected)


def test_now_is_this_very_moment(chrono):
    interval = chrono(timezone="Asia/Tokyo").read_when("now", NOW)
    assert (interval.start, interval.end) == (NOW, NOW + timedelta(microseconds=1))


@pytest.mark.parametrize(
    "text",
    ["", "soon", "42", "March 2027 or so", "the party in March 2027", "9999-12-31", "2026.."],
)
def test_anything_else_is_left_to_the_core(chrono, text):
    assert chrono().read_when(text, NOW) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("03/04/2027", r"ambiguous.*2027-03-04 or 2027-04-03.*date_order"),
        ("3/4/27 10:00", "ambiguous"),
        ("31 February 2027", "February 2027 has no day 31"),
        ("2027-02-29", "February 2027 has no day 29"),
        ("04/31/2027", "April 2027 has no day 31"),
        ("2027-13-01", "no month 13"),
        ("2027-13", "no month 13"),
        ("2027-W53", "2027 has no week 53"),
        ("1 March 2027 25:00", "no time 25:00"),
        ("7 June 2026 to 3 June 2026", "ends before it starts"),
        ("3 and 5 June 2026", "2 separate times"),
        ("2027-03-01 10:00 Europe/Atlantis", "no time zone Europe/Atlantis"),
        ("2027-03-28 01:30 Europe/London", "clocks go forward"),
        ("2027-10-31 01:30 Europe/London", "ambiguous: the clocks go back"),
        ("9999 years ago", "outside the years"),
    ],
)
def test_refuses_with_the_reason(chrono, text, reason):
    with pytest.raises(tagwell.InputError, match=reason):
        chrono().read_when(text, NOW)


@pytest.mark.parametrize(
    ("today", "text", "expected"),
    [
        ("2027-01-02", "28 December", "2026-12-28"),
        ("2026-12-28", "2 January", "2027-01-02"),
        ("2026-12-28", "3 June", "2026-06-03"),
        ("2027-01-02", "28 Dec to 3 Jan", "2026-12-28/2027-01-04"),
        ("2027-01-02", "last month", "2026-12"),
        ("2027-01-02", "this winter", "2026-12/2027-03"),
        ("2027-01-02", "last winter", "2025-12/2026-03"),
        ("2026-03-31", "a month ago", "2026-02"),
        ("2026-06-14", "last weekend", "2026-06-06/2026-06-08"),
        ("2026-06-14", "this weekend", "2026-06-13/2026-06-15"),
        ("2026-06-15", "last weekend", "2026-06-13/2026-06-15"),
    ],
)
def test_near_the_edge_of_a_week_or_year(chrono, bounds, today, text, expected):
    interval = chrono().read_when(text, datetime.fromisoformat(f"{today}T12:00Z"))
    assert [(interval.start, interval.end)] == bounds(expected)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did Ana paint in May 2023?", "2023-05"),
        ("budget 2025", "2025"),
        ("contracts 2027", "2027"),
        ("2027", "2027"),
        ("who called last week", "2026-06-01/2026-06-08"),
        ("What happened on 3 June?", "2026-06-03"),
        ("Where did we go in October?", "2025-10"),
        ("What will we ship in October?", "2026-10"),
        ("errors last 2 days", "2026-06-08/2026-06-11"),
        ("port 2022", ""),
        ("PROJ-2021", ""),
        ("What may Ana do next?", ""),
        ("31 February 2027", ""),
    ],
)
def test_finds_dates_in_a_question(chrono, bounds, question, expected):
    assert [(tag.start, tag.end) for tag in chrono().read_query(question, NOW)] == bounds(expected)
