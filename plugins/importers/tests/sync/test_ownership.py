"""Which records a sync may take over, change and delete."""

import pytest
from support.files import write_all
from support.syncing import (
    SECTIONS,
    both_databases,
    counts,
    everything_in,
    stored,
)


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


def test_parts_that_an_import_left_are_taken_over(memory, vault):
    write_all(vault, {"a.md": SECTIONS})
    memory.import_files(vault, root=vault, split=True)
    memory.sync(vault)
    assert stored(memory).keys() == {"a.md", "sub/b.md"}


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


def test_an_unplugged_folder_keeps_even_a_note_that_another_has_a_copy_of(memory, vault, tmp_path):
    memory.sync(vault)
    vault.rename(tmp_path / "unplugged")
    write_all(tmp_path / "other", {"a.md": "Apples", "z.md": "Zucchini"})
    assert counts(memory.sync(tmp_path / "other")) == {"added": 1, "refused": 1}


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
