"""The timeline, and the WHEN arguments that it takes."""

from datetime import UTC, date, datetime

import pytest
from support.stores import ids, quiet, write_profile

import tagwell


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.fixture(params=["plugins: []", "plugins: [chrono]"])
def when(request, tmp_path):
    with quiet(tmp_path / "m.db", profile=write_profile(tmp_path, request.param)) as memory:
        yield memory.when


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2024", "2024-01-01", "2025-01-01"),
        ("2023", "2023-01-01", "2024-01-01"),
        ("2027-02", "2027-02-01", "2027-03-01"),
        ("2027-12", "2027-12-01", "2028-01-01"),
        ("2027-W09", "2027-03-01", "2027-03-08"),
        (" 2027-03-01 ", "2027-03-01", "2027-03-02"),
        (date(2027, 3, 1), "2027-03-01", "2027-03-02"),
        ("2027-03-01T14", "2027-03-01T14", "2027-03-01T15"),
        ("2027-03-01 14:30", "2027-03-01T14:30", "2027-03-01T14:31"),
        ("2027-03-01T14:30:05+02:00", "2027-03-01T12:30:05", "2027-03-01T12:30:06"),
        ("2027-03-01T14:30:05.25Z", "2027-03-01T14:30:05.25", "2027-03-01T14:30:05.26"),
        ("2026-01-01..2026-06-30", "2026-01-01", "2026-07-01"),
        ("2026..", "2026-01-01", "9999-12-31T23:59:59.999999"),
        ("..2026-02", "0001-01-01", "2026-03-01"),
    ],
)
def test_iso_times_cover_their_last_unit_with_or_without_a_plugin(when, text, start, end):
    interval = when(text)
    assert (interval.start, interval.end) == (at(start), at(end))


@pytest.mark.parametrize(
    "text", ["", "..", "soon", "2027-13", "2027-02-30", "2027..2026", "9" * 600]
)
def test_a_time_that_cannot_be_read_is_refused(when, text):
    with pytest.raises(tagwell.InputError):
        when(text)


def test_mentions_match_by_overlap_and_each_record_comes_once(memory):
    memory.add("Renews on 20 March 2027, after a review on 5 March 2027.", id="twice")
    memory.add("The plan for 2027.", id="year")
    memory.add("No date in the text.", id="due", properties=["due:2027-03-09"])
    memory.add("Due on 1 April 2027.", id="later")
    page = memory.timeline(about="March 2027")
    assert [(entry.record.id, entry.mention.text) for entry in page] == [
        ("twice", "5 March 2027"),
        ("due", "due:2027-03-09"),
        ("year", "2027"),
    ]
    assert (page.about.start, page.about.end) == (at("2027-03-01"), at("2027-04-01"))
    assert ids(memory.timeline(about="March 2027", reverse=True)) == ["due", "twice", "year"]


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("where", [[], ["k:v"]])
def test_vague_mentions_come_after_those_of_the_time_asked_for(memory, where, reverse):
    texts = {f"year{n}": "The plan for 2027." for n in range(4)}
    texts |= {"month": "Due in March 2027.", "day": "In 2027 we renew, on 5 March 2027."}
    memory.add_many({"id": key, "content": x, "properties": ["k:v"]} for key, x in texts.items())
    listed, cursor = [], None
    for _ in texts:
        page = memory.timeline(
            about="2027-03-05", where=where, reverse=reverse, limit=1, cursor=cursor
        )
        listed, cursor = listed + page, page.next_cursor
    assert cursor is None
    assert [entry.mention.text for entry in listed] == ["5 March 2027", "March 2027", *["2027"] * 4]
    assert sorted(ids(listed)) == sorted(texts)


@pytest.mark.parametrize("by", ["written", "mentioned"])
@pytest.mark.parametrize("where", [[], ["k:v"]])
def test_writes_between_pages_repeat_and_skip_nothing(memory, by, where):
    def add(key, day):
        memory.add(f"on {day}", id=key, written_at=day, properties=["k:v"])

    for n in range(6):
        add(f"r{n}", "2027-03-05")
    first = memory.timeline(by=by, where=where, limit=3)
    add("earlier", "2027-03-01")
    memory.delete("r2")
    second = memory.timeline(by=by, where=where, limit=3, cursor=first.next_cursor)
    assert ids(first + second) == [f"r{n}" for n in range(6)]
    assert second.next_cursor is None


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("cursor", ["nonsense", "W10", "é", "WzEsIngiLDEsMV0"])
def test_a_made_up_cursor_is_refused(memory, cursor):
    with pytest.raises(tagwell.InputError, match="cursor"):
        memory.timeline(cursor=cursor)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_bare_number_in_a_property_is_a_year_only_if_its_label_says_so(memory):
    years, numbers = ["year", "date", "due", "start_date", "founded"], ["port", "invoice", "room"]
    memory.add_many({"id": x, "content": "x", "properties": [f"{x}:2022"]} for x in years + numbers)
    assert ids(memory.timeline(about="2022")) == years


@pytest.mark.parametrize("by", ["written", "mentioned"])
@pytest.mark.parametrize("where", [[], ["k:v"]])
def test_other_namespaces_are_paged_in_one_order(memory, by, where):
    expected = []
    for day in range(1, 8):
        # Each namespace counts for itself, so records of one day tie in all but their namespace.
        for name in ["default", "handbook", "team", "unread"][day % 2 :: 1 + day % 3]:
            record = {"id": f"r{day}", "written_at": f"2027-03-0{day}", "properties": ["k:v"]}
            memory.store.namespace(name).add(f"Due on {day} March 2027", **record)
            expected += [(f"r{day}", name)] * (name != "unread")
    options = {"by": by, "where": where, "also_read": ["team", "handbook", "default", "absent"]}
    whole = [(entry.record.id, entry.namespace) for entry in memory.timeline(**options)]
    assert sorted(whole) == expected
    assert [key for key, _ in whole] == [key for key, _ in expected]
    for reverse in False, True:
        listed, cursor = [], None
        while cursor or not listed:
            page = memory.timeline(**options, limit=2, cursor=cursor, reverse=reverse)
            listed += [(each.record.id, each.to_json()["namespace"]) for each in page]
            cursor = page.next_cursor
        assert listed == (whole[::-1] if reverse else whole)
    assert "namespace" not in memory.timeline()[0].to_json()


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("by", ["written", "mentioned"])
def test_a_page_of_long_records_ends_early_and_skips_nothing(memory, monkeypatch, by):
    for module in "store.records.current", "timeline.paging":
        monkeypatch.setattr(f"tagwell_engine.{module}.BATCH_CHARACTERS", 250)
    for day in range(1, 10):
        own = memory if day < 7 else memory.store.namespace("other")
        own.add(f"On {day} March 2027".ljust(100, "."), id=str(day), written_at=f"2027-03-0{day}")
    pages = [memory.timeline(by=by, also_read=["other"])]
    while cursor := pages[-1].next_cursor:
        pages.append(memory.timeline(by=by, also_read=["other"], cursor=cursor))
    assert ["".join(ids(page)) for page in pages] == ["123", "456", "789"]


# For each key of `Filters`, a value that changes which records pass. A new filter needs one.
NARROWING = {
    "where": ["org:Acme"],
    "filter": {"org": "Acme"},
    "about": "2027-03",
    "written": "2026-01",
    "thread": "t",
    "without": ["lease"],
    "include_past": True,
}


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_timeline_obeys_every_filter_in_both_orders(memory):
    assert {*NARROWING, "timezone"} == {*tagwell.Filters.__annotations__}
    memory.add("Due 1 March 2027", properties=["org:Acme"], thread="t", written_at="2026-01-05")
    memory.add("Lease due 1 May 2027")
    memory.add("Was due 1 June 2027", expires_at="2020-01-01")
    for name, value in NARROWING.items():
        for by in "written", "mentioned":
            listed = memory.timeline(by=by, **{name: value})
            assert len(listed) == (3 if name == "include_past" else 1), (name, by)
