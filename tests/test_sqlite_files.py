"""What happens to an open SQLite store when its files, or their disk, change beneath it."""

import fcntl
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.stores import ids, quiet

import tagwell
from tagwell_engine.store.databases.connecting import connect


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("suffix", ["", "-wal", "-shm"])
def test_a_deleted_file_is_noticed(memory, location, suffix):
    memory.add("before")
    Path(location + suffix).unlink()
    with pytest.raises(tagwell.StoreError, match="deleted"):
        memory.add("would vanish")
    with pytest.raises(tagwell.StoreError, match="deleted"):
        memory.search("would be stale")


def test_a_moved_file_takes_its_writes_along(memory, location, tmp_path):
    memory.add("before", id="a")
    Path(location).rename(tmp_path / "moved.db")
    with pytest.raises(tagwell.StoreError, match="moved"):
        memory.search("before")
    memory.close()
    with quiet(tmp_path / "moved.db") as moved:
        assert ids(moved.timeline()) == ["a"]


@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
@pytest.mark.parametrize("source", ["another store", "an earlier copy"])
def test_a_replaced_file_is_noticed_and_left_whole(location, new_location, put, source):
    other = new_location()
    with quiet(other) as memory:
        memory.add("theirs", id="theirs")
    if source == "an earlier copy":
        shutil.copyfile(other, location)
    with quiet(location) as memory:
        memory.add("checkpointed on closing")
    with quiet(location) as memory:
        memory.add_many(f"in the log {n}" for n in range(200))
        put(other, location)
        with pytest.raises(tagwell.StoreError, match=r"replaced|overwritten"):
            memory.add("would vanish")
    with quiet(location) as memory:
        assert ids(memory.timeline()) == ["theirs"]
        assert memory.check().problems == []


def test_another_programs_checkpoint_is_no_replacement(memory, location):
    for number in range(3):
        memory.add(f"apple {number}")
        with closing(sqlite3.connect(location)) as other:
            other.execute("VACUUM")
            other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert memory.search("apple").total == 3


@pytest.mark.parametrize("job", ["commit", "scrub", "compact"])
def test_commits_and_checkpoints_exclude_each_other(memory, location, job):
    """SQLite's race needs a commit during a checkpoint, so both must take the log's lock."""
    memory.add("apples")
    opened = connect(location, read_only=False, create=False, lock_timeout=0.05)

    def commit():
        with opened.writing():
            pass

    run = commit if job == "commit" else getattr(opened, job)
    with Path(f"{location}-wal").open("rb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        with pytest.raises(tagwell.StoreError, match=r"another writer .* 0\.05 s"):
            run()
    run()
    opened.close()


def test_a_read_with_no_room_names_the_cause(location):
    """A limit on file size makes the kernel refuse writes as a full disk does, without root."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    quiet(location).close()
    program = "import sys, tagwell; tagwell.open(sys.argv[1], read_only=True)"
    command = [sys.executable, "-B", "-c", program, location]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert "the disk is full" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["user=42/memory.db", "year=2027.db", "./host=a dbname=b"])
def test_a_path_with_an_equals_sign_is_a_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    quiet(name).close()
    assert Path(name).is_file()


def test_a_copy_in_a_read_only_folder_can_be_searched(memory, tmp_path, monkeypatch):
    memory.add("apples", id="a")
    copy = memory.store.backup(tmp_path / "copy.db")
    # Permissions would not stop root.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with quiet(copy) as reader:
        assert ids(reader.search("apples")) == ["a"]
        with pytest.raises(tagwell.StoreError, match="readonly"):
            reader.add("pears")
