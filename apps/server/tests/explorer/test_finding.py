"""Search, the timeline, the graph and the brief: each count is that of the list that it opens."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Annotated
from zoneinfo import ZoneInfo

import pytest
from starlette.requests import Request

import tagwell
from tagwell_server.explorer.filters import FilterForm
from tagwell_server.explorer.pages import templates
from tagwell_server.explorer.search import RECORDS_COUNTED


def said(speaker, content, **fields):
    return {"content": content, "properties": [f"speaker:{speaker}"], **fields}


def test_counts_stop_at_the_latest_records_until_all_are_asked_for(visitor, served):
    served.add("Early.", properties=["age:old"])
    served.add_many([{"content": "Late.", "properties": ["age:new"]}] * RECORDS_COUNTED)
    page = visitor.get("/")
    assert page.texts(".facet li") == ["new 2,000"]
    assert visitor.follow(page, "Count all").texts(".facet li") == ["new 2,000", "old 1"]


def test_any_speaker_can_be_chosen(visitor, served):
    served.add_many(said(f"Guest {n:02}", f"Hello {n}.") for n in range(20))
    everyone = visitor.follow(visitor.get("/"), "Show all 20")
    assert visitor.follow(everyone, "Guest 19").records == ["Hello 19."]


def test_the_count_says_when_related_records_are_listed_too(visitor, served):
    turns = ["Did you see the quokka?", "Yes, by the gate.", "Lovely."]
    served.add_many({"content": turn, "thread": "t"} for turn in turns)
    page = visitor.get("/", q="quokka")
    assert len(page.records) > 1
    assert page.text("[role=status]") == "1 matching record, and any related ones"
    page = visitor.follow(page, "Matches only")
    assert (page.text("[role=status]"), page.records) == ("1 matching record", turns[:1])


def test_a_budget_that_is_too_small_is_not_called_irrelevance(visitor, served):
    served.add("The quokka lives on Rottnest Island.")
    assert (
        "none fits in 2 tokens" in visitor.get("/", q="quokka", show="context", max_tokens=2).text()
    )
    assert "Nothing is relevant" in visitor.get("/", q="zzzz", show="context").text()


def test_a_bare_month_says_its_year_and_offers_the_others(visitor, served):
    served.add_many({"content": month, "written_at": month} for month in ("2019-07", "2019-08"))
    year = served.when("July").start.year
    for page in (visitor.get("/", written="July"), visitor.get("/timeline", when="in July")):
        assert page.text(".reading b") == f"Jul {year}"
        assert page.texts(".reading a") == ["Jul 2019"]
        assert visitor.follow(page, "Jul 2019").records == ["2019-07"]


def test_the_bar_of_midnight_is_not_named_as_the_whole_day(visitor, served):
    served.add("Late.", written_at="2019-07-04T00:30Z")
    page = visitor.get("/timeline", when="2019-07-04")
    assert page.texts(".bars title") == ["4 Jul 2019, 00:00: 1 record"]


def test_fields_are_marked_counted_and_narrowed_by(visitor, served):
    served.add("The roof cost $1,200, says ann@acme.com on +44 20 7946 0958.", id="roof")
    served.add_many(["The tap cost $40 and the boiler $9,000.", "The gate cost €700."])
    record = visitor.get("/record?id=roof")
    marks = {each.text: each["title"] for each in record.select("mark.found")}
    assert [*marks] == ["$1,200", "ann@acme.com", "+44 20 7946 0958"]
    assert marks["$1,200"] == "money: 1,200 USD"

    page, roof = visitor.get("/", q="cost"), [served.get("roof").content]
    assert page.texts(".range p") == ["40 to 9,000 in 2 records"]
    assert visitor.follow(page, "700 EUR 1").records == ["The gate cost €700."]
    between = {"min:money:USD": "500", "max:money:USD": "2,000"}
    narrowed = visitor.press(page, "Narrow by money USD", **between)
    assert narrowed.records == roof
    assert len(visitor.follow(narrowed, "money ≤ 2,000").records) == 2
    for value in ("ann@acme.com", "+442079460958"):
        assert visitor.get(page.named(".facet a", value)["href"]).records == roof
    assert visitor.follow(record, "1,200 USD").records == roof


def test_a_range_is_shown_and_typed_in_the_units_that_people_use(visitor, served):
    small = served.add("The job took 90 minutes, 512 MiB, 500 mg and 5 mm.")
    served.add("The job took 3 days, 16GB, 70 kg and 5 miles.")
    page = visitor.get("/", q="job")
    assert {each.removesuffix(" in 2 records") for each in page.texts(".range p")} == {
        "1.5 hours to 3 days",
        "512 MiB to 16 GB",
        "500 mg to 70 kg",
        "5 mm to ≈8.05 km",
    }
    for name, typed in [
        ("duration:s", "1.5 Hours"),
        ("duration:s", "5400"),
        ("size:bytes", "1GB"),
        ("mass:kg", "500 mg"),
        ("length:m", "5 mm"),
    ]:
        narrowed = visitor.get("/", q="job", **{f"max:{name}": typed})
        assert narrowed.records == [small.content]
    assert narrowed.texts("a.chosen") == ["length ≤ 5 mm ✕"]
    chip = visitor.follow(visitor.get("/record", id=small.id), "duration 1.5 hours")
    assert "duration ≥ 1.5 hours ✕" in chip.texts("a.chosen")
    assert "days, hours" in visitor.get("/", **{"max:duration:s": "2 kg"}).text("[role=alert]")


def test_every_filter_has_a_control_on_every_list(visitor, served):
    served.add("A note.")
    keys = tagwell.Filters.__annotations__.keys() - {"where", "timezone"}
    for path, elsewhere in [("/", set()), ("/brief", set()), ("/timeline", {"written"})]:
        controls = {each["name"] for each in visitor.get(path).select(".filters input")}
        assert controls == keys - elsewhere


def test_a_new_key_of_filters_needs_no_change_here(monkeypatch):
    class Filters(tagwell.Filters, total=False):
        longer_than: Annotated[int | None, "Only records with more characters."]
        languages: Annotated[Iterable[str], "Only records in these languages."]
        starred: Annotated[bool, "Only records with a star."]

    monkeypatch.setattr(tagwell, "Filters", Filters)
    query = b'longer_than=80&languages=de,+"pt BR"&starred=1'
    request = Request({"type": "http", "query_string": query})
    form = FilterForm(SimpleNamespace(request=request, zone=ZoneInfo("UTC")))
    given = {"longer_than": 80, "languages": ["de", "pt BR"], "starred": True}
    assert form.filters().items() >= given.items()
    panel = templates.get_template("filters.html").module.panel(form)
    assert 'Longer than<input name="longer_than" value="80"' in panel


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize("by", ["written", "mentioned"])
def test_each_bar_opens_as_many_records_as_it_shows(visitor, served, by, zone):
    texts = ["It starts on 3 March 2027 and ends on 20 August 2029.", "Some time in 2027."]
    texts += ["Due in March 2027.", "On 14 March 2027 at 2pm.", "Back on 1 January 2028."]
    times = [
        "2026-03-08T06:30Z",
        "2026-03-08T23:50Z",
        "2025-12-31T20:00Z",
        "2026-01-01T02:00Z",
        "2009",
    ]
    served.add_many({"content": t, "written_at": w} for t, w in zip(texts, times, strict=True))
    visitor.in_zone(zone)
    page = visitor.get("/timeline", by=by)
    assert page.text(".histogram b") == "5 records"
    for _ in range(3):
        bars = {bar["href"]: int(bar.text.split()[-2]) for bar in page.select(".bars a")}
        tallest = max(bars, key=bars.get)
        for url in [*bars][:2] + [*bars][-1:] + [tallest]:
            page = visitor.get(url)
            assert len(page.records) == bars[url], url


def test_a_later_date_has_a_bar_and_a_whole_year_makes_no_peak(visitor, served):
    served.add_many(["It starts on 3 March 2027 and ends on 20 August 2029.", "Due in 2028."])
    bars = visitor.get("/timeline", by="mentioned").select(".bars a")
    precise = [bar.title.text for bar in bars if not bar.select(".wider")]
    assert precise == ["Mar 2027: 1 record", "Aug 2029: 1 record"]
    assert len(bars) == 2 + 12


def test_a_walk_starts_from_a_speaker_and_lists_all_of_a_tags_records(visitor, served):
    served.add_many(said("Ben Carter", f"Acme shipped crate {n}.", id=f"r{n}") for n in range(35))
    served.add("Nothing came.", supersedes=["r34"])
    assert visitor.follow(visitor.get("/graph"), "Ben Carter").records

    page = visitor.get("/graph", cue="Acme", tag="ship")
    assert page.text(".tag-node[aria-current] small") == "35"
    assert "Records: 6 of 35" in page.text(".graph")
    assert page.texts(".record .badge") == ["superseded"]
    assert len(page.records + visitor.follow(page, "Next page").records) == 35


def test_people_come_first_among_the_other_cues_and_none_is_dropped(visitor, served):
    things = "kettle teapot ladder bucket hammer wrench pillow carpet mirror candle basket blanket"
    for n, thing in enumerate(things.split()[:6]):
        others = ", a ".join(things.split()[6:])
        served.add(**said(f"Guest {n}", f"Acme sold a {thing}, a {others}."))
    page = visitor.get("/graph", cue="Acme", tag="sell")
    drawn, rest = page.texts(".onward-node"), page.texts(".undrawn a")
    assert {f"Guest {n}" for n in range(6)} <= set(drawn)
    assert rest
    assert f"Other cues: 12 of {len(drawn + rest)}" in page.text(".graph")


def test_a_line_of_the_brief_leads_to_its_record_and_is_switched_off_and_on(visitor, served):
    served.add(**said("user", "Thanks! I am allergic to shellfish.", id="a"))
    page = visitor.get("/brief", max_tokens=300)
    assert page.select("pre")[0].text.removeprefix("\n") == served.brief(max_tokens=300).text
    assert visitor.follow(page, "shellfish").text("h1") == "Record a"

    page = visitor.press(page, "In the brief")
    assert (served.brief().ids, page.value("max_tokens")) == ([], "300")
    assert "shellfish" in page.text(".line.off")
    visitor.press(page, "In the brief")
    assert served.brief().ids == ["a"]
    assert "did not fit" in visitor.get("/brief", max_tokens=1).text()


@pytest.mark.parametrize("properties", [["speaker:Ada"], ["speaker:Ada", "standing:true"]])
def test_switching_a_line_off_and_on_leaves_it_as_it_was(visitor, served, properties):
    served.add("The plan is to call Acme.", id="a", properties=properties, thread="t")
    before = served.brief().text
    visitor.press(visitor.press(visitor.get("/brief"), "In the brief"), "In the brief")
    record = served.get("a")
    assert (record.version, record.properties, served.brief().text) == (3, properties, before)
