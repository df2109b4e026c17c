"""`Memory.sync`: the store follows a folder, and loses nothing else."""

import io
import os
import queue
import random
import shutil
import threading
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from support.files import pdf, write_all, zipped

import tagwell
from tagwell import InputError
from tagwell_importers.notes.importers import Text
from tagwell_importers.syncing import mirror, watching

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
    monkeypatch.setattr(mirror, "time", clock)


def counts(report):
    names = "added", "updated", "deleted", "unchanged", "refused"
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def stored(memory):
    return {entry.record.id: entry.record.content for entry in memory.timeline(limit=1000)}


def described(memory):
    records = (entry.record for entry in memory.timeline(limit=1000))
    return {each.id: (each.content, each.thread, set(each.properties)) for each in records}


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
    expected = {"updated": 2, "deleted": 1, "unchanged": 1}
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
        assert described(memory) == described(fresh)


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
@pytest.mark.parametrize("split_later", [False, True])
def test_sync_takes_over_the_notes_that_were_imported(memory, vault, split, split_later):
    write_all(vault, {"c.md": "---\nid: 7\n---\nCherries", "left.md": "Leeks"})
    memory.import_files(vault, split=split, properties=["from:laptop"])
    write_all(vault, {"a.md": "Acorns"})
    options = {"split": split_later, "exclude": ["left.md"]}
    planned = counts(memory.sync(vault, dry_run=True, **options))
    report = memory.sync(vault, **options)
    assert (counts(report), report.problems) == (planned, [])
    assert sorted(stored(memory).values()) == ["Acorns", "Bananas", "Cherries", "Leeks"]
    if split == split_later:
        history = memory.history("a.md#1" if split else "a.md")
        assert [version.content for version in history] == ["Apples", "Acorns"]
        assert "from:laptop" in history[-1].properties


def test_sync_takes_over_what_an_import_left_no_origin_for(memory, vault):
    memory.import_files(vault)
    memory.state("tagwell.files").clear()
    memory.sync(vault)
    assert stored(memory) == {"a.md": "Apples", "sub/b.md": "Bananas"}


def test_an_import_leaves_synced_notes_to_sync(memory, vault):
    memory.sync(vault)
    report = memory.import_files([vault])
    assert (counts(report), report.skipped_by_reason) == ({}, {"synced notes": 2})
    assert "sync" in report.problems[0].cause


@pytest.mark.parametrize("command", ["sync", "import_files"])
def test_a_folder_s_exclusions_hold_when_it_is_read_from_above(memory, vault, command):
    write_all(vault, {"Private/diary.md": "Gout"})
    memory.sync(vault, exclude=["/Private/"])
    getattr(memory, command)(vault.parent)
    memory.import_files(vault)
    assert "Gout" not in stored(memory).values()
    assert memory.import_files(vault / "Private").added == 1


def test_an_unplugged_folder_keeps_even_a_note_that_another_has_a_copy_of(memory, vault, tmp_path):
    memory.sync(vault)
    vault.rename(tmp_path / "unplugged")
    write_all(tmp_path / "other", {"a.md": "Apples", "z.md": "Zucchini"})
    assert counts(memory.sync(tmp_path / "other")) == {"added": 1, "refused": 1}


@pytest.mark.parametrize("flag", ["dry_run", "allow_empty", "reset", "forget", "watch"])
def test_text_does_not_pass_for_a_flag(memory, vault, flag):
    memory.sync(vault)
    with pytest.raises(InputError, match=f"{flag} must be True or False"):
        memory.sync(vault, **{flag: "false"}, on_sync=lambda _: 1 / 0)


def everything_in(memory):
    scopes = "tagwell.files", "tagwell.folders", "tagwell.sync"
    return str([memory.state(scope).items() for scope in scopes])


@both_databases
@pytest.mark.parametrize("split", [False, True])
def test_a_record_that_sync_did_not_make_is_left_alone(memory, vault, split):
    id_ = "a.md#1" if split else "a.md"
    memory.add("Apples", id=id_)
    report = memory.sync(vault, split=split)
    assert (report.refused, report.problems[0].options) == (1, ("replace",))
    (vault / "a.md").unlink()
    memory.sync(vault)
    assert memory.get(id_).version == 1
    write_all(vault, {"a.md": "Acorns"})
    memory.sync(vault, replace=True)
    assert memory.get(id_).content == "Acorns"


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_an_unplugged_folder_keeps_its_notes(memory, vault, tmp_path, leaves_a_mount_point):
    memory.sync(vault)
    vault.rename(tmp_path / "unplugged")
    if leaves_a_mount_point:
        vault.mkdir()
    write_all(tmp_path / "other", {"a.md": "Anchovies"})
    assert counts(memory.sync(tmp_path / "other")) == {"refused": 1}
    assert stored(memory) == {"a.md": "Apples", "sub/b.md": "Bananas"}


@both_databases
def test_what_was_changed_in_tagwell_outlasts_the_file_s_changes(memory, vault):
    write_all(vault, {"a.md": "Apples #red #old #sour"})
    memory.sync(vault)
    memory.add("Pears", id="pears")
    memory.update("a.md", "Mine", properties=["by:me"], unset=["tags:sour"], supersedes=["pears"])
    edited = memory.update("a.md", data={"n": 1})
    (vault / "a.md").touch()
    assert (memory.sync(vault).updated, memory.get("a.md")) == (0, edited)

    write_all(vault, {"a.md": "Apricots #red #new #sour"})
    [warning] = memory.sync(vault).problems
    record = memory.get("a.md")
    assert "edited in Tagwell" in warning.cause
    assert (record.content[:8], record.supersedes, record.data) == ("Apricots", ["pears"], {"n": 1})
    assert set(record.properties) == {"title:a", "tags:red", "tags:new", "by:me"}


def test_text_that_was_edited_in_tagwell_outlasts_its_file(memory, vault):
    memory.sync(vault)
    memory.update("a.md", "Mine")
    (vault / "a.md").unlink()
    assert "is kept" in memory.sync(vault).problems[0].cause
    assert (memory.sync(vault).problems, memory.get("a.md").content) == ([], "Mine")


def test_records_from_an_archive_are_taken_over_with_their_edits(memory, vault, tmp_path):
    memory.sync(vault)
    memory.update("a.md", properties=["tags:mine"])
    memory.export(tmp_path / "archive.jsonl")
    restored = memory.store.namespace("restored")
    restored.restore(tmp_path / "archive.jsonl")
    write_all(vault, {"sub/b.md": "Bananas\nand more"})
    assert counts(restored.sync(vault)) == {"updated": 1, "unchanged": 1}
    assert "tags:mine" in restored.get("a.md").properties


def test_a_folder_s_options_are_remembered_and_move_with_it(memory, vault, tmp_path):
    write_all(vault, {"Private/diary.md": "Secret", "Drafts/d.md": "Draft"})
    memory.sync(vault, exclude=["Private/"], split=True, properties={"from": "vault"})
    assert counts(memory.sync(vault, exclude=["Drafts/"])) == {"deleted": 1, "unchanged": 2}
    assert counts(memory.sync(vault)) == counts(memory.sync()) == {"unchanged": 2}
    moved = vault.rename(tmp_path / "moved")
    assert counts(memory.sync(moved)) == counts(memory.sync()) == {"unchanged": 2}
    memory.sync(moved, reset=True)
    assert stored(memory).keys() == {"a.md", "sub/b.md", "Private/diary.md", "Drafts/d.md"}


def test_a_bare_sync_covers_each_folder_and_outlasts_a_missing_one(memory, vault, tmp_path):
    with pytest.raises(InputError, match="mirrors no folder"):
        memory.sync()
    write_all(tmp_path / "other", {"c.md": "Cherries"})
    memory.sync(vault)
    memory.sync(tmp_path / "other")
    shutil.rmtree(tmp_path / "other")
    write_all(vault, {"d.md": "Dates"})
    assert counts(memory.sync()) == {"added": 1, "unchanged": 2, "refused": 1}
    memory.sync(tmp_path / "other", forget=True)
    assert (counts(memory.sync()), len(stored(memory))) == ({"unchanged": 3}, 4)
    with pytest.raises(InputError, match="name the one"):
        memory.sync(split=True)


def test_a_folder_that_an_earlier_release_synced(memory, vault):
    memory.import_files(vault, root=vault, split=True)
    memory.state("tagwell.files").clear()
    memory.update("a.md#1", properties=["by:me"])
    old = {key: [str(vault), "/", "stamp", [f"{key}#1"]] for key in ("a.md", "sub/b.md", "purged")}
    memory.state("tagwell.sync").update(old)
    assert "did not keep its options" in memory.sync().problems[0].cause
    (vault / "sub/b.md").unlink()
    assert counts(memory.sync(vault)) == {"deleted": 1, "unchanged": 1}
    assert "by:me" in memory.get("a.md#1").properties
    assert "purged" not in everything_in(memory).replace(str(vault), "")


def test_what_an_earlier_release_left_out_is_not_read_unasked(memory, vault):
    memory.import_files(vault / "a.md", root=vault)
    memory.state("tagwell.files").clear()
    memory.state("tagwell.sync")["a.md"] = [str(vault), "/", "stamp", ["a.md"]]
    with pytest.raises(InputError, match=r"left out sub/b\.md"):
        memory.sync(vault)
    assert counts(memory.sync(vault, exclude=["sub/"])) == {"unchanged": 1}
    assert counts(memory.sync()) == {"unchanged": 1}


def test_a_zipped_vault_s_pattern_that_could_run_for_ever_is_refused(memory):
    files = {".obsidian/app.json": '{"userIgnoreFilters": ["/(a+)+$/"]}', "a" * 40 + ".md": "Text"}
    report = memory.import_files(io.BytesIO(zipped(files)), name="vault.zip")
    assert (report.added, "too intricate" in report.problems[0].cause) == (0, True)


def test_obsidian_s_excluded_files_are_left_out(memory, vault):
    settings = r'{"userIgnoreFilters": ["Private/", "/\\.draft\\.md$/"]}'
    hidden = {"private/diary.md": "Secret", "sub/c.draft.md": "Draft"}
    write_all(vault, {".obsidian/app.json": settings, "sub/Private/c.md": "Shown", **hidden})
    memory.sync(vault)
    assert stored(memory).keys() == {"a.md", "sub/b.md", "sub/Private/c.md"}


@both_databases
@pytest.mark.parametrize("split", [False, True])
def test_a_purged_note_leaves_no_name_and_stays_purged(memory, vault, split):
    write_all(vault, {"diagnosis.md": "Gout"})
    memory.sync(vault, split=split)
    memory.delete("diagnosis.md#1" if split else "diagnosis.md", purge=True)
    assert "diagnosis" not in everything_in(memory)
    assert memory.sync(vault, split=not split).skipped_by_reason == {"purged records": 1}
    (vault / "diagnosis.md").rename(vault / "renamed.md")
    assert memory.sync(vault).problems[0].options == ("restore_purged",)
    assert "Gout" not in stored(memory).values()
    assert "diagnosis" not in everything_in(memory)
    assert memory.sync(vault, restore_purged=True).added == 1


@both_databases
@pytest.mark.parametrize("edit", ["", "\nand a new line"])
@pytest.mark.parametrize("part", ["", "#1"])
def test_a_renamed_note_keeps_its_date_its_history_and_its_properties(memory, vault, edit, part):
    os.utime(vault / "a.md", (0, 1_500_000_000))
    memory.sync(vault, split=bool(part))
    memory.update(f"a.md{part}", properties=["by:me"])
    (vault / "a.md").rename(vault / "sub/apples.md").write_text(f"Apples{edit}")
    assert counts(memory.sync(vault)) == {"updated": 1, "unchanged": 1}
    record = memory.get(f"sub/apples.md{part}")
    assert record.written_at.timestamp() == 1_500_000_000
    assert set(record.properties) == {"title:apples", "folder:sub", "by:me"}
    assert memory.history(record.id)[0].properties == ["title:a"]
    (vault / "sub/apples.md").rename(vault / "a.md")
    memory.sync(vault)
    assert memory.history(f"a.md{part}")[0].properties == ["title:a"]
    assert stored(memory).keys() == {f"a.md{part}", f"sub/b.md{part}"}


def test_a_new_note_does_not_inherit_from_a_deleted_one(memory, vault):
    memory.sync(vault)
    (vault / "a.md").rename(vault / "sub/a.md").write_text("Anchovies")
    assert counts(memory.sync(vault)) == {"added": 1, "deleted": 1, "unchanged": 1}


def test_links_to_folders_are_followed_once_and_never_around_an_exclusion(memory, vault, tmp_path):
    write_all(tmp_path, {"shared/c.md": "Cherries", ".keys/k.md": "Key", "vault/Private/d.md": "D"})
    links = {"ln": "shared", "ln2": "shared", "up": ".", "k": ".keys", "p": "vault/Private"}
    for name, target in links.items():
        (vault / name).symlink_to(tmp_path / target)
    (tmp_path / "shared/back").symlink_to(vault)
    memory.sync(vault, exclude=["Private/", "ln2"])
    assert stored(memory).keys() == {"a.md", "sub/b.md", "ln/c.md"}
    (tmp_path / "shared").rename(tmp_path / "unplugged")
    assert memory.sync(vault).deleted == 0


def test_folders_are_searched_and_filtered(memory, vault):
    write_all(vault, {"Recipes/Indian/Dal.md": "Lentils"})
    memory.sync(vault)
    assert [hit.record.id for hit in memory.search("recipes", exact=True)] == [
        "Recipes/Indian/Dal.md"
    ]
    for folder in "Recipes", "Recipes/Indian":
        assert len(memory.timeline(where=[f"folder:{folder}"])) == 1


def test_a_record_knows_whether_its_file_has_changed(memory, vault):
    memory.sync(vault)
    memory.add("Mine", id="mine")
    os.utime(vault / "a.md", (0, 0))
    assert memory.file_of("a.md") == (str(vault / "a.md"), "current")
    write_all(vault, {"a.md": "Acorns"})
    (vault / "sub/b.md").unlink()
    assert [memory.file_of(id_).status for id_ in ("a.md", "sub/b.md")] == ["changed", "gone"]
    assert memory.file_of("mine") is None
