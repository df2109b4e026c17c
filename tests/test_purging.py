"""A purge reaches all that was meant, and nothing else."""

import io
import json
import re
from pathlib import Path

import pytest
from support.stores import all_rows, ids, is_postgres, quiet, sql

import tagwell
from tagwell_engine.store.records.purges import id_hash


def send(source, target):
    source.export(archive := io.BytesIO())
    return target.restore(io.BytesIO(archive.getvalue()))


@pytest.fixture
def bob(new_location):
    with quiet(new_location()) as memory:
        yield memory


def test_a_purge_spares_another_stores_record_with_the_same_id(memory, bob):
    bob.add("Bob's list", id="todo")
    bob.update("todo", "Bob's longer list")
    bob.add("Bob's next list", id="next", supersedes=["todo"])
    memory.add("Ann's list", id="todo")
    memory.delete("todo", purge=True)
    send(memory, bob)
    send(bob, memory)
    for each in memory, bob:
        assert [v.content for v in each.history("todo")] == ["Bob's list", "Bob's longer list"]
        assert each.get("todo").superseded_by == "next"
        assert each.check().problems == []


def test_a_purge_takes_only_its_own_versions_from_a_merged_history(memory, bob):
    bob.add("Bob's list", id="todo")
    memory.add("Ann's list", id="todo")
    send(memory, bob)
    memory.delete("todo", purge=True)
    send(memory, bob)
    assert [version.content for version in bob.history("todo")] == ["Bob's list"]
    assert ids(bob.search("Bob's list")) == ["todo"]


def test_an_old_archives_purge_erases_a_copy_but_not_a_record_made_here(memory, bob):
    lines = [
        {"tagwell_archive": 1, "namespaces": ["default"]},
        {"namespace": "default"},
        {"id": "todo", "purged_at": "2100-01-01T00:00:00Z"},
        {"id_hash": id_hash("copied"), "purged_at": "2100-01-01T00:00:00Z"},
        {"end_of_archive": True, "versions": 2},
    ]
    memory.add("Ann's", id="copied")
    send(memory, bob)
    bob.add("Bob's", id="todo")
    with pytest.warns(tagwell.TagwellWarning, match="'todo'.*kept"):
        bob.restore(io.BytesIO("\n".join(map(json.dumps, lines)).encode()))
    send(memory, bob)
    assert ids(bob.timeline()) == ["todo"]


@pytest.mark.parametrize(
    "condition",
    [
        {"where": ["user:ann"]},
        {"filter": {"user": {"$ne": "bob"}}},
        {"thread": "ann"},
        {"about": "March 2027"},
        {"without": ["pears"]},
    ],
)
def test_a_purge_by_condition_reaches_records_that_were_deleted_earlier(
    memory, location, condition
):
    for user, text in ("ann", "zqsecret on 3 March 2027"), ("bob", "pears"):
        for key in f"{user}-live", f"{user}-deleted", "reused":
            memory.add(text, id=key, properties={"user": user}, thread=user)
        memory.delete([f"{user}-deleted", *["reused"] * (user == "ann")])
    assert memory.delete(purge=True, dry_run=True, **condition) == 3
    assert memory.delete(purge=True, **condition) == 3
    assert ids(memory.deleted()) == ["bob-deleted"]
    assert [version.content for version in memory.history("reused")] == ["pears"]
    stored = (
        repr(all_rows(location)).encode() if is_postgres(location) else Path(location).read_bytes()
    )
    assert not re.search(b"zqsecret|ann-", stored)
    assert memory.check().problems == []


def test_a_purge_reaches_a_record_under_the_ids_that_it_has_had(memory, location):
    memory.add("zqsecret", id="zqname")
    memory.export(before := io.BytesIO())
    memory.rename("zqname", "second")
    memory.rename("second", "third")
    memory.add("another record", id="second")
    assert memory.delete("third", purge=True) == 1
    memory.restore(io.BytesIO(before.getvalue()))
    assert not re.search("zqsecret|zqname", repr(all_rows(location)))
    assert [version.content for version in memory.history("second")] == ["another record"]


@pytest.mark.parametrize("database", ["postgres"])
def test_compacting_rewrites_every_table(memory, location):
    files = "SELECT relname, relfilenode FROM pg_class WHERE relkind = 'r' AND relname LIKE 'tw%'"
    before = set(sql(location, files))
    memory.store.compact()
    assert before & set(sql(location, files)) == set()


def test_purged_lists_the_ids_that_an_import_must_skip(memory):
    memory.add_many({"id": key, "content": key} for key in "abcd")
    memory.delete(["a", "b"], purge=True)
    memory.delete("c")
    memory.add("again", id="b")
    assert memory.purged(["a", "b", "c", "d", "e"]) == {"a"}


@pytest.mark.parametrize("database", ["sqlite"])
def test_text_is_no_answer_to_a_yes_or_no(memory):
    memory.add("kept", id="r")
    for flag in "purge", "dry_run", "include_past":
        with pytest.raises(tagwell.InputError, match=f"{flag} must be True or False"):
            memory.delete("r", **{flag: "false"})
    with pytest.raises(tagwell.InputError, match="prune must be True or False"):
        memory.retag(prune="no")
    assert memory.existing(["r"])


def test_erasing_a_prefix_takes_its_namespaces_and_their_tokens(memory):
    store, tokens = memory.store, memory.store.state("server.tokens")
    for name in "users.ann", "users.ann.prefs", "users.anna", "users%":
        store.namespace(name).add("text")
    tokens.update(
        {
            "ann": {"namespace": "users.ann"},
            "unused": {"namespace": "users.ann.later"},
            "anna": {"namespace": "users.anna", "also_read": ["users.ann.prefs", "handbook"]},
            "all": {"namespace": None},
        }
    )
    assert (store.erase("users.ann"), store.erase(prefix="users.ann.")) == (1, 1)
    assert store.namespaces() == store.namespaces("users") == {"users%": 1, "users.anna": 1}
    assert dict(tokens) == {
        "all": {"namespace": None},
        "anna": {"namespace": "users.anna", "also_read": ["handbook"]},
    }
    assert memory.check(all_namespaces=True).problems == []
    for vague in {}, {"prefix": ""}, {"namespace": "a", "prefix": "b"}:
        with pytest.raises(tagwell.InputError):
            store.erase(**vague)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_merge_names_the_ids_that_unrelated_records_share(memory, bob, deleted):
    memory.add("Shared", id="plan")
    send(memory, bob)
    memory.update("plan", "Shared, and edited")
    bob.add("Bob's list", id="todo")
    memory.add("Ann's list", id="todo")
    if deleted:
        memory.delete("todo")
    with pytest.warns(tagwell.TagwellWarning, match="the same ids: 'todo';"):
        send(memory, bob)
    assert bob.history("todo")[0].content == "Bob's list"
