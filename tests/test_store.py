"""A store and its namespaces: what they cost, and what they share."""

import gc
import threading
from pathlib import Path

import pytest
from support.stores import all_rows, ids, wait_until

import tagwell

on_linux = pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="counts /proc/self/fd")


def resources():
    return threading.active_count(), len(list(Path("/proc/self/fd").iterdir()))


@pytest.fixture
def store(location):
    with tagwell.Store(location, background=False) as opened:
        yield opened


def test_namespaces_are_apart_and_exist_once_written(store):
    first, second = store.namespace("first"), store.namespace("second")
    first.add("apples", id="a")
    assert (ids(first.search("apples")), second.search("apples")) == (["a"], [])
    assert second.retag(prune=True).derived == 0
    assert store.namespaces() == {"first": 1}


def test_closing_a_namespace_leaves_its_store_open(store):
    with store.namespace("first") as memory:
        memory.add("apples")
    assert len(store.namespace("first").search("apples")) == 1
    store.close()
    with pytest.raises(tagwell.StoreError, match="closed"):
        memory.search("apples")


@on_linux
def test_more_namespaces_add_no_thread_and_no_file(location):
    with tagwell.Store(location) as store:
        threads, files = resources()
        held = [store.namespace(f"user-{n}") for n in range(10_000)]
        for memory in held[:30]:
            memory.add("apples")
            assert len(memory.search("apples")) == 1
        assert resources()[0] <= threads
        # The worker may have opened a connection of its own meanwhile.
        assert resources()[1] <= files + 3


@on_linux
def test_a_store_that_nobody_closed_leaks_nothing(location):
    tagwell.open(location).close()
    gc.collect()
    threads, files = resources()
    for _ in range(5):
        tagwell.open(location).search("apples")
    gc.collect()
    wait_until(lambda: resources()[0] <= threads and resources()[1] <= files)


def test_a_part_of_a_store_keeps_it_open(location):
    graph, state = tagwell.open(location).graph, tagwell.Store(location).state("mine")
    gc.collect()
    assert (graph.is_empty(), dict(state)) == (True, {})


def test_state_is_a_mapping_for_each_scope_and_namespace(store):
    state = store.namespace("first").state("sync")
    state.update({"b": {"n": [1, None]}, "a": None})
    state["c"] = "three"
    assert state.items() == [("a", None), ("b", {"n": [1, None]}), ("c", "three")]
    others = store.state("sync"), store.namespace("x").state("sync"), state_of(store, "other")
    assert [len(other) for other in others] == [0, 0, 0]
    assert (state.pop("c"), state.pop("c", "gone"), "a" in state) == ("three", "gone", True)
    state.discard(["a", "never there"])
    assert list(state) == ["b"]
    with pytest.raises(KeyError):
        del state["a"]


def state_of(store, scope):
    return store.namespace("first").state(scope)


def test_state_is_not_exported_and_goes_with_a_purged_record(store, location, tmp_path):
    memory = store.namespace()
    memory.add("apples", id="diary.md")
    memory.state("sync")["diary.md"] = "bookkeeping"
    memory.export(tmp_path / "archive")
    assert b"bookkeeping" not in (tmp_path / "archive").read_bytes()
    memory.delete("diary.md", purge=True)
    assert "diary" not in repr(all_rows(location))


def test_a_process_can_tell_that_its_profile_was_replaced(store, location):
    assert not store.profile_changed()
    tagwell.Store(location, profile="chat", background=False).close()
    assert store.profile_changed()
