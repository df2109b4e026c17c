"""Each command, as a person and as a program would use it."""

import os

import pytest
from support.commands import rows, run

RECORD_KEYS = {"id", "content", "properties", "thread", "written_at", "version"}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(autouse=True)
def store(location, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", location)
    return location


@pytest.fixture
def notes():
    for name, text, org, day in [
        ("a", "Acme's contracts renew on 1 March 2027.", "Acme", "2026-09-14"),
        ("b", "Lunch was soup.", "Acme", "2026-09-15"),
        ("c", "The contract ended on 5 February 2027.", "Globex", "2026-10-01"),
    ]:
        rows("add", text, "--id", name, "-p", f"org:{org}", "--written-at", day, "--thread", "t")


def ids(found):
    return [row["id"] for row in found]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_record_from_its_first_version_to_its_purge():
    [added] = rows("add", "Old words", "-p", "org:Acme", "-p", "tier:gold", "--id", "x")
    assert added.keys() == RECORD_KEYS
    [updated] = rows("update", "x", "New contracts", "-p", "org:Globex", "--unset", "tier")
    assert (updated["version"], updated["properties"]) == (2, ["org:Globex"])
    assert rows("get", "x") == [updated]
    first, _ = rows("history", "x")
    assert rows("get", "x", "--as-of", first["changed_at"]) == [added]
    assert ids(rows("search", "contract")) == ["x"]
    assert rows("delete", "x") == [{"deleted": 1, "purged": False}]
    assert run("get", "x") == (1, "", "error: there is no record with the id 'x'\n")
    assert "version 3, deleted" in run("history", "x").out
    assert run("delete", "x", "--purge").out == "purged 1 record\n"
    assert run("history", "x").status == 1


def test_add_prints_the_id_alone_and_reads_standard_input():
    record_id = run("add", "-", stdin=b"\xef\xbb\xbfone\n\ntwo\r\n").out.strip()
    assert rows("get", record_id)[0]["content"] == "one\n\ntwo"


@pytest.mark.parametrize("text", ["- buy pears", "-5 degrees", "--- notes ---", "-p is a flag"])
def test_text_may_begin_with_a_dash(text):
    [record] = rows("add", text, "-pa:b")
    assert (record["content"], record["properties"]) == (text, ["a:b"])


def test_text_that_looks_like_an_option_goes_after_two_dashes():
    assert run("add", "--force").status == 2
    assert run("add", "--json", "--", "--force").rows[0]["content"] == "--force"


def test_tags_say_which_plugin_made_them(notes):
    tags = rows("tags", "a")
    [interval] = [tag for tag in tags if tag["kind"] == "interval"]
    assert (interval["plugin"], interval["start"]) == ("chrono", "2027-03-01T00:00:00Z")
    assert all(tag["plugin_version"] for tag in tags)
    assert "1 March 2027: 2027-03-01 up to 2027-03-02" in run("tags", "a").out


def test_search_filters(notes):
    assert set(ids(rows("search", "contract", "--exact"))) == {"a", "c"}
    assert ids(rows("search", "contract", "--where", "org:Globex")) == ["c"]
    assert ids(rows("search", "contract", "--about", "March 2027")) == ["a"]
    assert ids(rows("search", "contract", "--written", "2026-10")) == ["c"]
    assert run("search", "zebra") == (0, "", "no records match\n")


def test_records_around_a_hit_or_a_record(notes):
    for command in ["search", "soup", "--exact"], ["get", "b"]:
        [row] = rows(*command, "--around", 1)
        assert (ids(row["before"]), ids(row["after"])) == (["a"], ["c"])
        assert "| c: The contract ended" in run(*command, "--around", 1).out


def test_timeline_says_how_it_read_the_time(notes):
    ran = run("timeline", "--about", "2027", "--written", "2026..", "--json")
    assert ids(ran.rows) == ["c", "a"]
    assert ran.err.splitlines() == [
        "--about was taken as 2027-01-01 up to 2028-01-01 (UTC)",
        "--written was taken as 2026-01-01 onwards (UTC)",
    ]
    assert "mentions 5 February 2027" in run("timeline", "--about", "2027").out


@pytest.mark.parametrize("command", [["timeline"], ["search", "contract soup"]])
def test_the_cursor_on_standard_error_leads_to_the_next_page(notes, command):
    first = run(*command, "--limit", 2, "--json")
    rest = rows(*command, "--limit", 2, "--cursor", first.err.split()[-1])
    assert first.rows + rest == rows(*command, "--limit", 10**30)
    assert len(rest) == 1


def test_counts_and_histogram(notes):
    assert rows("counts", "--label", "org") == [
        {"property": "org:Acme", "records": 2},
        {"property": "org:Globex", "records": 1},
    ]
    assert [row["records"] for row in rows("timeline", "--histogram", "month")] == [2, 1]
    lines = run("timeline", "--histogram", "month").out.splitlines()
    assert [line.split() for line in lines[1:]] == [
        ["2026-09", "2", "#" * 40],
        ["2026-10", "1", "#" * 20],
    ]


def test_a_whole_thread_is_deleted(notes):
    assert run("delete", "--thread", "t").out == "deleted 3 records\n"
    assert rows("status")[0]["records"] == 0


def test_namespaces_by_option_and_environment(notes, monkeypatch):
    rows("add", "Other soup", "--namespace", "other", "--id", "z")
    monkeypatch.setenv("TAGWELL_NAMESPACE", "other")
    assert ids(rows("search", "soup")) == ["z"]
    assert rows("namespaces") == [
        {"namespace": "default", "records": 3},
        {"namespace": "other", "records": 1},
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["get", "x"],
        ["search", "x"],
        ["timeline"],
        ["status"],
        ["namespaces"],
        ["check"],
        ["retag"],
        ["export", "-"],
        ["update", "x", "text"],
        ["delete", "x"],
        ["add", " "],
        ["add", "text", "-p", "no colon"],
        ["add", "text", "--written-at", "no time"],
        ["add", "text", "--profile", "no-such-profile"],
        ["add", "text", "--namespace", " "],
        ["add", "text", "--expires-at", "no time"],
        ["add", "text", "--data", "NaN"],
        ["add", "text", "--supersedes", "x"],
        ["compact"],
        ["import", "no-such-file.jsonl"],
    ],
)
def test_a_refusal_creates_no_store(arguments, tmp_path):
    ran = run(*arguments)
    assert (ran.status, ran.out, ran.err[:7]) == (1, "", "error: ")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["serch", "x"],
        ["search"],
        ["search", "x", "--limit", "0"],
        ["search", "x", "--limit"],
        ["search", "two", "words"],
        ["--json", "status"],
        ["update", "x"],
        ["delete"],
        ["delete", "x", "--thread", "t"],
        ["extract"],
        ["import", "-", "--map", "colour=x"],
        ["import", "-", "--encoding", "rot13"],
    ],
)
def test_wrong_usage_is_status_2(arguments):
    ran = run(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert "--help" in ran.err


def test_version():
    assert run("--version").out.startswith("tagwell 0.")


def test_extract_needs_no_store(tmp_path):
    [result] = rows("extract", "Renewals, last week", "--profile", "chat", "--written-at", "2027")
    assert {"renewal"} <= {tag.get("term") for tag in result["tags"]}
    assert [tag["start"][:7] for tag in result["tags"] if "start" in tag] == ["2026-12"]
    assert rows("extract", "")[0]["tags"] == []
    assert list(tmp_path.iterdir()) == []


def test_extract_gives_one_result_for_each_record_in_order():
    lines = b'{"content": "cats", "note": 1}\nbroken\n{"content": "the"}\n{"content": "dogs"}\n'
    ran = run("extract", "--file", "-", "--json", stdin=lines)
    assert [[tag["term"] for tag in row["tags"]] for row in ran.rows] == [["cat"], [], [], ["dog"]]
    assert [bool(row["errors"]) for row in ran.rows] == [False, True, False, False]
    assert (ran.status, "standard input, line 2" in ran.err) == (1, True)


def test_plugins_new_writes_a_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("plugins", "new", "shout").out == "tagwell-shout\n"
    assert (tmp_path / "tagwell-shout" / "pyproject.toml").is_file()
    assert run("plugins", "new", "shout").status == 1


@pytest.mark.usefixtures("notes")
def test_the_timeline_takes_a_query_and_an_order():
    assert ids(rows("timeline", "--query", "contracts")) == ["a", "c"]
    assert ids(rows("timeline", "--by", "mentioned")) == ["c", "a"]
    assert ids(rows("timeline", "--reverse")) == ["c", "b", "a"]


def test_the_environment_names_the_profile_and_the_data_folder_holds_the_store(monkeypatch):
    monkeypatch.delenv("TAGWELL_STORE")
    monkeypatch.setenv("TAGWELL_PROFILE", "chat")
    rows("add", "apples")
    [status] = rows("status")
    assert (status["profile"], status["records"]) == ("chat", 1)
    assert status["store"].startswith(os.environ["XDG_DATA_HOME"])
