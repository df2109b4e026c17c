"""Searches share one bounded cache, see their own snapshot, and do not wait for each other."""

import gc
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.proxies import CountingProxy
from support.stores import ids, quiet

import tagwell
from tagwell_engine.search import engine
from tagwell_engine.search.clauses import PostingList
from tagwell_engine.store.indexes.terms import merging


def test_a_search_in_progress_holds_up_no_other_and_keeps_its_snapshot(memory, monkeypatch):
    memory.add_many({"id": f"old{n}", "content": "apple", "thread": "t"} for n in range(3))
    before = [(hit.record, hit.score) for hit in memory.search("apple")]
    started, resume, scorer = threading.Event(), threading.Event(), engine.scorers_for

    def pause_once(*arguments):
        if not started.is_set():
            started.set()
            assert resume.wait(60)
        return scorer(*arguments)

    monkeypatch.setattr(engine, "scorers_for", pause_once)
    with ThreadPoolExecutor(1) as pool:
        paused = pool.submit(memory.search, "apple")
        assert started.wait(60)
        memory.add("apple", id="new", thread="t")
        memory.update("old0", "apple " * 50, thread="other")
        memory.delete("old1")
        assert sorted(ids(memory.search("apple"))) == ["new", "old0", "old2"]
        resume.set()
        assert [(hit.record, hit.score) for hit in paused.result()] == before
    assert sorted(ids(memory.search("apple"))) == ["new", "old0", "old2"]


@pytest.mark.parametrize("cache_bytes", [1, 100_000])
def test_many_namespaces_stay_within_the_cache(tmp_path, cache_bytes):
    with tagwell.Store(tmp_path / "store.db", background=False, cache_bytes=cache_bytes) as store:
        for number in range(60):
            store.namespace(f"user{number}").add(f"apple code{number}x", id=str(number))
        for number in [*range(60), 0]:
            assert ids(store.namespace(f"user{number}").search("apple")) == [str(number)]
        assert cache_bytes // 2 <= store._storage.cache.nbytes <= cache_bytes


@pytest.mark.parametrize("database", ["postgres"])
def test_a_search_takes_three_round_trips_even_after_a_write(location):
    with CountingProxy(location) as proxy, quiet(proxy.url) as memory:
        memory.add_many({"content": f"apple pear plum {n}", "thread": "t"} for n in range(4000))
        memory.search("apple")
        assert proxy.count(lambda: memory.search("apple")) == 2
        memory.add("pear")
        assert proxy.count(lambda: memory.search("pear plum")) == 3


def test_searches_amid_writes_leave_a_cache_that_answers_as_a_fresh_one(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "TAIL_SIZE", 300)
    queries = ["apple", "pear apple", "app*", "plum?"]

    def answers(memory):
        pages = (memory.search(q, limit=99, filter={"n": {"$gte": 2}}) for q in queries)
        return [[(hit.record, hit.score) for hit in page] for page in pages]

    def read(memory):
        while not done.is_set():
            page = memory.search("apple", limit=99, exact=True)
            assert len(page) == page.total
            assert all("apple" in hit.record.content for hit in page)
            answers(memory)

    chance, done = random.Random(0), threading.Event()
    with quiet(tmp_path / "store.db") as memory, ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read, memory) for _ in range(3)]
        try:
            for _ in range(40):
                words = " ".join(chance.choices(["apple", "pear", "plum?"], k=2))
                name, thread = str(chance.randrange(30)), chance.choice("ab")
                memory.add(words, id=name, thread=thread, properties={"n": chance.randrange(5)})
        finally:
            done.set()
        for reader in readers:
            reader.result()
        with quiet(tmp_path / "store.db") as fresh:
            assert answers(memory) == answers(fresh)


@pytest.mark.slow
def test_a_reader_follows_single_adds_wherever_they_fall_in_a_thread(tmp_path):
    def answer(memory):
        return [(hit.record.id, hit.score) for hit in memory.search("apple pear", limit=200)]

    chance, thread, day = random.Random(1), 0, 1
    with quiet(tmp_path / "store.db", profile="chat") as memory:
        for number in range(120):
            thread = chance.choice([thread, thread, thread, number, chance.randrange(3), None])
            day = max(1, min(28, day + chance.choice([0, 0, 1, -2])))
            content = chance.choice(["apple", "pear?", "plum", "apple and pear"])
            where = {"thread": None if thread is None else f"t{thread}"}
            memory.add(content, id=str(number), written_at=f"2026-02-{day:02}", **where)
            if number % 10 == 9:
                memory.delete(str(number - chance.randrange(2)))
            with quiet(tmp_path / "store.db", cache_bytes=0) as fresh:
                assert answer(memory) == answer(fresh)


def test_a_hit_that_is_kept_keeps_no_posting_list(tmp_path):
    with quiet(tmp_path / "store.db", cache_bytes=0) as memory:
        memory.add("apple pear")
        before = count_posting_lists()
        hits = memory.search("apple pear")
        assert count_posting_lists() <= before
        assert hits[0].snippet.marks == [(0, 5), (6, 10)]


def count_posting_lists():
    gc.collect()
    return sum(type(each) is PostingList for each in gc.get_objects())
