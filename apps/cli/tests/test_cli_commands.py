"""Commands from other distributions, really installed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import rows, run

from tagwell_cli import commands

GUIDE = Path(__file__).parents[3] / "docs" / "how-to" / "adding-a-command.md"

GROUP = """
from typing import Annotated

from tagwell_cli import Argument, Common, Group, UsageError, add_command, needs_extra, terminal

def say(common: Common, text: Annotated[str, Argument(metavar="TEXT", help="Words.")]) -> None:
    '''Say it.'''
    if text == "nothing":
        raise UsageError("say something")
    terminal.show(f"{common.namespace_name}: {text}")

def draw() -> None:
    with needs_extra("art"):
        import no_such_library

app = Group("Talk.", say)
add_command(app, draw)
"""

WITH_TYPER = """
from typing import Annotated

import typer

from tagwell_cli import Common, add_command

def say(
    common: Common,
    text: Annotated[str, typer.Argument()],
    times: Annotated[int, typer.Option("--times", "-t", min=1)] = 1,
    end: str = typer.Option("!"),
    loud: bool = False,
) -> None:
    print(common.namespace_name, text * times + end, loud, flush=True)

app = typer.Typer(help="Talk.")
add_command(app, say)
"""

RAW = """
def run(words):
    print(words, flush=True)
    return 0
"""


@pytest.fixture
def install(distributions):
    def install(source, entry_points, group="tagwell.commands"):
        distributions.install("outside", source, entry_points=entry_points, group=group)

    return install


def test_the_guide_s_command_works(install):
    (source,) = re.findall(r"^```python\n(.*?)^```", GUIDE.read_text("utf-8"), re.M | re.S)
    install(source, {"latest": "latest"})
    for day in 1, 2:
        rows("add", f"Day {day}", "--written-at", f"2026-01-0{day}")
    assert [row["content"] for row in rows("latest", "--count", 1)] == ["Day 2"]
    assert re.search(r"latest +Show the records", run("--help").out)


def test_a_group_has_the_common_options_and_the_usual_errors(install):
    install(GROUP, {"talk": "app"})
    assert run("talk", "say", "- hello", "--namespace", "n") == (0, "n: - hello\n", "")
    usage = "error: say something\nSee 'tagwell talk say --help'.\n"
    assert run("talk", "say", "nothing") == (2, "", usage)
    missing = run("talk", "draw")
    assert missing.status == 1
    assert re.search(r"'no_such_library' is not installed.* 'art' extra", missing.err)


def test_a_group_may_be_declared_with_typer(install):
    pytest.importorskip("typer")
    install(WITH_TYPER, {"talk": "app"})
    assert run("talk", "say", "ho", "-t", 2, "--loud") == (0, "default hoho! True\n", "")
    assert run("talk", "say", "ho", "-t", 0).status == 2


def test_a_broken_command_costs_no_other_and_cannot_replace_ours(install):
    install("raise RuntimeError('no luck')", {"broken": "app", "add": "app"})
    assert run("add", "soup").status == 0
    assert "search" in run("--help").out
    broken = run("broken")
    assert (broken.status, "RuntimeError: no luck" in broken.err) == (1, True)


def test_a_command_that_is_not_installed_names_its_extra(monkeypatch):
    monkeypatch.setitem(commands.EXTRAS, "paint", "art")
    ran = run("paint", "--colour", "red")
    assert (ran.status, "'art' extra" in ran.err) == (1, True)
    assert re.search(r"paint +Needs the 'art' extra", run("--help").out)


def test_a_raw_command_gets_its_words_unread(install):
    install(RAW, {"robot.go": "run"}, group="tagwell.raw_commands")
    command = [sys.executable, "-m", "tagwell", "robot", "go", "--anything", "x"]
    assert subprocess.check_output(command, text=True) == "['--anything', 'x']\n"
    assert run("--store", "s", "robot", "go", "x").out.startswith("['x', '--store', 's']")
    assert run("robot", "stop").status == 2
