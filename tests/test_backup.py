"""Backups and plain copies open whole, and can be merged with their original."""

import io
import sqlite3
import stat
from contextlib import closing

import pytest
from support.stores import ids, quiet

import tagwell


def test_a_backup_holds_the_whole_store(memory, location, tmp_path):
    memory.add_many({"id": f"r{n}", "content": f"apple {n} on 1 May 2027"} for n in range(1200))
    memory.update("r1", "pear " * 500, data={"big": 2**70})
    memory.update("r1", "plum")
    memory.store.namespace("other").add("theirs")
    memory.store.state("scope")["key"] = [1]
    with tagwell.Store(location, read_only=True) as reader:
        path = reader.backup(tmp_path / "copy.db")
    assert [each.name for each in tmp_path.glob("*copy*")] == ["copy.db"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with quiet(path) as copy:
        assert copy.store.namespaces() == {"default": 1200, "other": 1}
        assert copy.history("r1") == memory.history("r1")
        assert copy.search("apple plum May 2027") == memory.search("apple plum May 2027")
        assert copy.store.state("scope")["key"] == [1]
        assert copy.check(all_namespaces=True).problems == []


@pytest.mark.parametrize("how", ["backup", "the database's own copy"])
def test_a_copy_and_its_original_diverge_and_merge(location, database, request, tmp_path, how):
    def add(memory, key):
        memory.add(key, id=key, thread="t", written_at="2027-01-01")

    copied = tmp_path / "copy.db"
    with quiet(location) as original:
        add(original, "first")
        if how == "backup":
            original.store.backup(copied)
    if how != "backup" and database == "sqlite":
        with closing(sqlite3.connect(location)) as source, closing(sqlite3.connect(copied)) as to:
            source.backup(to)
    elif how != "backup":
        copied = request.getfixturevalue("postgres").new_database(
            f"TEMPLATE {location.rpartition('/')[2]}"
        )
    with quiet(location) as original, quiet(copied) as copy:
        add(copy, "theirs")
        add(original, "ours")
        first, ours = (original.history(key)[0].origin for key in ("first", "ours"))
        assert first == ours < copy.history("theirs")[0].origin
        for giver, taker in (original, copy), (copy, original):
            giver.export(archive := io.BytesIO())
            taker.restore(io.BytesIO(archive.getvalue()))
            assert ids(taker.timeline(thread="t")) == ["first", "ours", "theirs"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_backup_replaces_no_store_in_use(memory, location, tmp_path):
    refusals = {
        location: "the store itself",
        tmp_path / "busy.db": "in use",
        tmp_path: "not a regular file",
        tmp_path / "absent" / "copy.db": "No such file",
        "postgresql://host/database": "a backup is a file",
    }
    with quiet(tmp_path / "busy.db"):
        for target, cause in refusals.items():
            with pytest.raises(tagwell.InputError, match=cause):
                memory.store.backup(target)
