"""Many writers and readers at once, and a full disk."""

import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.stores import counts, ids, quiet, sql, words_plugin, write_profile

import tagwell
from tagwell_engine.store.indexes.terms import merging
from tagwell_engine.store.indexes.terms.segments import Segments

CHURN = Path(__file__).parent / "support" / "churn.py"
SLOW = "import time\n" + words_plugin("v2:").replace(
    "record):\n", "record):\n        time.sleep(0.05)\n"
)


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, CHURN, *map(str, arguments)], text=True, **pipes)


@pytest.mark.slow
def test_eight_processes_write_and_search_during_a_retag(location, tmp_path, distributions):
    distributions.install("words", words_plugin("v1:"), "1.0")
    profile = write_profile(tmp_path, "plugins: [wordnet, chrono, literal, words]")
    with quiet(location, profile=profile) as memory:
        memory.add_many(f"anchor {n}" for n in range(3000))
        memory.add("everybody edits this", id="shared")
    distributions.upgrade("words", SLOW, "2.0")
    processes = [start(location, f"p{n}", 3000) for n in range(8)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 8
    with quiet(location) as memory:
        stale_at_first = counts(memory, "words")[1]
        for process in processes:
            print(file=process.stdin, flush=True)
        assert [process.communicate()[1] for process in processes] == [""] * 8
        assert counts(memory, "words")[1] < stale_at_first
        assert sorted(memory.get("shared").properties) == [f"p{n}:40" for n in range(8)]
        assert memory.check().problems == []


@pytest.mark.slow
def test_processes_may_create_one_store_at_once(location):
    adding = "import sys, tagwell; open = tagwell.open; input(); open(sys.argv[1]).add('x')"
    command = [sys.executable, "-c", adding, location]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) for _ in range(4)]
    for process in processes:
        process.stdin.write(b"\n")
    assert [process.communicate() and process.returncode for process in processes] == [0] * 4
    with quiet(location) as memory:
        assert memory.status().records == 4


def test_threads_share_one_memory(location):
    def work(number):
        memory.add(f"apple n{number}x", id=str(number))
        return ids(memory.search(f"n{number}x"))

    with tagwell.open(location) as memory, ThreadPoolExecutor(24) as threads:
        assert list(threads.map(work, range(100))) == [[str(n)] for n in range(100)]


def test_a_merge_in_mid_search_changes_nothing(memory, location, monkeypatch):
    monkeypatch.setattr(merging, "TAIL_SIZE", 50)
    monkeypatch.setattr(merging, "MERGE_WIDTH", 2)
    expected = ids(memory.add_many(f"apple {n}" for n in range(30)))
    segments = sql(location, "SELECT first_block FROM tw_segments")
    read_blocks = Segments.blocks

    def merge_then_read(self, numbers):
        with quiet(location) as other:
            other.add_many(f"apple {n}" for n in range(30))
        assert not set(segments) & set(sql(location, "SELECT first_block FROM tw_segments"))
        return read_blocks(self, numbers)

    with monkeypatch.context() as meddling:
        meddling.setattr(Segments, "blocks", merge_then_read)
        assert sorted(ids(memory.search("apple", limit=100))) == sorted(expected)
    assert memory.search("apple").total > 30


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_full_disk_is_a_clear_error_and_loses_nothing(memory):
    """A limit on file size makes the kernel refuse writes as a full disk does, without root."""
    acknowledged = []
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(tagwell.StoreError, match="disk"):
            acknowledged.extend(memory.add(f"apple {n} " * 500).id for n in range(1000))
        assert len(memory.search("apple", limit=1000)) == len(acknowledged) > 0
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    acknowledged.append(memory.add("there is room again").id)
    assert ids(memory.timeline(limit=1000)) == acknowledged
    assert memory.check().problems == []


@pytest.mark.parametrize("database", ["postgres"])
def test_rankings_are_identical_on_both_databases(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "TAIL_SIZE", 500)
    chance, words = random.Random(3), ["apple", "Pear", "plum", "Éclair", "PROJ-7", "5 May 2027"]
    with quiet(tmp_path / "twin.db") as twin:
        for _ in range(20):
            batch = [
                {
                    "id": f"r{chance.randrange(150)}",
                    "content": " ".join(chance.choices(words, k=chance.randint(1, 6))),
                    "thread": chance.choice(["a", "B", None]),
                    "written_at": chance.choice(["2026", "2027"]),
                }
                for _ in range(20)
            ]
            assert memory.add_many(batch) == twin.add_many(batch)
        for query in [*words, "apple plum 2027"]:
            assert memory.search(query, limit=200) == twin.search(query, limit=200) != []


def test_waiting_writers_leave_room_for_readers(memory, location):
    memory.add("apples", id="a")
    with quiet(location) as other, ThreadPoolExecutor(20) as threads:
        with other.store._storage.administering():
            writes = [threads.submit(memory.add, f"pear {n}") for n in range(20)]
            for _ in range(10):
                time.sleep(0.1)
                assert ids(memory.search("apples")) == ["a"]
        assert len({write.result().id for write in writes}) == 20
