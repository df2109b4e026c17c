"""Ranking on a chat between a user and an assistant, by topic, and across namespaces."""

import random

import pytest
from support.stores import ids, quiet

import tagwell
from tagwell_engine.search import shortlist

ADVICE = "A budget for the wedding needs care, so list each cost of the wedding first. " * 40
on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def chat(memory, name, *turns):
    """The user and the assistant take turns, as name0, name1 and so on."""
    roles = ("speaker:user", "speaker:assistant")
    memory.add_many(
        {"id": f"{name}{n}", "content": text, "thread": name, "properties": [roles[n % 2]]}
        for n, text in enumerate(turns)
    )


def signals(hit):
    return {part.signal: part.tag for part in hit.explanation}


@on_sqlite
def test_a_fact_in_a_question_beats_a_long_reply_that_repeats_its_words(memory):
    fact = "My wedding budget is $9,000, can you help me split it up?"
    chat(memory, "a", fact, ADVICE, "Thanks, I'll stick to the plan.", ADVICE)
    assert ids(memory.search("What is the budget for the wedding?"))[0] == "a0"


@on_sqlite
@pytest.mark.parametrize(
    ("query", "first"),
    [("Which tent do I have?", "a0"), ("Which tent did you recommend to me?", "a1")],
)
def test_the_query_says_whose_words_it_wants(memory, query, first):
    chat(memory, "a", "The old tent of mine leaks.", "Get the tent with taped seams.")
    assert ids(memory.search(query))[0] == first


@on_sqlite
def test_a_long_reply_does_not_drown_the_turn_after_it(memory):
    chat(memory, "a", "Help.", ADVICE, "I see.", "Good.", "Our wedding is in Bath.")
    found = {hit.record.id: hit.score for hit in memory.search("the wedding")}
    assert found["a4"] > found["a1"] > 5 * found["a2"]


@on_sqlite
def test_an_id_is_found_in_a_long_reply(memory):
    chat(memory, "a", "My build gives an error code.", f"{ADVICE} The error code is E40417.")
    assert ids(memory.search("error code E40417"))[0] == "a1"


@on_sqlite
def test_a_note_holds_its_own_among_turns(memory):
    chat(memory, "a", "Is the boiler loud?", "It can be.", *["Fine.", "Good."] * 20)
    text = "The boiler warranty runs for ten years. " + "Bleed the radiators in autumn. " * 60
    memory.add(text, id="note", properties=["title:House"])
    assert ids(memory.search("boiler warranty"))[0] == "note"


@on_sqlite
@pytest.mark.parametrize(
    ("query", "text", "word"),
    [
        ("Suggest a dinner", "I am allergic to shellfish.", "allergic"),
        ("What is my job?", "I am a nurse.", "nurse"),
        ("What car is it?", "I drive a Toyota Yaris.", "drive"),
        ("I'm hungry", "I love pizza.", "pizza"),
        ("purchases", "We bought a lamp.", "buy"),
    ],
)
def test_a_word_finds_its_topic(memory, query, text, word):
    memory.add_many([text, "The meeting was short.", "Blue is calming."])
    [hit] = memory.search(query, explain=True)
    assert (hit.record.content, hit.matched, signals(hit)["topic"]) == (text, False, word)
    assert hit.snippet.marks
    assert memory.search(query, exact=True) == memory.timeline(query=query) == []


@on_sqlite
@pytest.mark.parametrize("query", ["dinner", "what about dinner?"])
def test_a_match_by_topic_ranks_below_a_match_by_word(memory, query):
    memory.add("Dinner is at eight.", id="word")
    memory.add("Pizza, pasta, soup, a meal, a supper.", id="topic")
    hits = memory.search(query)
    assert (ids(hits), hits.total) == (["word", "topic"], 1)


@on_sqlite
def test_an_empty_query_lists_what_the_filters_pass(memory):
    for n in range(5):
        memory.add("Text.", id=str(n), properties=["link:X"] * (n % 2 == 0), written_at=f"202{n}")
    page = memory.search("", where=["link:X"], limit=2)
    rest = memory.search("", where=["link:X"], cursor=page.next_cursor)
    assert (ids(page), page.total, ids(rest)) == (["4", "2"], 3, ["0"])
    assert memory.search("", include_past=True) == []


@pytest.mark.parametrize(("weight", "first"), [(1, "named"), (-0.5, "plain")])
def test_a_profile_weights_a_rank_feature_by_name(tmp_path, weight, first):
    profile = {"plugins": ["wordnet", "literal"], "search": {"features": {"name": weight}}}
    with quiet(tmp_path / "m.db", profile=profile) as memory:
        memory.add("We sailed to Bergen.", id="named")
        memory.add("We sailed to land.", id="plain")
        hits = memory.search("sailing", explain=True)
    assert ids(hits)[0] == first
    assert [signals(hit).get("feature") for hit in hits if hit.record.id == "named"] == ["name"]


def test_a_retired_key_is_ignored_with_advice(tmp_path):
    profile = {"plugins": ["wordnet"], "search": {"thread_b": 0.35}}
    with pytest.warns(tagwell.TagwellWarning, match="turn_length"):
        quiet(tmp_path / "m.db", profile=profile).close()


def random_records(count):
    chance = random.Random(0)
    words = ["kayak", "lake", "rental", "oar", "pizza", "invoice", "Oslo", "boat", "tent"]
    return [
        {
            "id": str(n),
            "content": " ".join(chance.choices(words + ["etc"] * 20, k=chance.randint(2, 40))),
            "thread": f"t{n // 10}" if n // 10 % 3 else None,
            "properties": [f"half:{n % 2}"],
            "written_at": "2026-01-01",
        }
        for n in range(count)
    ]


@pytest.mark.parametrize(
    "query", ["kayak rental", "dinner on the lake", '"lake oar" tnet', "invocie"]
)
def test_several_namespaces_score_as_one_would(memory, query):
    records, store = random_records(60), memory.store
    store.namespace("whole").add_many(records)
    memory.add_many(records[:10])
    store.namespace("shared").add_many(records[10:])
    store.namespace("private").add(query)
    expected = {h.record.id: h.score for h in store.namespace("whole").search(query, limit=99)}
    hits, cursor = [], None
    while cursor or not hits:
        page = memory.search(
            query, also_read=["shared", "empty", "default"], limit=7, cursor=cursor, explain=True
        )
        hits, cursor = hits + page, page.next_cursor
    assert len(hits) == len(expected)
    assert {hit.record.id: hit.score for hit in hits} == pytest.approx(expected, rel=1e-4)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert hit.to_json()["namespace"] == ("default" if int(hit.record.id) < 10 else "shared")
    assert "empty" not in store.namespaces()


@on_sqlite
@pytest.mark.parametrize("filters", [{}, {"where": ["half:1"]}])
def test_a_shortlist_changes_no_score_and_keeps_the_best(memory, monkeypatch, filters):
    memory.add_many(random_records(900))
    every = [(h.record.id, h.score) for h in memory.search("kayak rental", limit=900, **filters)]
    monkeypatch.setattr(shortlist, "FEW_RECORDS", 0)
    assert [(h.record.id, h.score) for h in memory.search("kayak rental", **filters)] == every[:10]


@on_sqlite
def test_among_very_many_namespaces_the_best_are_scored(memory, monkeypatch):
    monkeypatch.setattr(shortlist, "EXTRA_SEEDS", 0)
    names = [f"user{n}" for n in range(8)]
    for n, name in enumerate(names):
        memory.store.namespace(name).add("kayak " * (n + 1), id=name)
    page = memory.search("kayak", also_read=names, limit=2)
    assert (ids(page), page.total) == (["user7", "user6"], 8)
