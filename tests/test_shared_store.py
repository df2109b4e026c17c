"""One process, plugin or tenant must not spoil a store for the others."""

import asyncio
import subprocess
import sys
import threading
import time

import pytest
from support.stores import counts, ids, quiet, sql, wait_until, words_plugin

import tagwell
from tagwell_engine.store.databases.turns import Turns
from tagwell_engine.writing.batches import SMALL

HANGS = """
import threading, tagwell
gate, entered = threading.Event(), []

class Hangs(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        if record.content == "hang":
            entered.append(record.id)
            gate.wait(60)
        return []
"""
KILLS = """
import os, tagwell

class Kills(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        print("noise")
        return os._exit(7) if record.content == "poison" else [tagwell.Term("fine")]
"""


@pytest.mark.parametrize(("own", "lost"), [("agent", "links"), ("chat", "chrono's relative")])
def test_another_profile_takes_nothing_from_a_store_until_it_is_switched(location, own, lost):
    with quiet(location, profile=own) as running:
        running.add("Acme hired Ann yesterday.", id="a", written_at="2026-03-04T12:00Z")
        with pytest.warns(tagwell.TagwellWarning, match=f"lacks .*{lost}.*retag --switch"):
            visitor = quiet(location, profile="default")
        with visitor:
            visitor.add("Bolt hired Tom yesterday.", id="b", written_at="2026-03-04T12:00Z")
            visitor.retag()
            running.retag()
            assert ids(running.timeline(about="2026-03-03")) == ["a", "b"]
            assert bool(running.graph.tags("Bolt")) == (own == "agent")
            assert not running.store.profile_changed()
            visitor.retag(switch=True)
            assert running.store.profile_changed()
            assert visitor.timeline(about="2026-03-03") == []


@pytest.mark.filterwarnings("ignore:the store keeps its own profile")
def test_a_link_plugin_that_returns_in_a_smaller_profile_finds_its_links(location):
    with quiet(location, profile="graph") as memory:
        memory.add("Acme hired Ann.")
    with quiet(location, profile="default") as memory:
        memory.retag(switch=True)
    with quiet(location, profile={"plugins": ["wordnet", "links"]}) as memory:
        assert memory.graph.tags("Acme")
        assert memory.check().problems == []


@pytest.mark.parametrize(("prefix", "is_searchable"), [("v2:", False), ("", True)])
def test_a_process_notices_tags_from_a_newer_plugin(location, distributions, prefix, is_searchable):
    distributions.install("words", words_plugin(""), "1.0")
    with quiet(location, profile={"plugins": ["words"]}) as running:
        running.add_many(f"apple n{n}" for n in range(5))
        distributions.upgrade("words", words_plugin(prefix), "2.0")
        with quiet(location) as newer:
            with pytest.warns(tagwell.TagwellWarning, match="words 2.0.*restart"):
                assert len(running.search("apple")) == 5
            newer.retag()
        if is_searchable:
            assert (len(running.search("apple")), running.store.health()) == (5, [])
        else:
            with pytest.raises(tagwell.PluginError, match="cannot search; restart"):
                running.search("apple")
            assert "restart" in running.store.health()[0]


@pytest.mark.slow
def test_a_plugin_that_kills_its_process_does_so_once(location, distributions):
    distributions.install("kills", KILLS)
    with quiet(location, profile={"plugins": [{"name": "kills", "deferred": True}]}) as memory:
        memory.add_many(["before", "poison", "after"])
    program = "import sys, time, tagwell; store = tagwell.Store(sys.argv[1]); time.sleep(60)"
    assert subprocess.run([sys.executable, "-c", program, location]).returncode == 7
    with tagwell.open(location) as memory:
        wait_until(lambda: counts(memory, "kills") == (2, 0, 1))
        assert "ended the process" in memory.status().plugins[0].failures[0].error
        with pytest.warns(tagwell.TagwellWarning, match="status 7"):
            assert memory.retag().failed == 1
    assert len(sql(location, "SELECT * FROM tw_attempts")) == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_hung_plugin_calls_stop_no_other_write_and_show_in_health(
    location, distributions, monkeypatch
):
    monkeypatch.setattr("tagwell_engine.api.runtime.STUCK_SECONDS", 0)
    monkeypatch.setattr("tagwell_engine.api.threads.ABANDONED_SECONDS", 0)
    distributions.install("hangs", HANGS)

    async def main():
        async with tagwell.AsyncStore(location, profile={"plugins": ["hangs"]}) as store:
            assert store.health() == []
            hung = [asyncio.create_task(store.namespace("bad").add("hang")) for _ in range(200)]
            await asyncio.sleep(0)
            await asyncio.wait_for(store.namespace("quiet").add("fine"), 30)
            assert "for a plugin or a lock" in store.health()[0]
            for task in hung:
                task.cancel()

    try:
        asyncio.run(main())
        assert not sys.modules["tagwell_hangs"].gate.is_set(), "closing did not wait for them"
    finally:
        sys.modules["tagwell_hangs"].gate.set()


def test_writers_take_turns_in_the_order_that_they_came():
    turns, order = Turns(), []

    def write(name):
        with turns.take(None, time.monotonic() + 60):
            order.append(name)

    with turns.take(None, 0):
        waiting = threading.Thread(target=write, args=["waiting"])
        waiting.start()
        wait_until(lambda: len(turns._queues[None]) == 2)
    write("greedy")
    waiting.join()
    assert order == ["waiting", "greedy"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_import_commits_in_small_batches_beside_other_threads_calls(memory):
    def stored_midway(name):
        target, stored = memory.store.namespace(name), []

        def records():
            yield from ["word"] * (SMALL.records + 1)
            stored.append(target.status().records)

        target.ingest(records())
        return stored

    assert stored_midway("alone") == [0]
    other = threading.Thread(target=memory.add, args=["a short call"])
    other.start()
    other.join()
    assert stored_midway("shared") == [SMALL.records]
