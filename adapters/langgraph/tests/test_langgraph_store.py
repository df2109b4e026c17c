import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypedDict

import pytest
import time_machine
from langgraph.config import get_store
from langgraph.graph import START, StateGraph
from langgraph.store.base import InvalidNamespaceError, PutOp
from support.stores import all_rows, wait_until

import tagwell
from tagwell_langgraph import TagwellStore

ANN = ("users", "ann")


def keys(found):
    return [item.key for item in found]


def test_a_query_ranks_by_words_with_no_embeddings(store):
    store.put(ANN, "pet", {"text": "Has a cat"})
    store.put(ANN, "some", {"text": "Ate a pizza"})
    store.put(ANN, "best", {"likes": [{"food": "spicy pizzas"}]})
    best, some = store.search(ANN, query="Which spicy pizza?")
    assert (best.key, some.key) == ("best", "some")
    assert best.score > some.score > 0
    assert keys(store.search(ANN, query="spicy pizza", offset=1)) == ["some"]
    assert store.search(ANN, query="text likes") == store.search(ANN, query="cat", limit=0) == []


def test_langgraphs_own_tutorial(store):
    store.put(ANN, "1", {"text": "I love pizza"})
    store.put(ANN, "2", {"text": "I am a plumber"})
    assert keys(store.search(ANN, query="I'm hungry", limit=1)) == ["1"]


def test_a_prefix_ranks_across_its_namespaces_and_no_others(store):
    store.put(("users", "bob"), "both", {"text": "spicy pizza"})
    store.put(ANN, "one", {"text": "pizza"})
    store.batch(PutOp(ANN, f"other{number}", {"text": "tea"}) for number in range(30))
    store.put(("users2",), "outside", {"text": "spicy pizza"})
    store.store.namespace("users").add("spicy pizza")
    store.memory(ANN).add("spicy pizza, from another program")
    assert keys(store.search(("users",), query="spicy pizza")) == ["both", "one"]
    assert store.list_namespaces() == [ANN, ("users", "bob"), ("users2",)]


def test_index_chooses_what_a_query_can_find(store):
    value = {"title": "kayak", "notes": [{"text": "paddle"}], "secret": "walrus"}
    store.put(ANN, "some", value, index=["title", "notes[*].text"])
    store.put(ANN, "none", value, index=False)
    assert (
        keys(store.search(ANN, query="kayak"))
        == keys(store.search(ANN, query="paddle"))
        == ["some"]
    )
    assert store.search(ANN, query="walrus") == []
    assert store.get(ANN, "none").value == value


@pytest.mark.parametrize("query", [None, "tea"])
def test_a_filter_applies_before_the_limit(store, query):
    store.batch(PutOp(ANN, f"k{n}", {"text": "tea" + " leaf" * n, "n": n}) for n in range(40))
    found = store.search(ANN, query=query, filter={"n": {"$gte": 35}}, limit=3, offset=1)
    assert keys(found) == (["k36", "k37", "k38"] if query else ["k38", "k37", "k36"])


def test_a_range_takes_dates_and_passes_over_a_missing_field(store):
    store.put(ANN, "due", {"due": "2027-03-01"})
    store.put(ANN, "undated", {})
    assert keys(store.search(ANN, filter={"due": {"$gt": "2027-01-01"}})) == ["due"]


def test_an_overwrite_keeps_the_time_of_creation_and_comes_first(store):
    store.put(ANN, "first", {"text": "kayak"})
    store.put(ANN, "second", {})
    before = store.get(ANN, "first")
    store.put(ANN, "first", {"text": "canoe"})
    after = store.get(ANN, "first")
    assert after.created_at == before.created_at <= before.updated_at < after.updated_at
    assert keys(store.search(ANN)) == ["first", "second"]
    assert store.search(ANN, query="kayak") == []


def test_an_expired_item_is_gone_from_every_read(store):
    store.put(ANN, "old", {"text": "kayak"}, ttl=-1)
    assert store.get(ANN, "old") is None
    assert store.search(ANN) == store.search(ANN, query="kayak") == store.list_namespaces() == []
    store.put(ANN, "old", {"text": "kayak"})
    assert keys(store.search(ANN, query="kayak")) == ["old"]


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC)) as traveller:
        yield lambda minutes: traveller.shift(timedelta(minutes=minutes))


@pytest.mark.parametrize("query", [None, "kayak"])
def test_reading_renews_a_ttl_in_place_unless_told_not_to(store, clock, query):
    store = TagwellStore(store.store, ttl={"default_ttl": 10})
    store.put(ANN, "k", {"text": "kayak"})
    item = store.get(ANN, "k")
    for _ in range(3):
        clock(8)
        assert keys(store.search(ANN, query=query)) == ["k"]
        clock(8)
        assert (store.get(ANN, "k"), store.list_namespaces()) == (item, [ANN])
    assert len(store.memory(ANN).history("k")) == 1
    clock(8)
    assert store.get(ANN, "k", refresh_ttl=False) == item
    clock(8)
    assert store.get(ANN, "k") is None


def test_a_put_ends_an_earlier_renewal(store, clock):
    store.put(ANN, "k", {}, ttl=60)
    store.get(ANN, "k")
    store.put(ANN, "k", {}, ttl=1)
    clock(2)
    assert store.get(ANN, "k") is None


def test_a_sweep_erases_what_has_expired_and_keeps_what_was_renewed(store, clock, location):
    for key in ("quokka", "read"):
        store.put(ANN, key, {"text": key}, ttl=10)
    store.put(ANN, "lasting", {})
    store.memory(ANN).add("Another program's.", id="other", expires_at="2001")
    clock(8)
    store.get(ANN, "read")
    clock(8)
    assert (store.sweep_ttl(), store.sweep_ttl()) == (1, 0)
    assert store.memory(ANN).existing(["quokka", "other"]) == {"other"}
    assert "quokka" not in str(all_rows(location))
    assert keys(store.search(ANN)) == ["lasting", "read"]
    assert store.memory(ANN).search("read")


def test_the_sweeper_runs_until_it_is_stopped(store):
    store.put(ANN, "old", {}, ttl=-1)
    running = store.start_ttl_sweeper(0.001)
    wait_until(lambda: not store.memory(ANN).existing(["old"]))
    assert store.start_ttl_sweeper() is running
    assert (store.stop_ttl_sweeper(), running.result()) == (True, None)
    assert store.start_ttl_sweeper().cancel()
    assert store.stop_ttl_sweeper(60)


def test_erasing_a_user_takes_the_namespaces_under_hers_and_no_others(store):
    others = [("users",), ("users", "anna")]
    for namespace in (ANN, (*ANN, "prefs"), *others):
        store.put(namespace, "k", {"text": "kayak"})
    for not_labels in ((), "users", ("users.ann",)):
        with pytest.raises(ValueError, match=r"label|period"):
            store.erase(not_labels)
    assert store.erase(ANN) == 2
    assert store.list_namespaces() == others


def test_the_stores_index_names_the_fields_that_a_query_can_find(store):
    with pytest.warns(tagwell.TagwellWarning, match="embed is not used"):
        store = TagwellStore(store.store, index={"dims": 2, "embed": list, "fields": ["title"]})
    store.put(ANN, "usual", {"title": "kayak", "secret": "walrus"})
    store.put(ANN, "own", {"title": "kayak", "secret": "walrus"}, index=["secret"])
    assert keys(store.search(ANN, query="kayak")) == ["usual"]
    assert keys(store.search(ANN, query="walrus")) == ["own"]


def test_an_item_that_a_release_stored_keeps_its_times(store):
    data = {"key": "k", "value": {}, "updated_at": "2026-02-01T00:00:00+00:00", "ttl": None}
    store.memory(ANN).add("-", id="k", written_at="2026-01-01T00:00Z", data=data)
    item = store.get(ANN, "k")
    store.put(ANN, "k", {})
    assert (item.created_at.month, item.updated_at.month) == (1, 2)
    assert store.get(ANN, "k").created_at == item.created_at


def test_bad_input_is_refused_and_nothing_is_written(store):
    with pytest.raises(InvalidNamespaceError):
        store.batch([PutOp(ANN, "k", {}), PutOp(("a.b",), "k", {})])
    with pytest.raises(tagwell.InputError, match="not a JSON value"):
        store.batch([PutOp(ANN, "k", {}), PutOp(ANN, "when", {"at": datetime.now(UTC)})])
    with pytest.raises(ValueError, match=r"unknown filter operator '\$in'; use one of \$eq"):
        store.search(ANN, filter={"n": {"$in": [1]}})
    with pytest.raises(TypeError, match="a Memory has one as"):
        TagwellStore(store.memory(ANN))
    assert store.list_namespaces() == []


class Turn(TypedDict):
    said: str
    recalled: list[str]


def recall_then_remember(turn):
    found = get_store().search(ANN, query=turn["said"])
    get_store().put(ANN, turn["said"], {"text": turn["said"]})
    return {"recalled": keys(found)}


async def recall(turn):
    return {"recalled": keys(await get_store().asearch(ANN, query=turn["said"]))}


def compiled(node, store):
    return StateGraph(Turn).add_node("node", node).add_edge(START, "node").compile(store=store)


def test_a_compiled_graph_remembers_after_the_store_is_reopened(location):
    with tagwell.Store(location) as opened:
        graph = compiled(recall_then_remember, TagwellStore(opened))
        assert graph.invoke({"said": "I bought a kayak"})["recalled"] == []

    async def later():
        async with tagwell.AsyncStore(location) as opened:
            return await compiled(recall, TagwellStore(opened)).ainvoke({"said": "What did I buy?"})

    assert asyncio.run(later())["recalled"] == ["I bought a kayak"]


@pytest.mark.slow
def test_the_example_runs(tmp_path):
    example = Path(__file__).parents[3] / "examples" / "langgraph_memory.py"
    shown = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    assert shown.splitlines()[-2:] == [
        "ann: What am I allergic to? -> I am allergic to walnuts.",
        "bob: What am I allergic to? -> (nothing recalled)",
    ]
