"""Sentences with the intervals that they must give."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

import tagwell

CASES = Path(__file__).parent / "cases"


def lines(name):
    return (CASES / name).read_text(encoding="utf-8").splitlines()


def table(name):
    return [line.split(" =>") for line in lines(name) if line and not line.startswith("#")]


@pytest.mark.parametrize(
    "case", list(map(json.loads, lines("dates.jsonl"))), ids=lambda c: c["text"]
)
def test_notes_logs_and_json(tagged, case):
    expected = [tuple(map(datetime.fromisoformat, pair)) for pair in case["intervals"]]
    assert tagged(case["text"]) == expected


@pytest.mark.parametrize(("text", "expected"), table("absolute.txt") + table("machine_text.txt"))
def test_absolute_dates(tagged, bounds, text, expected):
    assert tagged(text) == bounds(expected)


@pytest.mark.parametrize(("text", "expected"), table("relative.txt"))
def test_relative_dates_when_anchored(tagged, bounds, text, expected):
    assert tagged(text, relative="anchor") == bounds(expected)


@pytest.mark.parametrize(("text", "expected"), table("tenses.txt"))
def test_the_sentence_tells_the_year_or_both_are_marked(chrono, bounds, text, expected):
    record = tagwell.Record(content=text, written_at=datetime.fromisoformat("2026-10-20T12:00Z"))
    found = chrono(relative="anchor").extract(record)
    assert [(tag.start, tag.end) for tag in found] == bounds(expected)
    readings = Counter(tag.text for tag in found)
    assert [tag.ambiguous for tag in found] == [readings[tag.text] > 1 for tag in found]


def test_relative_dates_are_otherwise_untagged(tagged):
    undated = [text for text, _ in table("relative.txt") if " 202" not in text]
    assert len(undated) > 80
    assert [text for text in undated if tagged(text)] == []


def test_anchoring_keeps_every_absolute_date(tagged):
    texts = [text for text, _ in table("absolute.txt") if "today" not in text]
    lost = [text for text in texts if set(tagged(text)) - set(tagged(text, relative="anchor"))]
    assert lost == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The lease ends on 1 March\n2027, sadly.", "2027-03-01"),
        ("The lease ends on 1\r\nMarch 2027, sadly.", "2027-03-01"),
        ("- 1 March 2027\n- 5 March 2027", "2027-03-01, 2027-03-05"),
        ("1 March 2027\n10:30 stand-up", "2027-03-01"),
        ("Total: 12\n\nMarch 2027", "2027-03"),
        ("2027-03-01\t17\t2027-03-05", "2027-03-01, 2027-03-05"),
        ("Dentist\t2027-04-09\t14:30", "2027-04-09T14:30"),
        ("Date: 9 April 2027\nTime: 2:30 pm", "2027-04-09T14:30"),
        (
            "DTSTART;TZID=Asia/Tokyo:20270315T090000\nDTEND:20270316",
            "2027-03-15T00:00:00, 2027-03-16",
        ),
        ("1\u00a0March\u00a02027 at 3:30\u202fPM", "2027-03-01T15:30"),
    ],
)
def test_line_breaks_and_odd_spaces(tagged, bounds, text, expected):
    assert tagged(text) == bounds(expected)


def test_a_tag_quotes_its_words_with_their_markup(chrono):
    text = "&lt;b&gt; *Due* <b>3<sup>rd</sup>&nbsp;June</b> **2027**, not `2027-07-01`."
    found = chrono().extract(tagwell.Record(content=text))
    assert [tag.text for tag in found] == ["3<sup>rd</sup>&nbsp;June</b> **2027", "2027-07-01"]


def test_an_iso_range_in_a_property_is_one_interval(tmp_path):
    with tagwell.open(tmp_path / "memory.db") as memory:
        trip = memory.add("Trip", properties=["when:2026-06-03T09:00:00+02:00/2026-06-07"])
        assert [hit.record.id for hit in memory.search("trip", about="5 June 2026")] == [trip.id]
        assert not list(memory.search("trip", about="8 June 2026"))
