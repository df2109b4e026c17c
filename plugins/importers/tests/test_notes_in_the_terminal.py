"""`tagwell sync`, and how a note reads when it is found."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from support.commands import rows, run
from support.exports import write as write_file

from tagwell_cli import hits


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", str(tmp_path / "memory.db"))
    monkeypatch.chdir(tmp_path)


def write(name, content):
    return write_file(Path(name), content)


BOOK = f"""---
cover: https://covers.example/{"x" * 200}.jpg
author: "[[Kevin Kelly]]"
created: 2023-09-12
---
A first line.

Swarms have no leader.
"""


def test_a_note_s_hit_has_its_title_its_passage_and_its_line():
    write("vault/Books/Out of Control.md", BOOK)
    run("sync", "vault")
    heading, passage, place = run("search", "swarms").out.splitlines()
    assert heading.startswith("Out of Control  2023-09-12  author:Kevin Kelly  score")
    assert passage == "    A first line. Swarms have no leader."
    assert place == "    vault/Books/Out of Control.md:8"


def test_a_search_says_when_a_file_has_changed_or_gone():
    path = write("vault/a.md", "Swarms")
    run("sync", "vault")
    path.write_text("More\nSwarms")
    assert "vault/a.md:2  (the file has changed" in run("search", "swarms").out
    assert run("sync").out.startswith("0 added, 1 updated")
    assert rows("search", "swarms")[0]["file"]["status"] == "current"
    path.unlink()
    assert "vault/a.md  (the file is gone)" in run("search", "swarms").out


@pytest.mark.parametrize("pattern", ["", "vscode://file{path}:{line}"])
def test_in_a_terminal_the_place_is_a_link(tmp_path, monkeypatch, pattern):
    write("vault/a b\x1b.md", "One\nSwarms")
    run("sync", "vault")
    monkeypatch.setenv("TAGWELL_LINK", pattern)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(hits, "sys", SimpleNamespace(stdout=SimpleNamespace(isatty=lambda: True)))
    path = f"{tmp_path}/vault/a%20b%1B.md"
    url = f"vscode://file{path}:2" if pattern else f"file://{path}#2"
    assert f"\x1b]8;;{url}\x1b\\vault/a b\\x1b.md:2" in run("search", "swarms").out


def test_flags_that_are_left_out_do_not_change_a_folder_s_options():
    write("vault/a.md", "# One\n\nFirst\n\n# Two\n\nSecond")
    write("vault/Private/diary.md", "Secret")
    run("sync", "vault", "--split", "--exclude", "Private/")
    assert run("sync", "vault").out == run("sync").out == "0 added, 2 unchanged\n"
    assert run("sync", "vault", "--forget").status == 0
    assert "mirrors no folder" in run("sync").err
