"""A folder's remembered options, and what it excludes."""

import io
import shutil

import pytest
from support.files import write_all, zipped
from support.syncing import (
    counts,
    everything_in,
    stored,
)

from tagwell import InputError


@pytest.mark.parametrize("command", ["sync", "import_files"])
def test_a_folder_s_exclusions_hold_when_it_is_read_from_above(memory, vault, command):
    write_all(vault, {"Private/diary.md": "Gout"})
    memory.sync(vault, exclude=["/Private/"])
    getattr(memory, command)(vault.parent)
    memory.import_files(vault)
    assert "Gout" not in stored(memory).values()
    assert memory.import_files(vault / "Private").added == 1


@pytest.mark.parametrize("flag", ["dry_run", "allow_empty", "reset", "forget", "watch"])
def test_text_does_not_pass_for_a_flag(memory, vault, flag):
    memory.sync(vault)
    with pytest.raises(InputError, match=f"{flag} must be True or False"):
        memory.sync(vault, **{flag: "false"}, on_sync=lambda _: 1 / 0)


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
