"""How a command line is read."""

import pytest
from support.commands import rows, run


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", str(tmp_path / "my memory.db"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        ["tokens", "create", "u", "--namespace", "tom", "--namespace", "shared"],
        ["add", "soup", "--id=a", "--id", "b"],
        ["search", "soup", "-n5", "--limit", "6"],
        ["delete", "--thread", "a", "--thread", "b"],
        ["plugins", "--profile", "chat", "--profile", "agent"],
    ],
)
def test_an_option_with_one_value_cannot_be_repeated(words, tmp_path):
    ran = run(*words)
    assert (ran.status, "takes one value, but was given 2 times" in ran.err) == (2, True)
    assert not list(tmp_path.glob("*.db"))


def test_lists_and_flags_can_be_repeated_and_text_can_start_with_a_dash():
    (row,) = rows("add", "-p", "a:1", "- buy milk", "-pb:2", "--thread", "--", "--json")
    assert (row["content"], row["thread"]) == ("- buy milk", "--")
    assert row["properties"] == ["a:1", "b:2"]
    assert rows("add", "--id", "x", "-5 degrees")[0]["content"] == "-5 degrees"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["serch"], "Did you mean 'search'?"),
        (["--store", "a", "search", "x"], "options go after its name"),
        (["plugins", "--json", "new", "x"], "options go after its name"),
        (["search", "x", "--thread"], "requires an argument.\nSee 'tagwell search --help'"),
        (["search"], "QUERY"),
        (["graph"], "Commands:"),
        ([], "Commands:"),
        (["search", "x", "--project", "--namespace", "n"], "not both"),
    ],
)
def test_wrong_usage_says_what_is_wrong(words, message):
    ran = run(*words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_project_names_the_repository_around_the_working_folder(tmp_path, monkeypatch):
    for folder in "shop/.git", "shop/src", "blog":
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("TAGWELL_NAMESPACE", "other")
    for folder, text in ("shop/src", "soup"), ("blog", "soup too"):
        monkeypatch.chdir(tmp_path / folder)
        rows("add", text, "--project")
    monkeypatch.chdir(tmp_path / "shop")
    assert [row["content"] for row in rows("timeline", "--project")] == ["soup"]
    assert rows("timeline") == []


def test_completion_is_installed_once(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    (tmp_path / ".zshrc").write_text("alias l=ls")
    for _ in range(2):
        assert run("--install-completion").status == 0
    script = tmp_path / ".zfunc" / "_tagwell"
    assert (tmp_path / ".zshrc").read_text() == f"alias l=ls\nsource {script}\n"
    assert script.read_text().strip() == run("--show-completion").out.strip()
