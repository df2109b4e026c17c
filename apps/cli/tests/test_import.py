"""`tagwell import`, `sync` and `export`, from files to the store."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import rows, run


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(autouse=True)
def files(location, tmp_path, monkeypatch):
    """Works in an empty folder beside the store."""
    monkeypatch.setenv("TAGWELL_STORE", location)
    (tmp_path / "files").mkdir()
    monkeypatch.chdir(tmp_path / "files")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def imported(*arguments, **options):
    [counts] = rows("import", *arguments, **options)
    return {effect: number for effect, number in counts.items() if number}


def stored(key="content", *options):
    return [row[key] for row in rows("timeline", "--limit", 1000, *options)]


def lines(*contents):
    return "".join(json.dumps({"content": content}) + "\n" for content in contents)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_good_rows_are_stored_and_each_bad_one_is_reported():
    text = lines("one") + '{"content": \n\n{"content": "x", "tags": ["a"]}\n' + lines("a\0", "two")
    ran = run("import", write("a.jsonl", text))
    assert (ran.status, ran.out, stored()) == (1, "2 added, 3 refused\n", ["one", "two"])
    broken, tagged, nul = ran.err.splitlines()
    assert broken.startswith("error: a.jsonl, line 2: not valid JSON")
    assert "line 4" in tagged
    assert "--map properties=tags" in tagged
    assert "line 5: content holds a NUL" in nul


def test_a_long_run_of_the_same_fault_is_summed_up():
    ran = run("import", write("a.jsonl", '{"text": "x"}\n' * 1000), "--json")
    assert ran.rows[0]["refused"] == 1000
    assert ran.err.splitlines()[100:] == ["a.jsonl: the same for 900 more rows, up to line 1000"]


def test_rows_without_ids_are_not_duplicated_and_twins_stay_two():
    assert imported(write("a.jsonl", lines("yes", "no", "yes"))) == {"added": 3}
    assert imported("a.jsonl", "./a.jsonl") == {"unchanged": 3}
    resaved = "\ufeff" + lines("new", "yes", "no", "yes", "yes").replace("\n", "\r\n")
    assert imported("-", stdin=resaved.encode()) == {"added": 2, "unchanged": 3}
    assert imported("a.jsonl", "--thread", "another") == {"added": 3}


def test_a_changed_row_with_an_id_is_updated():
    imported(write("a.csv", "id,content\n1,one\n2,two\n"))
    changed = write("a.csv", "id,content\n1,one\n2,deux\n")
    assert imported(changed) == {"updated": 1, "unchanged": 1}
    assert rows("get", "2")[0]["version"] == 2


def test_an_id_that_comes_twice_is_not_passed_over_in_silence():
    ran = run("import", write("a.csv", "id,content\n1,one\n1,uno\n"))
    assert (ran.status, stored()) == (0, ["uno"])
    assert "line 3: its id came earlier" in ran.err


def test_columns_are_mapped_kept_and_ignored():
    write("a.csv", 'Key,Body,Sent,Tags,Author,Secret\n7,Hi,03/04/2027,"x, y",Ann,pin\n')
    options = ["--map", "content=body", "--map", "Key=id", "--map", "written_at=Sent"]
    refused = run("import", "a.csv", *options, "--ignore", "tags")
    assert (refused.status, "no field 'Author', 'Secret'" in refused.err) == (1, True)
    options += ["--map", "properties=Tags", "--keep", "author", "--ignore", "Secret"]
    imported("a.csv", *options, "--time-format", "%d/%m/%Y", "-p", "from:crm")
    [record] = rows("get", "7")
    assert record["properties"] == ["Tags:x", "Tags:y", "Author:Ann", "from:crm"]
    assert record["written_at"] == "2027-04-03T00:00:00Z"


def test_what_search_prints_can_be_imported():
    rows("add", "Some soup", "-p", "a:b", "--thread", "t")
    found = run("search", "soup", "--json", "--explain").out.encode()
    assert imported("-", "--namespace", "copy", stdin=found) == {"added": 1}
    assert rows("timeline", "--namespace", "copy") == rows("timeline")


def test_a_folder_gives_its_documents_and_says_what_it_skipped():
    for name in "a.md", "sub/a.md", "B.TXT", ".hidden.md", ".git/c.md", "photo.png":
        write(f"notes/{name}", f"Text of {name}")
    write("notes/rows.csv", "content\nA row\n")
    write("notes/binary.txt", b"\x89\x00\x01")
    Path("notes/loop").symlink_to(".")
    ran = run("import", "notes")
    assert sorted(stored()) == ["A row", "Text of B.TXT", "Text of a.md", "Text of sub/a.md"]
    assert ran.status == 1
    for name in ".hidden.md", ".git", "photo.png", "loop", "binary.txt":
        assert name in ran.err


def test_a_document_is_known_by_its_path_from_any_folder(monkeypatch):
    imported(write("notes/a.md", "First"))
    assert imported(write("other/a.md", "Another")) == {"added": 1}
    monkeypatch.chdir("notes")
    assert imported(write("a.md", "Second")) == {"updated": 1}
    assert imported(".") == {"unchanged": 1}


def test_with_a_root_a_folder_can_move():
    write("old/sub/a.md", "Text")
    imported("old", "--root", "old")
    shutil.move("old", "new")
    assert imported("new", "--root", "new") == {"unchanged": 1}
    assert stored("id") == ["sub/a.md"]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_changed_document_leaves_no_stale_parts():
    def import_sections(count, *options):
        text = "".join(f"# Part {number}\n\nText.\n\n" for number in range(1, count + 1))
        imported(write("a.md", text), "--root", ".", *options)
        return stored("id")

    assert import_sections(2) == ["a.md"]
    assert import_sections(12, "--split") == [f"a.md#{number}" for number in range(1, 13)]
    assert set(stored("thread")) == {"a.md"}
    rows("delete", "a.md#5")
    assert import_sections(2, "--split") == ["a.md#1", "a.md#2"]
    assert import_sections(3, "--split", "--thread", "t") == ["a.md#1", "a.md#2", "a.md#3"]
    assert import_sections(3) == ["a.md"]


def test_a_document_that_is_refused_keeps_its_parts_and_one_that_is_emptied_does_not():
    imported(write("a.md", "# One\n\nText.\n\n# Two\n\nText."), "--split")
    assert run("import", write("a.md", b"# One\n\ncaf\xe9"), "--split").status == 1
    assert len(stored()) == 2
    assert "holds no records" in run("import", write("a.md", ""), "--split").err
    assert stored() == []


def test_a_missing_file_refuses_the_whole_import():
    assert run("import", write("a.jsonl", lines("one")), "b.jsonl").status == 1
    assert "there is no store" in run("status").err


def test_an_archive_keeps_its_namespaces_unless_one_is_named(new_location):
    rows("add", "one", "--id", "a")
    rows("update", "a", "uno")
    rows("add", "two", "--namespace", "other")
    assert rows("export", "all.jsonl") == [{"records": 2, "versions": 3}]
    copy = ["--store", new_location()]
    assert imported("all.jsonl", write("b.txt", "three"), *copy) == {"added": 3}
    assert rows("history", "a", *copy) == rows("history", "a")
    assert stored("content", "--namespace", "other", *copy) == ["two"]
    assert run("import", "all.jsonl", "--namespace", "third", *copy).status == 1
    piped = run("export", "-", "--namespace", "other").out.encode()
    assert imported("-", "--namespace", "third", *copy, stdin=piped) == {"added": 1}


def test_a_cut_off_archive_is_noticed():
    rows("add", "one")
    whole = run("export", "-").out
    ran = run("import", write("cut.jsonl", whole[: whole.rindex("{")]), write("b.txt", "two"))
    assert ran.status == 1
    assert "cut off" in ran.err
    assert "the files after it were not read" in ran.err


@pytest.mark.slow
def test_a_large_import_runs_on_several_processes():
    write("a.jsonl", lines(*(f"Renewals number {number}" for number in range(6000))))
    assert imported("a.jsonl", "--jobs", 2) == {"added": 6000}
    assert rows("search", "5999")[0]["content"] == "Renewals number 5999"


def test_data_and_facts_that_change_survive_a_round_trip():
    old = {
        "id": "old",
        "content": "Soup",
        "data": {"n": [1, 2.5, None]},
        "expires_at": "2099-01-01",
    }
    new = {"id": "new", "content": "Stew", "supersedes": "old"}
    imported(write("a.json", json.dumps([old, new])))
    printed = run("timeline", "--include-past", "--json").out.encode()
    imported("-", "--namespace", "copy", "--extra", "ignore", stdin=printed)
    [copy] = rows("get", "old", "--namespace", "copy")
    assert (copy["data"], copy["superseded_by"]) == (old["data"], "new")
    assert copy["expires_at"] == "2099-01-01T00:00:00Z"


@pytest.mark.parametrize("option", [("--format", "cvs"), ("--map", "x"), ("--encoding", "utf-9")])
def test_a_bad_option_is_a_usage_error_and_makes_no_store(option):
    assert run("import", write("a.md", "Text"), *option).status == 2
    assert "there is no store" in run("status").err


def test_sync_mirrors_a_folder_and_a_dry_run_makes_no_store():
    for name in "a.md", "drafts/b.md", ".obsidian/app.json":
        write(f"vault/{name}", f"Text of {name}")
    assert run("sync", "vault", "--dry-run").out == "2 added\n"
    assert "there is no store" in run("status").err
    ran = run("sync", "vault", "--exclude", "drafts", "-p", "from:vault")
    assert (ran.status, ran.out, ran.err, stored("id")) == (0, "1 added\n", "", ["a.md"])
    shutil.rmtree("vault")
    assert run("sync", "vault").status == 1
    assert stored("id") == ["a.md"]


def test_a_synced_note_is_found_by_what_it_says_about_itself():
    write("vault/Sourdough.md", "---\naliases: [Levain]\n---\nMix flour and water. #baking")
    write("vault/Log.md", "Sourdough failed: sourdough needs warmth, says the levain book.")
    write("vault/Trip.md", '---\nstart: 2026-06-10\nend: 2026-06-14\nwith: "[[Ann Lee]]"\n---\n')
    rows("sync", "vault")
    for query, first in [
        ("sourdough", "Sourdough.md"),
        ("levain", "Sourdough.md"),
        ("Lee", "Trip.md"),
    ]:
        assert rows("search", query)[0]["id"] == first
    assert stored("id", "--where", "tags:baking") == ["Sourdough.md"]
    assert stored("id", "--about", "2026-06-12") == ["Trip.md"]


def test_watch_reports_each_change_and_ends_quietly():
    write("vault/a.md", "Text")
    command = [sys.executable, "-m", "tagwell", "sync", "vault", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "1 added\n"
            Path(write("b.md", "More")).rename("vault/b.md")
            assert process.stdout.readline() == "1 added, 1 unchanged\n"
        finally:
            process.terminate()
    assert process.returncode == 0
