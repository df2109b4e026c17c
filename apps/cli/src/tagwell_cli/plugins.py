"""`tagwell plugins`: what is installed, and writing a new one."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from tagwell import Profile
from tagwell_cli import terminal
from tagwell_cli.opening import profile_of
from tagwell_cli.options import Common
from tagwell_cli.parameters import Argument, Group


def plugins(common: Common) -> None:
    """List the installed plugins, or write a new one.

    Shows each one's version, whether the profile selects it, and why it cannot be loaded if so.
    """
    profile = profile_of(common)
    installed = profile.installed()
    terminal.show_table(
        installed,
        {
            "plugin": lambda each: each.name,
            "version": lambda each: each.version,
            "package": lambda each: each.package,
            "in profile": lambda each: (
                "deferred" if each.deferred else "yes" if each.selected else "no"
            ),
            "": lambda each: f"broken: {each.error}" if each.error else "",
        },
        common.json,
    )
    for name in sorted(set(profile.selected) - {each.name for each in installed}):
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


def schema(common: Common) -> None:
    """Print a profile's JSON Schema, for an editor, with the installed plugins' settings."""
    terminal.show_each([Profile.schema()], _indented, common.json)


def _indented(document: object) -> list[str]:
    return json.dumps(document, indent=2).splitlines()


app = Group(plugins.__doc__ or "", new, schema, default=plugins)
