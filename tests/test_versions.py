"""Version checks, pages of history, deleted records, renaming, and a record's UTC offset."""

import io
import os
import time
import tracemalloc
from datetime import datetime, timedelta

import pytest
from support.stores import ids, quiet

import tagwell


def test_if_version_refuses_a_write_to_a_record_that_has_changed(memory):
    memory.add("one", id="r", if_version=0)
    memory.update("r", "two", if_version=1)
    for stale in (
        lambda: memory.add("x", id="r", if_version=0),
        lambda: memory.add("x", id="new", if_version=1),
        lambda: memory.update("r", "x", if_version=1),
        lambda: memory.delete("r", if_version=1),
        lambda: memory.delete("r", purge=True, if_version=1),
    ):
        with pytest.raises(tagwell.ConflictError):
            stale()
    assert memory.delete(["r"], purge=True, if_version={"r": 1}) == 0
    assert memory.delete("r", if_version=2) == memory.delete("r", purge=True, if_version=3) == 1


@pytest.mark.parametrize("reverse", [False, True])
def test_history_comes_in_pages(memory, reverse):
    for number in range(5):
        memory.add(f"text {number}", id="r")
    seen, cursor = [], None
    for _ in range(3):
        page = memory.history("r", limit=2, cursor=cursor, reverse=reverse)
        seen, cursor = seen + page, page.next_cursor
    assert (cursor, page.total) == (None, 5)
    assert [version.version for version in seen] == sorted(range(1, 6), reverse=reverse)


def test_a_page_of_history_reads_only_its_own_versions(memory):
    for _ in range(20):
        memory.add("text", id="r", data=os.urandom(100_000).hex())
    tracemalloc.start()
    memory.history("r", limit=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * 200_000


def test_deleted_records_are_listed_latest_first(memory):
    memory.add_many({"id": key, "content": f"text {key}"} for key in "abcde")
    memory.delete(["a", "b", "c", "d"])
    memory.add("back", id="a")
    memory.delete("b", purge=True)
    first = memory.deleted(1)
    rest = memory.deleted(5, cursor=first.next_cursor)
    assert [each.content for each in first + rest] == ["text d", "text c"]
    assert rest.next_cursor is None
    assert first[0].changed_at == memory.history("d")[-1].changed_at


def test_a_renamed_record_keeps_its_history_and_its_place_in_a_chain(memory):
    memory.add("secret " * 200, id="a")
    memory.update("a", "second")
    memory.add("newer", id="n", supersedes=["a"])
    assert memory.rename("a", "b").superseded_by == "n"
    assert [version.content[:6] for version in memory.history("b")] == ["secret", "second"]
    assert [version.content for version in memory.history("a")] == [""]
    assert (memory.deleted(), memory.purged(["a"])) == ([], set())
    with pytest.raises(tagwell.InputError, match="already a record"):
        memory.rename("b", "n")
    assert memory.rename("b", "a").content == "second"
    assert ids(memory.search("second", include_past=True)) == ["a"]
    assert memory.check().problems == []


@pytest.fixture
def in_california(monkeypatch):
    monkeypatch.setenv("TZ", "PST8")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("in_california")
def test_a_naive_time_is_local_and_a_record_stamped_now_has_the_machines_offset(memory):
    soon = datetime.now() + timedelta(hours=2)  # noqa: DTZ005
    record = memory.add("parking", expires_at=soon)
    assert ids(memory.search("parking")) == [record.id]
    assert record.written_at.utcoffset() == timedelta(hours=-8)


def test_a_record_keeps_its_offset_through_history_and_an_archive(memory, new_location):
    memory.add("one", id="r", written_at=datetime.fromisoformat("2026-03-04T18:00-08:00"))
    memory.add("two", id="r")
    memory.update("r", written_at=datetime.fromisoformat("2026-03-05T07:30+05:30"))
    memory.export(archive := io.BytesIO())
    with quiet(new_location()) as copy:
        copy.restore(io.BytesIO(archive.getvalue()))
        assert [version.to_json()["written_at"] for version in copy.history("r")] == [
            "2026-03-04T18:00:00-08:00",
            "2026-03-04T18:00:00-08:00",
            "2026-03-05T07:30:00+05:30",
        ]
