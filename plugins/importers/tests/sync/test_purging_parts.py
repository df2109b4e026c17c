"""The purge of a note reaches the records that its earlier versions were stored as."""

import pytest
from support.files import write_all
from support.syncing import SECTIONS, both_databases, stored

LONGER = f"{SECTIONS}\n# Three\n\nGout.\n"


def exported(memory, tmp_path):
    memory.export(tmp_path / "archive.jsonl")
    return (tmp_path / "archive.jsonl").read_text()


def purge_note(memory, name):
    return memory.delete([id_ for id_ in stored(memory) if name in id_], purge=True)


@pytest.mark.parametrize("command", ["sync", "import_files"])
@pytest.mark.parametrize("splits", [(True, True), (False, True), (True, False, True)])
@pytest.mark.parametrize("thread", [None, "diary"])
def test_a_purge_reaches_what_a_note_no_longer_has(
    memory, vault, tmp_path, command, splits, thread
):
    write_all(vault, {"a.md": LONGER})
    for split in splits:
        getattr(memory, command)(vault, split=split, thread=thread)
        write_all(vault, {"a.md": SECTIONS})
    assert purge_note(memory, "a.md") == 2
    archive = exported(memory, tmp_path)
    assert [word in archive for word in ("Gout", "First", "Bananas")] == [False, False, True]


@both_databases
def test_a_purge_reaches_the_parts_that_a_note_had_under_other_names(memory, vault, tmp_path):
    write_all(vault, {"a.md": LONGER})
    memory.sync(vault, split=True)
    (vault / "a.md").rename(vault / "lupus.md")
    memory.sync(vault)
    write_all(vault, {"lupus.md": SECTIONS})
    memory.sync(vault)
    (vault / "lupus.md").rename(vault / "c.md")
    memory.sync(vault)
    memory.delete(thread="c.md", purge=True)
    archive = exported(memory, tmp_path)
    assert [word for word in ("Gout", "lupus", "a.md") if word in archive] == []
    assert not memory.state("tagwell.former_parts")
    assert memory.check().problems == []


def test_a_purge_spares_a_later_note_of_the_old_name_and_other_records(memory, vault, tmp_path):
    memory.add("A remark", id="a.md#9")
    memory.delete("a.md#9")
    for text in LONGER, SECTIONS:
        write_all(vault, {"a.md": text})
        memory.sync(vault, split=True)
    (vault / "a.md").rename(vault / "c.md")
    memory.sync(vault)
    for text in "# X\n\nOats\n\n# Y\n\nRye\n\n# Z\n\nSpelt", "# X\n\nOats":
        write_all(vault, {"a.md": text})
        memory.sync(vault)
    purge_note(memory, "c.md")
    archive = exported(memory, tmp_path)
    assert [word in archive for word in ("Gout", "Spelt", "A remark")] == [False, True, True]


def test_the_purge_of_a_lost_part_leaves_no_note_of_its_id(memory, vault):
    write_all(vault, {"a.md": LONGER})
    memory.sync(vault, split=True)
    write_all(vault, {"a.md": SECTIONS})
    memory.sync(vault)
    assert "a.md#3" in str(memory.state("tagwell.former_parts").items())
    memory.delete("a.md#3", purge=True)
    assert "a.md#3" not in str(memory.state("tagwell.former_parts").items())
    assert memory.check().problems == []
