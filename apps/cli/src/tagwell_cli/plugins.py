"""`tagwell plugins`: what is installed, and writing a new one."""

import shlex
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Annotated, Any

import typer

from tagwell.contracts.errors import ProfileError
from tagwell.contracts.plugin import Plugin
from tagwell.pipeline.host import describe, installed_plugins, load_plugins
from tagwell.pipeline.profile import PluginChoice
from tagwell_cli import terminal
from tagwell_cli.opening import profile_of
from tagwell_cli.options import Common
from tagwell_cli.parameters import Argument
from tagwell_cli.typer_app import add_command, for_typer

app = typer.Typer(subcommand_metavar="[COMMAND]")


@app.callback(invoke_without_command=True)
@for_typer
def plugins(common: Common, context: typer.Context) -> None:
    """List the installed plugins, or write a new one.

    Shows each one's version, whether the profile selects it, and why it cannot be loaded if so.
    """
    if context.invoked_subcommand:
        return
    chosen = {choice.name: choice for choice in profile_of(common).plugins}
    rows = [_described(point, chosen.get(point.name)) for point in installed_plugins()]
    terminal.show_table(
        rows,
        {
            "plugin": lambda row: row["name"],
            "version": lambda row: row["version"],
            "package": lambda row: row["package"],
            "in profile": lambda row: (
                "deferred" if row["deferred"] else "yes" if row["selected"] else "no"
            ),
            "": lambda row: f"broken: {row['error']}" if row["error"] else "",
        },
        common.json,
    )
    for name in sorted(chosen.keys() - {row["name"] for row in rows}):
        terminal.warn(f"the profile selects {name!r}, which is not installed")


def new(
    common: Common,
    name: Annotated[str, Argument(metavar="NAME", help="What profiles will call it.")],
) -> None:
    """Write a plugin package, with its tests, to ./tagwell-NAME."""
    from tagwell_cli.scaffold import write_plugin_package

    folder = write_plugin_package(name, Path())
    terminal.show_each([{"path": str(folder)}], lambda row: [row["path"]], common.json)
    terminal.note(f"install it with: pip install -e {shlex.quote(f'./{folder}')}")


add_command(app, new)


def _described(point: EntryPoint, choice: PluginChoice | None) -> dict[str, Any]:
    return {
        "name": point.name,
        "version": point.dist.version if point.dist else "0",
        "package": point.dist.name if point.dist else "",
        "selected": choice is not None,
        "deferred": bool(choice and choice.deferred),
        "error": _fault(point, choice),
    }


def _fault(point: EntryPoint, choice: PluginChoice | None) -> str | None:
    """One that is not selected is only imported: it may need settings in order to start."""
    try:
        if choice:
            load_plugins([choice])
        elif not (isinstance(found := point.load(), type) and issubclass(found, Plugin)):
            return "its entry point is not a subclass of tagwell.Plugin"
    except ProfileError as error:
        return str(error).removeprefix("plugins: ")
    except (Exception, SystemExit) as error:
        return f"it cannot be imported from {point.value}: {describe(error)}"
    return None
