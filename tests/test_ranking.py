"""What each signal does for a user, in the smallest store that shows it."""

from datetime import UTC, datetime, timedelta

import pytest
from support.stores import ids, quiet, words_plugin, write_profile

import tagwell

FILLER = ["Sounds fine.", "Carry on.", "Good plan.", "Agreed, thanks.", "Right, noted."]
START = datetime(2026, 1, 1, tzinfo=UTC)
GERMAN = """
import tagwell

class German(tagwell.Plugin):
    search_defaults = {"name_questions": ["wo"]}

    @tagwell.hookimpl
    def extract(self, record):
        return [tagwell.Term(word) for word in record.content.split()]

    @tagwell.hookimpl
    def rank_features(self, record):
        return {"name": "Kiel" in record.content}
"""
WEIGHING = """
import tagwell

class Weighing(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return [tagwell.Term(word) for word in record.content.split()]

    @tagwell.hookimpl
    def read_query(self, text, now):
        pairs = (word.split("*") for word in text.split())
        return [tagwell.Term(term, weight=float(weight)) for term, weight in pairs]
"""


@pytest.fixture
def memory(tmp_path):
    with quiet(tmp_path / "store.db") as opened:
        yield opened


@pytest.fixture(params=["default", "chat"])
def any_profile(request, tmp_path):
    with quiet(tmp_path / "store.db", profile=request.param) as opened:
        yield opened


def notes(memory, **contents):
    memory.add_many([{"id": k, "content": v, "written_at": START} for k, v in contents.items()])


def thread(memory, name, *contents):
    """Records name0, name1 and so on, a minute apart."""
    for place, content in enumerate(contents):
        when = START + timedelta(minutes=place)
        memory.add(content, id=f"{name}{place}", thread=name, written_at=when)


def scores(hits):
    return {hit.record.id: hit.score for hit in hits}


def test_a_word_ranks_above_its_rarer_and_repeated_relative(memory):
    notes(
        memory, related="renewals renewals", **{f"n{n}": "they renew contracts" for n in range(9)}
    )
    assert ids(memory.search("renew"))[9:] == ["related"]


@pytest.mark.parametrize("query", ["a*3 b*1 c*0.5 d*0.1", "d*0.1 c*0.5 b*0.9 a*1e300"])
def test_a_third_partys_weights_order_the_hits(tmp_path, distributions, query):
    distributions.install("weighing", WEIGHING)
    profile = write_profile(tmp_path, "plugins: [weighing]")
    with quiet(tmp_path / "store.db", profile=profile) as memory:
        notes(memory, a="a", b="b", c="c", d="d", e="e")
        assert ids(memory.search(query)) == ["a", "b", "c", "d"]


def test_a_named_value_is_not_taken_for_a_cached_filter(tmp_path):
    profile = write_profile(tmp_path, "plugins: [{name: wordnet, settings: {stop_words: []}}]")
    with quiet(tmp_path / "store.db", profile=profile) as memory:
        memory.add("Filters groups of rows.", id="clause", properties=["keyword:HAVING"])
        assert ids(memory.search("having")) == ["clause"]


def test_a_property_finds_its_record(memory):
    memory.add("The lease was signed.", id="lease", properties=["org:Acme"])
    notes(memory, other="Nothing of the kind.")
    assert [(hit.record.id, hit.matched) for hit in memory.search("acme")] == [("lease", True)]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("What is BLUE LAKE's budget?", ["blue lake"]),
        ("the budget of the lake", []),
        ("budget for invoices at Blue Lake", ["invoice", "blue lake"]),
    ],
)
def test_only_a_whole_value_is_named(memory, query, named):
    memory.add("The budget grew.", properties=["org:Blue Lake", "kind:invoice"])
    [hit] = memory.search(query, explain=True)
    assert [part.tag for part in hit.explanation if part.signal == "property"] == named


def test_the_value_named_first_is_the_subject(memory):
    for name in ("Ann", "Bob"):
        memory.add("I recommend the novel.", id=name, properties=[f"speaker:{name}"])
    assert ids(memory.search("What did Ann recommend to Bob?")) == ["Ann", "Bob"]
    assert ids(memory.search("What did Bob recommend to Ann?")) == ["Bob", "Ann"]


@pytest.mark.parametrize("query", ["March 2027", "2027-03"])
def test_a_date_alone_finds_what_mentions_it_or_was_written_then(memory, query):
    notes(memory, day="Due 2027-03-15.", year="Planned in 2027.", wrong="Due 3 March 2019.")
    notes(memory, **{f"n{n}": text for n, text in enumerate(FILLER)})
    memory.add("A quiet one.", id="written", written_at="2027-03-09")
    memory.add("Pay the rent.", id="property", properties=["due:2027-03-01"], written_at=START)
    found = ids(memory.search(query))
    assert set(found[:2]) == {"day", "property"}
    assert set(found[2:4]) == {"written", "year"}
    assert set(found[4:]) <= {"wrong"}
    assert set(ids(memory.timeline(query=query))) == set(found)


def test_what_was_written_soon_after_a_date_is_favoured_but_not_found_by_it(memory):
    memory.add("We went hiking.", id="soon", written_at="2026-05-06")
    memory.add("We went hiking.", id="later", written_at="2026-08-06")
    memory.add("We baked bread.", id="unrelated", written_at="2026-05-06")
    assert ids(memory.search("hiking on 4 May 2026")) == ["soon", "later"]


def test_context_brings_an_answer_that_shares_no_word(memory):
    thread(memory, "t", "Which instrument do you play?", "The cello.", *FILLER)
    hits = memory.search("instrument")
    assert [(hit.record.id, hit.matched) for hit in hits] == [
        ("t0", True),
        ("t1", False),
        ("t2", False),
    ]
    assert hits.total == 1
    assert ids(memory.search("instrument", exact=True)) == ["t0"]
    assert ids(memory.timeline(query="instrument")) == ["t0"]


def test_context_obeys_filters_and_comes_from_records_that_they_leave_out(memory):
    memory.add("Which instrument?", id="asked", thread="t", properties=["by:Ann"])
    memory.add("The cello.", id="answered", thread="t", properties=["by:Bob"])
    everyone = scores(memory.search("instrument"))
    assert scores(memory.search("instrument", where=["by:Bob"])) == {
        "answered": everyone["answered"]
    }
    assert [count.property for count in memory.counts("instrument")] == ["by:Ann"]


def test_context_follows_deletes_moves_and_late_arrivals(memory):
    thread(memory, "t", "A kayak.", *FILLER)
    assert set(ids(memory.search("kayak"))) == {"t0", "t1", "t2"}
    memory.delete("t1")
    assert set(ids(memory.search("kayak"))) == {"t0", "t2", "t3"}
    memory.add("Late.", id="late", thread="t", written_at=START + timedelta(seconds=1))
    assert set(ids(memory.search("kayak"))) == {"t0", "late", "t2"}
    memory.update("t0", thread="elsewhere")
    assert ids(memory.search("kayak")) == ["t0"]


def test_neighbours_that_hold_the_other_words_lift_a_match(memory):
    thread(memory, "on", "The rental is paid.", FILLER[0], "A kayak for two.")
    thread(memory, "off", "The rental is paid.", FILLER[0], "A tandem for two.")
    found = scores(memory.search("kayak rental"))
    assert found["on0"] > found["off0"]


@pytest.mark.parametrize("query", ["88412", "ticket 88412", "When did Bob close ticket 88412?"])
def test_an_exact_hit_on_an_id_comes_before_its_neighbours(any_profile, query):
    any_profile.add("Bob closed a ticket in Oslo today.", thread="t", properties=["by:Bob"])
    any_profile.add("And what of 88412, " + "or the rest, " * 30 + "then?", id="id", thread="t")
    any_profile.add("I closed that ticket for Ann yesterday.", thread="t", properties=["by:Bob"])
    assert ids(any_profile.search(query))[0] == "id"


@pytest.mark.parametrize(
    ("query", "answer"), [("When did we sail?", "dated0"), ("Where did we sail?", "placed0")]
)
def test_the_kind_of_question_favours_its_kind_of_answer(memory, query, answer):
    thread(memory, "dated", "We sailed there yesterday.")
    thread(memory, "placed", "We sailed over to Bergen.")
    thread(memory, "plain", "We sailed.")
    assert ids(memory.search(query))[0] == answer


def test_between_people_a_statement_comes_before_a_question(any_profile):
    thread(any_profile, "tells", "You like sailing.")
    thread(any_profile, "asks", "You like sailing?")
    assert ids(any_profile.search("sailing"))[0] == "tells0"


def test_a_weight_of_zero_switches_a_signal_off(tmp_path):
    text = "plugins: [wordnet]\nsearch: {before: [], after: [0], question: 0, k1: 0, related: 0}"
    with quiet(tmp_path / "store.db", profile=write_profile(tmp_path, text)) as memory:
        thread(memory, "t", "Will they renew?", "No idea.", "Renewals are due.")
        assert ids(memory.search("renew")) == ["t0", "t2"]


@pytest.mark.parametrize(
    "setting", ["coverage: 2", "features: {a: -2}", "before: [-1]", "k1: .nan", "neighbors: 1"]
)
def test_a_bad_weight_is_refused_by_name(tmp_path, setting):
    profile = write_profile(tmp_path, f"plugins: [wordnet]\nsearch: {{{setting}}}")
    with pytest.raises(tagwell.ProfileError, match=setting.partition(":")[0]):
        quiet(tmp_path / "store.db", profile=profile)


@pytest.mark.parametrize("query", ["", "  ", "what is it all about", '"(*', "\0\ud800", "unheard"])
def test_a_query_that_finds_nothing_is_no_error(memory, query):
    assert memory.search(query, explain=True) == []
    thread(memory, "t", *FILLER)
    hits = memory.search(query, explain=True)
    assert (hits, hits.total, hits.next_cursor) == ([], 0, None)


def test_every_word_of_a_long_query_counts(memory):
    notes(memory, **{f"n{n}": f"code{n}x" for n in range(100)})
    thread(memory, "t", *(f"code{n}x" for n in range(100, 200)))
    hits = memory.search(" ".join(f"code{n}x" for n in range(5000)), limit=10**12, explain=True)
    assert len(hits) == hits.total == 200
    for hit in hits:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-5)


def test_pages_neither_repeat_nor_skip_across_writes(memory):
    notes(memory, **{f"n{n}": "apple " * (n % 3 + 1) + "pear " * (n % 5) for n in range(20)})
    page = memory.search("apple pear", limit=6)
    seen = ids(page)
    memory.delete(seen[0])
    memory.update(seen[1], "apple " + "and so forth " * 20)
    notes(memory, **{f"new{n}": "pear" for n in range(30)})
    while page.next_cursor:
        page = memory.search("apple pear", limit=6, cursor=page.next_cursor)
        seen += ids(page)
    assert sorted(seen) == sorted([f"n{n}" for n in range(20)] + [f"new{n}" for n in range(30)])


def test_a_foreign_cursor_is_refused(memory):
    notes(memory, a="apple", b="apple")
    own = memory.search("apple", limit=1).next_cursor
    for cursor in ("nonsense", "é", own[:-1], memory.timeline(limit=1).next_cursor, 7):
        with pytest.raises(tagwell.InputError, match="cursor"):
            memory.search("apple", cursor=cursor)


def test_ties_go_to_the_newest_also_in_a_restored_store(new_location, tmp_path):
    with quiet(new_location()) as memory, quiet(new_location()) as restored:
        memory.add("apple", id="newest", written_at="2027-01-01")
        notes(memory, z="apple", a="apple", m="apple")
        memory.update("z", properties=["seen:yes"])
        memory.export(tmp_path / "archive.jsonl")
        restored.restore(tmp_path / "archive.jsonl")
        for store in (memory, restored):
            assert ids(store.search("apple")) == ["newest", "m", "a", "z"]
            assert ids(store.search("apple", limit=2)) == ["newest", "m"]


def test_explain_names_the_tag_that_the_record_holds(memory):
    notes(memory, a="Renewals of S3 fall due on 3 March 2027.")
    [hit] = memory.search("renew s3 in March 2027", explain=True)
    parts = {(part.signal, part.tag, part.plugin) for part in hit.explanation}
    assert parts >= {
        ("terms", "renewal", "wordnet"),
        ("terms", "s3", "literal"),
        ("mentioned", "3 March 2027", "chrono"),
    }
    assert memory.search("renew")[0].explanation == []


def test_explain_names_the_version_that_made_each_tag(tmp_path, distributions):
    store, profile = tmp_path / "store.db", write_profile(tmp_path, "plugins: [words]")
    for version, name in (("1.0", "old"), ("2.0", "new")):
        distributions.install("words", words_plugin(""), version=version)
        with quiet(store, profile=profile) as memory:
            memory.add("apple", id=name, thread="t")
            hits = memory.search("apple", explain=True)
    assert {
        hit.record.id: [
            (part.signal, part.plugin_version)
            for part in hit.explanation
            if part.signal in ("terms", "neighbours")
        ]
        for hit in hits
    } == {
        "old": [("terms", "1.0"), ("neighbours", "2.0")],
        "new": [("terms", "2.0"), ("neighbours", "1.0")],
    }


def test_a_hit_brings_the_records_around_it(memory):
    thread(memory, "t", FILLER[0], "A kayak.", *FILLER)
    [hit] = memory.search("kayak", exact=True, around=2)
    assert (ids(hit.before), ids(hit.after)) == (["t0"], ["t2", "t3"])


@pytest.mark.parametrize("label", ["title", "alias", "aliases"])
def test_a_title_weighs_more_and_the_whole_of_it_comes_first(memory, label):
    body = "What we agreed, at some length. " * 40
    memory.add(body, id="titled", properties=[f"{label}:Plans for the garden and its old shed"])
    memory.add(body, id="longer", properties=["title:Plans for the garden and its old shed, 2"])
    memory.add("The garden shed is old. Our plans for the garden need a shed.", id="mentions")
    assert ids(memory.search("sheds in gardens"))[2] == "mentions"
    hits = memory.search("plans for the GARDEN and its old shed", explain=True)
    assert ids(hits) == ["titled", "longer", "mentions"]
    assert {"title", "exact_title"} <= {part.signal for part in hits[0].explanation}


def test_a_title_of_stop_words_finds_its_note(memory):
    memory.add("Buy milk.", id="list", properties=["title:To do"])
    assert ids(memory.search("to do")) == ["list"]


def test_a_hub_note_does_not_outrank_the_note_whose_properties_answer(memory):
    query = "```dataview\ntable file.link as Book where contains(category, [[Books]])\n```"
    memory.add(query, id="hub", properties=["title:Books"])
    memory.add(query, id="author", properties=["title:Mara Lind", "category:People"])
    properties = ["title:Tides", "category:Books", "author:Mara Lind"]
    memory.add("Tides", id="book", properties=properties)
    notes(memory, **{f"n{n}": text for n, text in enumerate(FILLER)})
    assert ids(memory.search("books by Mara Lind"))[0] == "book"


def test_a_lone_word_does_not_win_for_being_short(memory):
    notes(memory, word="Kayak", sentence="We rented a kayak and paddled to the island.")
    assert ids(memory.search("kayak")) == ["sentence", "word"]
    notes(
        memory,
        **{f"long{n}": "The kayak was fine. " * 5 + "So was the rest. " * 99 for n in range(9)},
    )
    assert ids(memory.search("kayak"))[0].startswith("long")


@pytest.mark.parametrize("in_thread", [None, "t"])
@pytest.mark.parametrize("more", ["", " She told us so herself, over a long lunch by the river."])
def test_of_equal_answers_about_the_present_the_later_comes_first(any_profile, in_thread, more):
    for name, text, year in (("new", "now lives in Berlin", 2026), ("old", "lives in Paris", 2024)):
        content = f"Ann {text}.{more * 2}"
        any_profile.add(content, id=name, thread=in_thread, written_at=str(year))
    assert ids(any_profile.search("Where does Ann live?")) == ["new", "old"]
    assert ids(any_profile.search("Where does Ann live?", limit=1)) == ["new"]
    hits = any_profile.search("Where did Ann live?", explain=True)
    assert "recency" not in {part.signal for hit in hits for part in hit.explanation}


def test_a_better_answer_stays_ahead_of_a_later_one(memory):
    memory.add("Ann lives in Paris.", id="answer", written_at="2024")
    memory.add("Ann sings in Berlin.", id="later", written_at="2026")
    assert ids(memory.search("Where does Ann live?")) == ["answer", "later"]


def test_a_stub_is_found_by_a_title_that_holds_every_word(memory):
    memory.add("2023 Japan Trip", id="stub", properties=["title:2023 Japan Trip"])
    memory.add("Temples.", id="linking", properties=["title:Kyoto", "link:Japan", "kind:Trips"])
    assert ids(memory.search("Japan trip")) == ["stub", "linking"]


def test_a_past_record_brings_no_neighbours(memory):
    memory.add("The boathouse is closed.", id="expired", thread="t", expires_at="2001")
    memory.add("Noted.", thread="t")
    assert memory.search("boathouse") == []
    assert ids(memory.search("boathouse", include_past=True)) == ["expired"]


def test_a_plugin_supplies_features_and_question_words(tmp_path, distributions):
    distributions.install("german", GERMAN)
    for search, first in (({}, "named0"), ({"name_questions": ["wer"]}, "plain0")):
        profile = {"plugins": ["german"], "search": search}
        with quiet(tmp_path / f"{first}.db", profile=profile) as memory:
            thread(memory, "named", "segeln in Kiel")
            thread(memory, "plain", "segeln im Regen")
            assert ids(memory.search("wo segeln"))[0] == first
            assert [tag.term for tag in memory.tags("named0")] == ["segeln", "in", "Kiel"]


def test_a_page_of_huge_records_ends_early_and_the_next_goes_on(memory, monkeypatch):
    monkeypatch.setattr("tagwell_engine.search.engine.PAGE_CHARACTERS", 12_000)
    memory.add_many({"content": "apple", "data": "x" * 1000} for _ in range(20))
    page = memory.search("apple", limit=100)
    rest = memory.search("apple", limit=100, cursor=page.next_cursor)
    assert (len(page), len(set(ids(page + rest))), rest.next_cursor) == (11, 20, None)
