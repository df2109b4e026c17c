"""Forked children, as gunicorn, Celery and multiprocessing make them, and unclosed stores."""

import asyncio
import gc
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.stores import ids, quiet, sql, wait_until

import tagwell
from tagwell_engine.store.databases import pool
from tagwell_engine.store.databases.connecting import connect

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
FORK = multiprocessing.get_context("fork")


def finish(child):
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("inherited", [False, True])
def test_a_childs_writes_outlast_the_parents_close(location, inherited):
    parent = tagwell.open(location)
    parent.add("from the parent", id="parent")
    written, closed = FORK.Event(), FORK.Event()

    def work():
        memory = parent if inherited else tagwell.open(location)
        memory.add("apple", id="first")
        written.set()
        closed.wait()
        for number in range(10):
            memory.add(f"apple {number}")
        assert memory.search("apple").total == 11

    child = FORK.Process(target=work)
    child.start()
    assert written.wait(60)
    assert parent.get("first").content == "apple"
    parent.close()
    closed.set()
    finish(child)
    with quiet(location) as memory:
        assert memory.status().records == 12
        assert memory.check().problems == []


def test_forks_among_busy_threads_lose_nothing(memory, location):
    stop = threading.Event()

    def churn():
        added = []
        while not stop.is_set():
            added.append(memory.add("apple").id)
            memory.search("apple")
        return added

    def work(key):
        memory.add("pear", id=key)
        assert key in ids(memory.search("pear"))

    with ThreadPoolExecutor(3) as threads:
        churning = [threads.submit(churn) for _ in range(3)]
        try:
            for number in range(6):
                child = FORK.Process(target=work, args=[f"child{number}"])
                child.start()
                finish(child)
        finally:
            stop.set()
    assert memory.status().records == 6 + sum(len(each.result()) for each in churning)
    assert memory.check().problems == []


def test_a_fork_inside_a_transaction_leaves_it_to_the_parent(memory, location, database):
    def work():
        if database == "postgres":
            assert memory.status().records == 0
            return
        with pytest.raises(tagwell.StoreError, match="forked during a transaction"):
            quiet(location)

    opened = connect(location, read_only=False, create=False)
    with opened.writing("other") as session:
        session.rows("INSERT INTO tw_meta VALUES ('mark', 'kept')")
        child = FORK.Process(target=work)
        child.start()
        finish(child)
    opened.close()
    assert sql(location, "SELECT value FROM tw_meta WHERE name = 'mark'") == [("kept",)]


def descriptors():
    return len(list(Path("/dev/fd").iterdir()))


def test_a_store_that_nobody_closed_leaks_nothing(memory, location):
    memory.add("apples")
    memory.close()
    gc.collect()
    files, threads = descriptors(), threading.active_count()
    for _ in range(5):
        forgotten = tagwell.open(location)
        forgotten.delete(forgotten.add("pears").id, purge=True)
        assert forgotten.search("apples").total == 1
    del forgotten

    def nothing_is_left():
        gc.collect()
        return descriptors() <= files and threading.active_count() <= threads

    wait_until(nothing_is_left)


def test_connections_are_bounded(memory, location, monkeypatch):
    monkeypatch.setattr(pool, "MAX_CONNECTIONS", 1)
    monkeypatch.setattr(pool, "CONNECTION_WAIT_SECONDS", 0.05)
    opened = connect(location, read_only=False, create=False)

    def read():
        with opened.reading() as session:
            return session.value("SELECT 1")

    with ThreadPoolExecutor(1) as threads:
        with opened.reading():
            assert read() == 1
            with pytest.raises(tagwell.StoreError, match="all 1 connections"):
                threads.submit(read).result()
        assert threads.submit(read).result() == 1
    opened.close()


def test_an_inherited_async_store_works(location):
    store = tagwell.AsyncStore(location, background=False)
    memory = store.namespace()
    asyncio.run(memory.add("from the parent"))
    child = FORK.Process(target=lambda: asyncio.run(memory.add("from the child")))
    child.start()
    finish(child)
    assert asyncio.run(store.namespaces()) == {"default": 2}
    asyncio.run(store.close())
