"""Filters, facts that change, and removing or copying what a store holds."""

import pytest
from support.commands import rows, run

import tagwell
from tagwell_cli.filters import Filters

DAY = "2026-06-10"


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(autouse=True)
def store(location, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", location)
    with tagwell.open(location, profile="chat", background=False) as memory:
        memory.add("Dana lives in Oslo.", id="oslo", properties={"priority": 1})
        memory.add("Dana has a draft plan.", id="draft", properties={"priority": 5})
        memory.add("Dana flew last Friday.", id="flew", properties={"priority": 10}, written_at=DAY)
    return location


def ids(*arguments):
    return sorted(row["id"] for row in rows(*arguments))


def test_every_filter_of_the_api_is_an_option():
    assert list(Filters.__signature__.parameters) == list(tagwell.Filters.__annotations__)


@pytest.mark.parametrize("command", [["search", "Dana"], ["timeline"]])
def test_filter_and_without(command):
    important = ["--filter", '{"priority": {"$gte": 5}}']
    assert ids(*command, *important) == ["draft", "flew"]
    assert ids(*command, *important, "--without", "drafts") == ["flew"]


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("{priority: 3}", 2, "--filter takes JSON"),
        ('{"a": 1, "a": 2}', 2, "the same key twice"),
        ("[" * 100_000, 2, "--filter takes JSON"),
        ('{"priority": {"$over": 3}}', 1, "$gte"),
        ("{}", 1, "condition"),
        ("null", 1, "condition"),
    ],
    ids=["unquoted", "repeated", "deep", "operator", "empty", "null"],
)
def test_a_bad_filter_deletes_nothing(text, status, message):
    ran = run("delete", "--filter", text)
    assert (ran.status, message in ran.err) == (status, True), ran.err
    assert len(ids("timeline")) == 3


def test_deleting_by_condition_with_a_dry_run_first():
    command = ["delete", "--filter", '{"priority": {"$lt": 10}}']
    assert run(*command, "--dry-run").out == "would delete 2 records\n"
    assert rows(*command, "--dry-run") == [{"deleted": 2, "purged": False, "dry_run": True}]
    assert run(*command).out == "deleted 2 records\n"
    assert run("delete", "--written", DAY, "--purge").out == "purged 1 record\n"
    assert ids("timeline") == []


def test_a_superseded_or_expired_record_is_past():
    assert ids("similar", "Dana lives in Bergen.", "--limit", 1) == ["oslo"]
    rows("add", "Dana lives in Bergen.", "--id", "bergen", "--supersedes", "oslo")
    assert ids("search", "lives") == ["bergen"]
    assert "superseded by bergen" in run("search", "lives", "--include-past").out
    assert "expired 2020-01-01" in run("update", "bergen", "--expires-at", "2020-01-01").out
    assert ids("search", "lives") == []
    rows("update", "bergen", "--clear", "expires-at", "--clear", "supersedes")
    assert ids("search", "lives") == ["bergen", "oslo"]


def test_data_is_kept_exactly_until_it_is_cleared():
    text = '{"n": 123456789012345678901234567890, "list": [1.5, null, "\\u001b"]}'
    rows("add", "Numbers.", "--id", "n", "--data", text)
    rows("update", "n", "Other numbers.")
    assert f"data {text}" in run("get", "n").out
    assert run("update", "n", "--data", "NaN").status == 1
    assert run("update", "n", "--data", "1", "--clear", "data").status == 2
    assert "data" not in rows("update", "n", "--clear", "data")[0]


def test_a_hit_shows_what_its_relative_date_meant():
    assert "last Friday (5 June 2026)" in run("search", "flew").out


def test_a_list_shortens_a_long_row_of_properties_and_get_does_not():
    rows("add", "Crowded.", "--id", "c", *(f"-pn:{number}" for number in range(20)))
    assert "n:13  n:14  (+5 more)" in run("search", "crowded").out
    assert "n:10" in run("get", "c").out


def test_context_prints_its_text_or_its_json():
    [packed] = rows("context", "When did Dana fly?", "--max-tokens", 200, "--where", "priority:10")
    assert (packed["ids"], 0 < packed["tokens"] <= 200) == (["flew"], True)
    shown = run("context", "When did Dana fly?", "--where", "priority:10").out
    assert shown.rstrip("\n") == packed["text"].rstrip("\n")
    assert run("context", "zebra") == (0, "", "no record is relevant\n")


@pytest.mark.parametrize("answer", [b"", b"n\n", b"\xff\n"])
def test_erase_needs_a_namespace_and_a_yes(answer):
    assert run("erase", "--yes").status == 2
    refused = run("erase", "--namespace", "default", stdin=answer)
    assert (refused.status, "its 3 records" in refused.err) == (1, True)
    assert len(ids("timeline")) == 3


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_backup_erase_and_compact(tmp_path):
    rows("add", "Other.", "--namespace", "other")
    [copy] = rows("backup", tmp_path / "copy.db")
    assert run("erase", "--namespace", "other", stdin=b"y\n").out == "erased 1 record\n"
    assert rows("erase", "--namespace", "default", "--yes")[0]["erased"] == 3
    assert "no namespace named 'default'" in run("erase", "--namespace", "default").err
    assert rows("compact")[0].keys() == {"bytes_before", "bytes_after"}
    assert rows("namespaces") == []
    assert ids("search", "Oslo", "--store", copy["path"]) == ["oslo"]
