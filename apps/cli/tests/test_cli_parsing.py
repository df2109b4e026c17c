"""A command line that is read without Typer means just what Typer would make of it."""

import random
from functools import wraps

import pytest
import typer

from tagwell_cli import commands, parsing, typer_app
from tagwell_cli.parameters import flattened

VALUES = [
    "",
    "0",
    "3",
    "007",
    "2000",
    "-1",
    "٣",
    "a:b",
    "two words",
    "- x",
    "-",
    "--",
    "é\n",
    "\udcff",
]


@pytest.mark.parametrize("name", ["add", "update", "delete", "get", "search", "timeline", "retag"])
def test_both_parsers_give_the_same_values(name, monkeypatch):
    flat = flattened(commands.load(name))
    calls = []
    recorder = wraps(flat)(lambda **values: calls.append(values))
    by_typer = typer.main.get_command(typer_app.build({name: recorder}))
    flags = [flag for each in by_typer.commands[name].params for flag in each.opts if "-" in flag]
    chance = random.Random(name)
    read = 0
    for _ in range(300):
        monkeypatch.setenv("TAGWELL_STORE", chance.choice(["", "from-the-environment"]))
        pieces = [
            chance.choice([[flag], [flag, value], [flag, value], [f"{flag}={value}"], [value]])
            for flag in chance.choices(flags, k=chance.randrange(4))
            for value in [chance.choice(VALUES)]
        ]
        pieces.insert(chance.randrange(4), chance.choices(VALUES, k=chance.randrange(2)))
        words = [word for piece in pieces for word in piece]
        try:
            values = parsing.parse(flat, words)
        except parsing.NeedsTyper:
            continue
        by_typer.main([name, *words], standalone_mode=False)
        assert values == calls.pop(), words
        read += 1
    assert read >= 30
