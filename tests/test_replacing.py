"""An export or a backup replaces only an earlier one of its kind."""

import pytest
from support.stores import quiet

import tagwell


@pytest.fixture
def mine(memory):
    memory.add("mine", id="a")
    memory.store.namespace("other").add("more")
    return memory


def refused(path, cause, write):
    before = path.read_bytes()
    with pytest.raises(tagwell.InputError, match=cause):
        write(path)
    assert path.read_bytes() == before


def test_another_store_or_a_document_is_not_replaced_unasked(mine, tmp_path):
    with quiet(work := tmp_path / "work.db") as other:
        other.add("theirs")
    (notes := tmp_path / "notes.md").write_text("# Notes")
    refused(work, "not an archive", mine.export)
    refused(notes, "not an archive", mine.export)
    refused(work, "another store", mine.store.backup)
    refused(notes, "not a backup", mine.store.backup)
    assert mine.export(notes, overwrite=True).records == 1
    assert mine.store.backup(work, overwrite=True) == work


def test_an_archive_is_replaced_only_by_one_that_covers_as_much(mine, tmp_path):
    for _ in range(2):
        mine.export(good := tmp_path / "good.jsonl", all_namespaces=True)
    refused(good, "holds the namespace 'default'", mine.store.namespace("typo").export)
    refused(good, "holds the namespace 'other'", mine.export)
    with quiet(tmp_path / "new.db") as empty:
        refused(good, "would be empty", lambda path: empty.export(path, all_namespaces=True))


def test_a_backup_is_replaced_until_it_has_become_a_store_of_its_own(mine, tmp_path):
    copy = tmp_path / "copy.db"
    for _ in range(2):
        mine.store.backup(copy)
        with quiet(copy) as reader:
            assert reader.get("a")
    with quiet(tmp_path / "other.db") as other:
        refused(copy, "another store", other.store.backup)
    with quiet(copy) as writer:
        writer.add("only here")
    refused(copy, "another store", mine.store.backup)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("place", [5, b"bytes", "a\0b"])
def test_a_place_that_is_no_path_gets_our_own_error(mine, place):
    for call in tagwell.Store, mine.export, mine.restore, mine.store.backup:
        with pytest.raises(tagwell.InputError):
            call(place)
    for call in mine.export, mine.restore, mine.store.backup:
        with pytest.raises(tagwell.InputError):
            call(None)


@pytest.mark.filterwarnings("ignore:records that were made in different stores")
def test_another_store_s_archive_is_not_replaced(mine, tmp_path):
    with quiet(tmp_path / "work.db") as other:
        other.add("theirs", id="a")
        other.export(theirs := tmp_path / "work.jsonl")
    refused(theirs, "another store's records", mine.export)
    mine.restore(theirs)
    assert mine.export(theirs).versions == 2


def test_a_store_s_own_archive_is_replaced_after_an_erasure(mine, tmp_path):
    mine.export(own := tmp_path / "own.jsonl")
    mine.store.erase("default")
    mine.add("a fresh start")
    assert mine.export(own).records == 1
