"""Exporting, restoring and merging."""

import io
import json
import random
import re
from contextlib import suppress

import pytest
from support.stores import ids, quiet

import tagwell


def exported(memory, **options):
    file = io.BytesIO()
    memory.export(file, **options)
    return file.getvalue()


def take(memory, archive, **options):
    return memory.restore(io.BytesIO(archive), **options)


def state(memory):
    """All that a reader can tell."""
    return (
        sorted(exported(memory).splitlines()),
        list(memory.timeline(limit=1000)),
        list(memory.timeline(by="mentioned", limit=1000)),
        [(hit.record, hit.score) for hit in memory.search("apple pear", limit=1000)],
    )


def scramble(memory, chance):
    for _ in range(25):
        key, roll = f"r{chance.randrange(8)}", chance.random()
        content = f"{chance.choice(['apple', 'pear'])} on {chance.randint(1, 3)} May 2027"
        if roll < 0.75:
            memory.add(content, id=key, thread=chance.choice("st"), written_at="2026-01-01")
        elif key in ids(memory.timeline()):
            memory.delete(key, purge=roll > 0.92)


def test_an_archive_restores_records_and_history_on_any_database(memory, tmp_path):
    scramble(memory, random.Random(1))
    memory.export(tmp_path / "backup.jsonl")
    with quiet(tmp_path / "restored.db") as restored:
        restored.restore(tmp_path / "backup.jsonl")
        assert state(restored) == state(memory)
        for key in ids(memory.timeline()):
            assert (restored.history(key), restored.tags(key)) == (
                memory.history(key),
                memory.tags(key),
            )


def test_an_archive_holds_no_tags(memory):
    memory.add("Geese flew", id="a")
    assert "goose" in [tag.term for tag in memory.tags("a")]
    assert b"goose" not in exported(memory)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:records that were made in different stores")
def test_merges_agree_in_any_order_and_repeat_harmlessly(new_location, seed):
    chance = random.Random(seed)
    with quiet(new_location()) as a, quiet(new_location()) as b, quiet(new_location()) as c:
        for _ in range(3):
            for peer in (a, b, c):
                scramble(peer, chance)
            giver, taker = chance.sample([a, b, c], 2)
            take(taker, exported(giver))
        archives = [exported(peer) for peer in (a, b, c)]
        for peer in (a, b, c):
            for archive in chance.sample(archives, 3):
                take(peer, archive)
        assert state(a) == state(b) == state(c)
        again = take(a, archives[1])
        assert (again.added, again.updated, again.deleted) == (0, 0, 0)
        assert a.check().problems == b.check().problems == []


def test_a_conflict_keeps_both_sides_and_the_later_wins(memory, new_location):
    memory.add("base", id="a")
    with quiet(new_location()) as peer:
        take(peer, exported(memory))
        peer.update("a", "theirs")
        memory.update("a", "ours")
        take(peer, exported(memory))
        assert [(v.version, v.content) for v in peer.history("a")] == [
            (1, "base"),
            (2, "theirs"),
            (3, "ours"),
        ]
        assert peer.search("theirs") == []


def test_a_purge_travels_and_no_peer_brings_the_text_back(memory, new_location):
    memory.add("secret", id="a")
    with quiet(new_location()) as peer:
        take(peer, exported(memory))
        memory.delete("a", purge=True)
        peer.update("a", "secret, edited after the purge")
        take(memory, exported(peer))
        assert json.loads(exported(memory).splitlines()[2]).keys() == {
            "id_hash",
            "born_at",
            "purged_at",
            "crc32",
        }
        memory.add("a fresh start", id="a")
        take(peer, exported(memory))
        assert [version.content for version in peer.history("a")] == ["a fresh start"]
        assert b"secret" not in exported(peer) + exported(memory)


def test_namespaces_are_exported_alone_or_together(memory, location, new_location):
    memory.add("ours", id="a")
    with quiet(location, namespace="other") as other:
        other.add("theirs", id="a")
    with quiet(new_location(), namespace="copy") as copy:
        with pytest.raises(tagwell.InputError, match="2 namespaces"):
            take(copy, exported(memory, all_namespaces=True))
        take(copy, exported(memory, all_namespaces=True), all_namespaces=True)
        take(copy, exported(memory))
        assert copy.store.namespaces() == {"copy": 1, "default": 1, "other": 1}
        assert copy.get("a").content == "ours"


@pytest.mark.slow
def test_an_archive_cut_anywhere_is_noticed_and_can_be_completed(tmp_path):
    with quiet(tmp_path / "a.db") as memory, quiet(tmp_path / "b.db") as copy:
        memory.add_many({"id": key, "content": f"apple {n}"} for n in (1, 2) for key in "ab")
        whole = exported(memory)
        for length in range(len(whole) - 1):
            with pytest.raises(tagwell.InputError, match=r"cut off|not a Tagwell archive"):
                take(copy, whole[:length])
            assert copy.search("1") == []
        take(copy, whole)
        assert state(copy) == state(memory)


def as_format_1(archive):
    """The same lines without checksums, as the first release wrote them."""
    archive = archive.replace(b':3,"tagwell_checksums":"crc32"', b":1")
    return re.sub(rb',"crc32":"\w+"', b"", archive)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:2] + lines[3:], "2 versions were written, 1 read"),
        (lambda lines: lines + lines, "more after the end"),
        (lambda lines: [lines[0].replace(b":1", b":9"), *lines[1:]], "format 9"),
        (lambda lines: [line.replace(b'"origin"', b'"x"') for line in lines], "line 3.*origin"),
        (lambda lines: [line.replace(b"pear", b"\\u0000") for line in lines], "line 4.*NUL"),
        (lambda lines: [re.sub(rb'_at":"\d+', b'_at":"9999', each) for each in lines], "year 9999"),
    ],
)
@pytest.mark.parametrize("database", ["sqlite"])
def test_a_damaged_archive_of_format_1_is_refused_with_the_cause(memory, damage, message):
    memory.add_many(["apple", "pear"])
    lines = as_format_1(exported(memory)).splitlines()
    with pytest.raises(tagwell.InputError, match=message):
        take(memory, b"\n".join(damage(lines)) + b"\n")


def eventful(memory):
    memory.add("apple", id="a", data={"n": 2**70}, expires_at="2999")
    memory.update("a", "äpple", properties={"k": 1})
    memory.add("pear", id="b", supersedes=["a"])
    memory.delete(memory.add("purged").id, purge=True)
    memory.store.namespace("other").add("plum", id="a")
    return exported(memory, all_namespaces=True)


def test_a_changed_byte_is_noticed_and_leaves_no_wrong_data(memory, new_location, database):
    whole, chance = eventful(memory), random.Random(0)
    with quiet(new_location()) as copy:
        for place in range(0, len(whole) - 1, 1 if database == "sqlite" else 29):
            damaged = bytearray(whole)
            damaged[place] ^= chance.choice([1, 2, 3, 32, 128])
            with pytest.raises(tagwell.InputError):
                take(copy, damaged, all_namespaces=True)
        take(copy, whole, all_namespaces=True)
        assert exported(copy, all_namespaces=True) == whole


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_damaged_header_does_not_make_an_archive_plain_rows(memory, tmp_path):
    whole, path = eventful(memory), tmp_path / "archive.jsonl"
    with quiet(tmp_path / "copy.db") as copy:
        for place in range(whole.index(b"\n")):
            path.write_bytes(whole[:place] + b"~" + whole[place + 1 :])
            with suppress(tagwell.InputError):
                copy.import_files([path], all_namespaces=True)
            assert copy.store.namespaces() == {}
        path.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n"))
        copy.import_files([path], all_namespaces=True)
        assert exported(copy, all_namespaces=True) == whole


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_lost_line_is_noticed_and_makes_no_old_version_current(memory, new_location):
    lines = eventful(memory).splitlines(keepends=True)
    for lost in range(len(lines)):
        with quiet(new_location()) as copy:
            with pytest.raises(tagwell.InputError):
                take(copy, b"".join(lines[:lost] + lines[lost + 1 :]), all_namespaces=True)
            assert {e.record.content for e in copy.timeline(include_past=True)} <= {"äpple", "pear"}


def test_a_purge_marker_counts_as_one_record(memory, new_location):
    for key in "ab":
        memory.delete(memory.add("secret", id=key).id, purge=True)
    memory.add("a fresh start", id="b")
    with quiet(new_location()) as copy:
        assert take(copy, exported(memory)) == tagwell.Imported(added=1, deleted=1)
        assert take(copy, exported(memory)) == tagwell.Imported(unchanged=2)


def test_a_long_history_is_restored_in_parts(memory, new_location, monkeypatch):
    monkeypatch.setattr("tagwell_engine.archive.restore.BATCH_CHARACTERS", 2000)
    monkeypatch.setattr("tagwell_engine.writing.batches.FULL", (2000, 2000))
    for edit in range(9):
        memory.add(f"edit {edit} " + "apple " * 150, id="a")
    with quiet(new_location()) as copy:
        assert take(copy, exported(memory)) == tagwell.Imported(added=1)
        assert copy.history("a") == memory.history("a")
        assert copy.check().problems == []


def test_an_export_is_one_snapshot(memory):
    memory.add("before", id="a")

    class Meddling(io.BytesIO):
        def write(self, data):
            memory.add(f"during {self.tell()}", id="a")
            return super().write(data)

    memory.export(file := Meddling())
    assert b"before" in file.getvalue()
    assert b"during" not in file.getvalue()


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_export_never_replaces_the_store(memory, location):
    with pytest.raises(tagwell.InputError, match="the store itself"):
        memory.export(location)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("archive", [None, 5, io.StringIO()])
def test_an_archive_must_be_a_path_or_a_binary_file(memory, archive):
    for call in memory.export, memory.restore:
        with pytest.raises(tagwell.InputError, match="open in binary mode"):
            call(archive)
