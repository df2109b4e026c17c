"""The store follows a folder through edits, moves and interruptions."""

import os
import random
import shutil

import pytest
from support.files import pdf, write_all
from support.syncing import (
    SECTIONS,
    both_databases,
    counts,
    described,
    snapshot,
    stored,
)

import tagwell
from tagwell import InputError
from tagwell_importers.notes.importers import Text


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


def test_a_folder_may_move(memory, vault, settled, tmp_path):
    memory.sync(vault)
    moved = vault.rename(tmp_path / "moved")
    (moved / "a.md").unlink()
    assert counts(memory.sync(moved)) == {"deleted": 1, "unchanged": 1}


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
