"""The cap holds whatever is stored, and nothing is out of reach because of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.agents import connected
from support.graphs import PAIRS
from support.stores import ids, quiet, write_profile

from tagwell_server.mcp.sizes import clip, cost

FILLERS = ["plain words ", "合同续签", "🧪🪐", '"\\\x01', "9f3", "x"]

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def profile(tmp_path, distributions):
    distributions.install("pairs", PAIRS)
    return write_profile(tmp_path, "plugins: [wordnet, chrono, literal, pairs]")


def filled(start, filler, length):
    return (start + filler * length)[:length].strip()


def read_whole(agent, key, **arguments):
    content, properties, continues = "", [], False
    for part in agent.pages("get", id=key, **arguments):
        assert part.get("offset", 0) == len(content)
        content += part["content"]
        pieces = part.get("properties", [])
        if continues:
            properties[-1] += pieces.pop(0)
        properties += pieces
        continues = part.get("property_continues", False)
    return content, properties


@pytest.mark.slow
def test_pages_that_the_cap_shortens_neither_skip_nor_repeat(location, profile):
    records = [
        {
            "id": f"r{n}",
            "content": f"Acme>news; Acme>topic {n}; due 1 March 2027 {FILLERS[n % 6] * (n * 7)}",
            "thread": f"t{n % 3}",
            "written_at": f"2026-01-{n % 5 + 1:02}",
        }
        for n in range(90)
    ]
    with quiet(location, profile=profile) as memory:
        memory.add_many(records)
        memory.add("; ".join(f"cue {n}>tag {n}" for n in range(300)), id="busy")
    wide = {"tags_per_cue": 100, "records_per_tag": 100}
    with quiet(location) as memory, connected(location, cap=700) as agent:
        graph = memory.graph
        for tool, function, arguments in [
            ("search", memory.search, {"query": "acme"}),
            ("timeline", memory.timeline, {"written": "2026-01"}),
            ("timeline", memory.timeline, {"about": "2027", "reverse": True}),
            ("graph_contents", graph.contents, {"cue": "Acme", "tag": "news"}),
            ("walk", lambda **given: graph.walk(**given).reached, {"cues": ["Acme"], **wide}),
        ]:
            expected = ids(function(**arguments, limit=10**6))
            assert len(expected) == 90
            assert [each["id"] for each in agent.all(tool, **arguments, limit=10**6)] == expected
        tags = agent.all("graph_tags", cue="Acme", limit=10**6)
        assert len({tag["tag"] for tag in tags}) == len(tags) == 91
        links = [link["cue"] for link in agent.all("graph_links", id="busy", limit=10**6)]
        assert links == [link.cue for link in graph.links("busy", limit=300)]

        cursor = agent("walk", cues=["Acme"], **wide)["next_cursor"]
        memory.add("Acme>news")
        assert "changed" in agent.refused("walk", cues=["Acme"], **wide, cursor=cursor)


@on_sqlite
@pytest.mark.parametrize("cap", [None, 500])
@pytest.mark.slow
def test_the_longest_names_keep_within_the_cap_and_still_work(location, profile, cap):
    with quiet(location, profile=profile) as memory:
        for n, filler in enumerate(FILLERS):
            cue, onward = (filled(f"c{each} ", FILLERS[each % 6], 250) for each in (n, n + 1))
            tag = filled(f"t{n} ", filler, 250)
            memory.add(
                f"Acme>{tag}; {cue}>{tag}; {onward}>{tag}; 3 to 7 June 2026 {filler * 2000}",
                id=filled(f"{n}", filler, 512),
                thread="🪐" * 512,
                properties=[filled(f"p{p}:", filler, 8192 if p < 2 else 30) for p in range(1000)],
            )
    window = {"about": "2026-01-01T00:00:00.000001Z..2026-12-31T00:00:00.000001Z"}
    with connected(location, cap=cap) as agent:
        hits = agent.all("search", query="acme", written="2000..", **window, limit=999)
        assert len({hit["id"] for hit in hits}) == 6
        for hit in hits:
            assert hit["truncated"]
            whole = agent("get", id=hit["id"], as_of="2000..", around=999)
            assert len(whole.get("before", []) + whole.get("after", [])) + whole["more_around"] == 5
            for link in agent.all("graph_links", id=hit["id"]):
                assert hit["id"] in [each["id"] for each in agent.all("graph_contents", **link)]
        assert len(agent.all("timeline", thread=whole["thread"], written="2000..", **window)) == 6
        assert len(agent.all("graph_tags", cue="Acme")) == 6
        cue = agent.all("graph_links", id=hits[0]["id"])[-1]["cue"]
        assert len(agent.all("walk", cues=[cue], depth=9)) == 6
        assert agent("update", id=hits[0]["id"], content="Short.")["version"] == 2
        assert agent("forget", thread=whole["thread"])["deleted"] == 6


@pytest.mark.parametrize(("database", "cap"), [("postgres", None), ("sqlite", 500)])
def test_a_long_record_is_read_whole_in_parts(memory, location, cap):
    content = "".join(f"{n} {filler * 300}\n" for n, filler in enumerate(FILLERS))
    properties = [filled(f"p{n}:", FILLERS[n % 6], 1500 if n in (1, 8) else 20) for n in range(60)]
    memory.add(content, id="long", properties=properties, thread="t")
    memory.add("Few words.", id="labelled", properties=properties, thread="t")
    with connected(location, cap=cap) as agent:
        assert read_whole(agent, "long", around=1) == (content, properties)
        assert read_whole(agent, "labelled") == ("Few words.", properties)
        cursor = agent("get", id="long")["next_cursor"]
        memory.update("long", content[1:])
        assert "afresh" in agent.refused("get", id="long", cursor=cursor)


@on_sqlite
def test_context_similar_records_and_long_data_keep_within_a_small_cap(memory, location):
    data = {"rows": [filler * 40 for filler in FILLERS]}
    memory.add_many(f"Acme renewed contract {n}. {FILLERS[n % 6] * n}" for n in range(60))
    memory.add("With data.", id="a", data=data)
    with connected(location, cap=500) as agent:
        context = agent("context", query="acme contract", max_tokens=10**6)
        assert all(memory.get(key).content[:20] in context["text"] for key in context["ids"])
        assert len(context["ids"]) > 1
        assert agent("remember", content="Acme renewed contract 5.")["similar"]
        assert agent("search", query="data")["results"][0]["more_data"]
        parts = [page.get("data_part", "") for page in agent.pages("get", id="a")]
    assert json.loads("".join(parts)) == data


@on_sqlite
def test_a_long_result_is_cut_to_the_place_that_matched(location, profile):
    contents = {
        filler: f"{filler * 3000} ; gardens>seen; on 1 March 2027 {filler * 3000}"
        for filler in FILLERS
    }
    with quiet(location, profile=profile) as memory:
        memory.add_many({"id": key, "content": content} for key, content in contents.items())
    with connected(location) as agent:
        for words, results in [
            ("gardens", agent.all("search", query="garden")),
            ("gardens", agent.all("timeline", query="garden")),
            ("gardens", agent.all("graph_contents", cue="garden", tag="seen")),
            ("1 March 2027", agent.all("timeline", about="2027")),
        ]:
            assert len(results) == len(contents)
            for result in results:
                assert words in result["content"]
                assert result["length"] == len(contents[result["id"]])
                there = agent("get", id=result["id"], offset=result["offset"])
                assert there["content"].startswith(result["content"])


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=300), st.integers(10, 200))
def test_clipping_gives_a_start_that_fits_and_always_advances(text, tokens):
    start = clip(text, tokens)
    assert text.startswith(start)
    assert cost(start) <= tokens
    assert start or not text


@pytest.mark.parametrize(
    ("text", "least"),
    [("word " * 100, 100), ("合" * 100, 150), ("🧪" * 100, 250), ("7" * 300, 200)],
)
def test_dense_scripts_and_numbers_cost_more_than_their_length_suggests(text, least):
    assert least <= cost(text) <= 2 * least
