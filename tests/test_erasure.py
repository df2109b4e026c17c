"""Purges, `erase` and `compact` leave nothing that they should not."""

import random
import warnings
from pathlib import Path

import pytest
from support.stores import all_rows, ids, is_postgres, quiet, sql

import tagwell
from tagwell_engine.store.databases.connecting import connect
from tagwell_engine.store.databases.sqlite import Sqlite
from tagwell_engine.upkeep.sweep import Sweep

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def stored_bytes(location):
    """SQLite's files, or what PostgreSQL's tables and statistics hold."""
    if is_postgres(location):
        samples = sql(location, "SELECT s::text FROM pg_stats s WHERE schemaname = 'public'")
        return repr([all_rows(location), samples]).encode()
    path = Path(location)
    return b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))


def fill(memory, marks, records):
    """Records of many lengths, edited in random order, so that rows move between pages."""
    chance = random.Random(1)
    for edit in range(3):
        memory.add_many(
            {
                "id": f"{(mark := marks[number % len(marks)])}id{number}",
                "content": f"{mark}word{number} " * chance.randint(1, 25) + f"{edit + 1} May 2027",
                "thread": f"{mark}thread",
                "properties": [f"{mark}label:{mark}value{number}"],
                "data": {"key": f"{mark}data"},
            }
            for number in chance.sample(range(records), records)
        )


@pytest.mark.slow
def test_a_purge_leaves_no_byte(memory, location, database):
    marks = [f"zq{letter}qz" for letter in "abcdef"]
    fill(memory, marks, 600 if database == "sqlite" else 60)
    if database == "postgres":
        sql(location, "ANALYZE")
    for mark in marks[:-1]:
        assert mark.encode() in stored_bytes(location)
        memory.delete(thread=f"{mark}thread", purge=True)
        memory.add("a later write must not bring a cached page back")
        assert mark.encode() not in stored_bytes(location)
    assert memory.check().problems == []


@only_sqlite
def test_a_purge_that_is_cut_short_is_finished_on_opening(memory, location, monkeypatch):
    memory.add("zqsecret", id="a")
    with monkeypatch.context() as killed:
        killed.setattr(Sqlite, "scrub", lambda self: None)
        memory.delete("a", purge=True)
    assert b"zqsecret" in stored_bytes(location)
    with quiet(location):
        assert b"zqsecret" not in stored_bytes(location)


@only_sqlite
def test_a_purge_that_a_long_read_holds_back_says_so(memory, location, monkeypatch):
    monkeypatch.setattr("tagwell_engine.store.databases.sqlite.SCRUB_WAIT_SECONDS", 0)
    memory.add("zqsecret", id="a")
    reader = connect(location, read_only=True, create=False)
    with reader.reading() as session:
        session.tables()
        with pytest.warns(tagwell.TagwellWarning, match="long read"):
            memory.delete("a", purge=True)
    reader.close()
    memory.store.compact()
    assert b"zqsecret" not in stored_bytes(location)


def test_erase_removes_one_namespace_wholly(location):
    with tagwell.Store(location, profile="graph", background=False) as store:
        kept, gone = store.namespace("kept"), store.namespace("zqname")
        kept.add("Acme renewed the contract.", id="a")
        before = all_rows(location)
        fill(gone, ["zq"], 30)
        gone.add("Zqcorp renewed the zqlease.", id="zqnew", supersedes=["zqid1"])
        gone.add("zqlong " * 500, id="zqid2")
        gone.update("zqid2", "zqshort")
        gone.delete("zqid3")
        gone.delete("zqid4", purge=True)
        gone.state("scope")["zqkey"] = "zqstate"
        assert gone.search("zqshort")
        assert store.erase("zqname") == 29
        after, marked = all_rows(location), {"tw_meta": [], "tw_state": []}
        assert after | marked == before | marked
        assert len(after["tw_state"]) == len(before["tw_state"]) + 1
        assert b"zq" not in stored_bytes(location).lower()
        assert (store.namespaces(), store.erase("zqname")) == ({"kept": 1}, 0)
        assert gone.search("zqshort") == []
        gone.add("a fresh start", id="b")
        assert ids(gone.search("fresh zqshort")) == ["b"]
        assert kept.check(all_namespaces=True).problems == []


def test_compact_gives_space_back(memory):
    memory.add("apples", id="a")
    chance = random.Random(0)
    bulky = memory.store.namespace("bulky")
    bulky.add_many({"content": "x", "data": chance.randbytes(20_000).hex()} for _ in range(100))
    memory.store.erase("bulky")
    report = memory.store.compact()
    assert report.bytes_after < report.bytes_before - 3_000_000
    assert ids(memory.search("apples")) == ["a"]


def test_a_read_only_store_neither_erases_nor_compacts(memory, location):
    memory.add("apples")
    with tagwell.Store(location, read_only=True) as store:
        for upkeep in (store.compact, lambda: store.erase("default")):
            with pytest.raises(tagwell.StoreError, match="read-only"):
                upkeep()


def test_late_work_does_not_bring_an_erased_namespace_back(memory, monkeypatch):
    memory.add("apples", id="a")
    commit = Sweep._commit

    def erase_then_commit(*arguments):
        memory.store.erase("default")
        return commit(*arguments)

    monkeypatch.setattr(Sweep, "_commit", erase_then_commit)
    memory.retag(force=True)
    assert memory.delete(["a"], purge=True) == 0
    assert memory.store.namespaces() == {}


def test_an_archive_brings_an_erased_namespace_back_only_if_asked(memory, tmp_path):
    ann, store = memory.store.namespace("ann"), memory.store
    ann.add_many([{"id": "a", "content": "Gout"}, {"id": "b", "content": "Gone"}])
    ann.delete("b", purge=True)
    memory.add("Kept")
    memory.export(everyone := tmp_path / "all.jsonl", all_namespaces=True)
    ann.export(own := tmp_path / "ann.jsonl")
    store.erase(prefix="an")
    with pytest.warns(tagwell.TagwellWarning, match="'ann'.*--restore-purged"):
        memory.import_files(everyone, all_namespaces=True)
    assert store.namespaces() == {"default": 1}
    assert ann.restore(own).added == 1
    store.erase("ann")
    assert memory.import_files(everyone, all_namespaces=True, restore_purged=True).added == 1
    with warnings.catch_warnings(action="error"):
        assert memory.import_files(everyone, all_namespaces=True).unchanged == 3


def test_a_write_in_a_fence_does_not_bring_back_a_namespace_erased_meanwhile(memory, location):
    memory.add("Before.")
    store, other = memory.store, memory.store.namespace("other")
    with store.fence():
        with tagwell.Store(location, background=False) as elsewhere:
            elsewhere.erase(memory.namespace)
        other.add("Not erased.")
        for write in (lambda: memory.add("Late."), lambda: memory.state("s").update({"k": 1})):
            with pytest.raises(tagwell.ConflictError, match="was erased"):
                write()
    assert (store.namespaces(), store.erased_at("other")) == ({"other": 1}, None)
    with store.fence():
        assert memory.add("Afresh.").written_at > store.erased_at(memory.namespace)
