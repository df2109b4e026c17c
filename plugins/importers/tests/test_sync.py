"""`Memory.sync`: the store follows a folder, and loses nothing else."""

import os
import queue
import random
import shutil
import threading
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from support.files import pdf, write_all

import tagwell
from tagwell import InputError
from tagwell_importers import sync as sync_module
from tagwell_importers import watching
from tagwell_importers.notes.importers import Text

both_databases = pytest.mark.parametrize("database", ["sqlite", "postgres"])
SECTIONS = "# One\n\nFirst.\n\n# Two\n\nSecond.\n"


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def memory(location):
    with tagwell.open(location, background=False) as memory:
        yield memory


@pytest.fixture
def vault(tmp_path):
    write_all(tmp_path / "vault", {"a.md": "Apples", "sub/b.md": "Bananas"})
    return tmp_path / "vault"


@pytest.fixture
def settled(monkeypatch):
    """Sync does not trust the stamp of a file that has only just changed."""
    clock = SimpleNamespace(time_ns=lambda: time.time_ns() + 60 * 10**9)
    monkeypatch.setattr(sync_module, "time", clock)


def counts(report):
    names = "added", "updated", "deleted", "unchanged", "refused"
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def stored(memory):
    return {entry.record.id: entry.record.content for entry in memory.timeline(limit=1000)}


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@both_databases
def test_edits_renames_and_deletions_are_followed(memory, vault):
    write_all(vault, {"c.txt": "Cherries", "d.pdf": pdf("Dates"), "rows.csv": "content\nx\n"})
    before = snapshot(vault)
    assert counts(memory.sync(vault)) == {"added": 4}
    assert snapshot(vault) == before
    write_all(vault, {"a.md": "Apricots"})
    (vault / "sub").rename(vault / "moved")
    (vault / "d.pdf").unlink()
    expected = {"added": 1, "updated": 1, "deleted": 2, "unchanged": 1}
    assert counts(memory.sync(vault, dry_run=True)) == expected
    assert stored(memory)["a.md"] == "Apples"
    assert counts(memory.sync(vault)) == expected
    assert stored(memory) == {"a.md": "Apricots", "c.txt": "Cherries", "moved/b.md": "Bananas"}


def test_any_run_of_changes_ends_as_a_fresh_sync_would(memory, vault):
    rng = random.Random(7)
    for step in range(15):
        path, other = (vault / f"{rng.choice('wxyz')}.md" for _ in range(2))
        path.write_text(SECTIONS * rng.randrange(3) + f"Step {step}" * rng.randrange(2))
        rng.choice([path.touch, path.unlink, lambda: path.replace(other)])()  # noqa: B023
        options = {"split": rng.random() < 0.5, "exclude": rng.choice([[], ["x.md"]])}
        foreseen = counts(memory.sync(vault, dry_run=True, **options))
        assert counts(memory.sync(vault, **options)) == foreseen
        fresh = memory.store.namespace(f"fresh {step}")
        fresh.sync(vault, **options)
        assert stored(memory) == stored(fresh)


def test_an_unchanged_note_is_not_read_again(memory, vault, settled, monkeypatch):
    memory.sync(vault)
    monkeypatch.setattr(Text, "parse", None)
    assert counts(memory.sync(vault)) == {"unchanged": 2}


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(memory, vault):
    memory.sync(vault)
    before = (vault / "a.md").stat()
    write_all(vault, {"a.md": "Acorns"})
    os.utime(vault / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counts(memory.sync(vault)) == {"updated": 1, "unchanged": 1}


def test_a_note_keeps_its_earliest_file_time(memory, vault):
    os.utime(vault / "a.md", (0, 1_500_000_000))
    memory.sync(vault)
    (vault / "a.md").touch()
    assert counts(memory.sync(vault)) == {"unchanged": 2}
    assert memory.get("a.md").written_at.timestamp() == 1_500_000_000


def test_the_id_is_the_path_whatever_the_note_says(memory, vault):
    write_all(vault, {"a.md": "---\nid: 7\n---\nText"})
    memory.sync(vault)
    assert memory.get("a.md").properties == ["title:a", "id:7"]


@both_databases
def test_only_what_came_from_the_folder_is_deleted(memory, vault, tmp_path):
    write_all(tmp_path / "other", {"c.md": "Cherries", "a.md": "Another"})
    own = {"mine.md": "Mine", "a.md#1": "A remark on a.md"}
    memory.add_many({"id": id_, "content": content} for id_, content in own.items())
    memory.sync(vault)
    report = memory.sync(tmp_path / "other")
    assert counts(report) == {"added": 1, "refused": 1}
    assert "another namespace" in report.problems[0].cause
    (vault / "a.md").unlink()
    memory.sync(vault)
    assert stored(memory) == {**own, "sub/b.md": "Bananas", "c.md": "Cherries"}


def test_a_folder_may_move(memory, vault, settled, tmp_path):
    memory.sync(vault)
    moved = vault.rename(tmp_path / "moved")
    (moved / "a.md").unlink()
    assert counts(memory.sync(moved)) == {"deleted": 1, "unchanged": 1}


def test_parts_that_an_import_left_are_taken_over(memory, vault):
    write_all(vault, {"a.md": SECTIONS})
    memory.import_files(vault, root=vault, split=True)
    memory.sync(vault)
    assert stored(memory).keys() == {"a.md", "sub/b.md"}


def test_a_record_that_was_deleted_by_hand_comes_back(memory, vault, settled):
    memory.sync(vault)
    memory.delete("a.md")
    assert counts(memory.sync(vault)) == {"added": 1, "unchanged": 1}


def test_a_note_that_cannot_be_read_keeps_its_record(memory, vault):
    memory.sync(vault)
    write_all(vault, {"a.md": b"caf\xe9", "c.md": "Cherries"})
    (vault / "sub/b.md").unlink()
    (vault / "sub/b.md").symlink_to("/no/such/disk/b.md")
    assert counts(memory.sync(vault)) == {"added": 1, "refused": 1}
    assert stored(memory) == {"a.md": "Apples", "sub/b.md": "Bananas", "c.md": "Cherries"}


def test_a_missing_or_empty_folder_does_not_empty_the_store(memory, vault):
    memory.sync(vault)
    shutil.rmtree(vault)
    with pytest.raises(InputError, match="does not exist"):
        memory.sync(vault)
    write_all(vault, {".DS_Store": "x"})
    for exclude in [], ["*"]:
        with pytest.raises(InputError, match="--allow-empty"):
            memory.sync(vault, exclude=exclude)
    assert len(stored(memory)) == 2
    assert counts(memory.sync(vault, allow_empty=True)) == {"deleted": 2}


def test_notes_under_a_mount_point_are_kept_while_it_is_unmounted(memory, vault, monkeypatch):
    is_mount = os.path.ismount
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda p: is_mount(p) or str(p).endswith("sub"))
        memory.sync(vault)
    (vault / "sub/b.md").unlink()
    with pytest.raises(InputError, match="is not mounted"):
        memory.sync(vault)


def test_an_interrupted_sync_loses_track_of_no_record(memory, vault, monkeypatch):
    def ingest_and_stop(self, drafts, **_):
        self.add_many({"id": draft.id, "content": draft.content} for draft in drafts)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(tagwell.Memory, "ingest", ingest_and_stop)
        memory.sync(vault)
    (vault / "a.md").unlink()
    memory.sync(vault)
    assert stored(memory) == {"sub/b.md": "Bananas"}


def test_a_watch_tries_again_while_the_store_is_locked(monkeypatch):
    monkeypatch.setattr(watching, "RETRY_SECONDS", 0)
    sync, warnings = Mock(side_effect=[tagwell.StoreError("locked"), "report"]), []
    assert watching.persistently(sync, threading.Event(), warnings.append) == "report"
    assert warnings == ["locked"]


def test_watching_follows_a_save_by_renaming_and_outlasts_the_folder(memory, vault, tmp_path):
    events, stop = queue.Queue(), threading.Event()
    options = {"watch": stop, "on_sync": events.put, "on_problem": events.put}
    watcher = threading.Thread(target=memory.sync, args=[vault], kwargs=options)

    def wait_for(condition):
        while not condition(events.get(timeout=120)):
            pass

    watcher.start()
    try:
        wait_for(lambda _: len(stored(memory)) == 2)
        write_all(vault, {".a.md.tmp": "Apricots"})
        (vault / ".a.md.tmp").replace(vault / "a.md")
        wait_for(lambda _: stored(memory)["a.md"] == "Apricots")
        away = vault.rename(tmp_path / "away")
        wait_for(lambda event: "nothing was changed" in str(event))
        (away / "sub/b.md").unlink()
        away.rename(vault)
        wait_for(lambda _: stored(memory) == {"a.md": "Apricots"})
    finally:
        stop.set()
        watcher.join()
    assert [version.deleted for version in memory.history("a.md")] == [False, False]


@pytest.mark.parametrize("split", [False, True])
def test_notes_that_were_imported_before_get_one_warning(memory, vault, split):
    memory.import_files(vault, split=split)
    [warning] = memory.sync(vault).problems
    assert "an earlier import also stored 2 of its notes" in warning.cause
    assert (memory.sync(vault).problems, len(stored(memory))) == ([], 4)
