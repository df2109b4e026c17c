"""docs/reference/commands.md is current, and everything in it has help."""

import runpy
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[3] / "scripts"
reference = runpy.run_path(str(SCRIPTS / "command_reference.py"))
COMMANDS = dict(reference["commands"]())


def test_the_page_is_current():
    assert reference["PAGE"].read_text(encoding="utf-8") == reference["render"](), "run `make docs`"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_each_of_its_options_has_help(name):
    command = COMMANDS[name]
    assert command.help
    assert [each.name for each in command.params if not reference["help_of"](each)] == []
    flags = [each for each in command.params if getattr(each, "is_flag", False)]
    assert [each.name for each in command.params if not each.metavar and each not in flags] == []


@pytest.mark.parametrize("name", [name for name in COMMANDS if COMMANDS[name].params])
def test_a_command_takes_the_common_options(name):
    spellings = {spelling for each in COMMANDS[name].params for spelling in each.opts}
    assert spellings >= {"--store", "--profile", "--namespace", "--project", "--json"}
