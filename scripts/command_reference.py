"""Write docs/reference/commands.md from the command line's own definitions."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from tagwell_cli.options import Common
from tagwell_cli.root import root

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "commands.md"
COMMON = {field.name for field in fields(Common)}

INTRODUCTION = """\
# Commands

<!-- Written by scripts/command_reference.py: change that or a command's help, then `make docs`. -->

{index}

`serve` needs the extra `server`. Other distributions can
[add commands](../how-to/adding-a-command.md).

## Options of every command

They go after the command's name. With no namespace named, a command uses `default` unless its
section says that it covers them all. An option that is not repeatable can be given only once.

{common}

`tagwell --version` prints the version. `tagwell --install-completion` sets up tab completion for
bash, zsh or fish, and `--show-completion` prints the script instead.

## Output and exit status

Results go to standard output. Progress, warnings, errors and the next page's `--cursor` go to
standard error. With `--json` each result is one line of UTF-8 JSON, and times are ISO 8601.
Without it, control characters and direction marks in your text show as escapes such as `\\x1b`.
Colour is used only on a terminal, and `NO_COLOR` turns it off. A list shortens a long row of
properties; `get` and `--json` show them all.

| Status | Means |
|---|---|
| 0 | Done, even if nothing matched |
| 1 | Refused or failed |
| 2 | Wrong usage |
| 130, 141 | Ended by Ctrl-C, or by a closed pipe. A record is stored whole or not at all |

An argument such as `"- buy milk"` is taken as text. One that looks like an option needs `--` before
it: `tagwell search -- -rf`.

`--filter` and `--data` take JSON, so quote it for your shell: `--filter '{{"org": "Acme"}}'`.
[Filters](filters.md) lists the operators.

## Times

`WHEN` is what a person would type: `2027-03`, `"March 2027"`, `"3 to 7 June 2026"`, `"last week"`,
`2026-01-01..2026-06-30`, `2026..`. It covers the whole of the last unit named. Words need the
`chrono` plugin. `--about` and `--written` say on standard error which interval they took.

## What a command changes

| Commands | Create a store | Adopt `--profile` | Re-tag |
|---|---|---|---|
| `add`, `add-messages`, `import`, `sync` | yes | yes | briefly |
| `update`, `delete` | no | yes | briefly |
| `get`, `history`, `tags`, `search`, `context`, `brief`, `similar`, `timeline`, `counts`, `fields`, `graph` | no | no | briefly, if no `--profile` |
| `retag`, `worker`, `check --repair` | no | yes | yes |
| `migrate` | no | yes | no |
| `status`, `namespaces`, `check`, `export`, `backup`, `erase`, `compact`, `plugins`, any `--dry-run` | no | no | no |

"Briefly" means that the command answers first, then spends about a second on stale tags of inline
plugins, and says what is left. A command that opens a store of an older format migrates it first,
with a progress bar on a terminal.
"""  # noqa: E501


def commands(group: Any = root, path: str = "tagwell") -> Iterator[tuple[str, Any]]:
    """Every command and subcommand, with its full name."""
    context = click.Context(group)
    for name in group.list_commands(context) if isinstance(group, click.Group) else ():
        command = group.get_command(context, name)
        yield f"{path} {name}", command
        yield from commands(command, f"{path} {name}")


def render() -> str:
    listed = list(commands())
    index = [
        f"| [`{name.partition(' ')[2]}`](#{name.replace(' ', '-')}) | "
        f"{command.get_short_help_str(200)} |"
        for name, command in listed
    ]
    common = [each for each in listed[0][1].params if each.name in COMMON]
    introduction = INTRODUCTION.format(
        index="\n".join(["| Command | Does |", "|---|---|", *index]), common=_table(common)
    )
    return "\n".join([introduction, *(_section(name, command) for name, command in listed)])


def _section(name: str, command: Any) -> str:
    own = [each for each in command.params if each.name not in COMMON]
    arguments = [_spelling(each) for each in own if each.param_type_name == "argument"]
    usage = f"```\n{' '.join([name, *arguments])} [OPTIONS]\n```"
    return "\n\n".join(filter(None, [f"## {name}", usage, command.help, _table(own)])) + "\n"


def _table(parameters: list[Any]) -> str:
    rows = [(f"`{_spelling(each)}`", _meaning(each)) for each in parameters]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| Argument or option | Meaning |", "|---|---|", *lines]) if rows else ""


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar if parameter.required else f"[{parameter.metavar}]")
    names = ", ".join(sorted(parameter.opts, key=len))
    return names if parameter.is_flag else f"{names} {parameter.metavar}"


def help_of(parameter: Any) -> str:
    return str(parameter.help if isinstance(parameter, click.Option) else parameter.meaning)


def _meaning(parameter: Any) -> str:
    value = parameter.to_info_dict()["default"]
    default = f" Default: `{value}`." if value else ""
    variable = f" Also `{parameter.envvar}`." if parameter.envvar else ""
    return f"{help_of(parameter)}{default}{variable}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
