"""Reads another distribution's command that is declared with Typer's classes. Typer is not run."""

import inspect
from typing import Any

from tagwell_cli.parameters import Argument, Group, Option, add_command


def as_group(app: Any) -> Group:
    """The help and the subcommands of a `typer.Typer`."""
    group = Group(app.info.help or "")
    for each in app.registered_commands:
        add_command(group, each.callback, each.name)
    return group


def as_marker(
    marker: Any, parameter: inspect.Parameter
) -> tuple[Argument | Option, inspect.Parameter]:
    """Our marker for Typer's, or for none, and the parameter with its true default."""
    # The first argument of Typer's markers is the default, but in `Annotated` it is a spelling.
    names = [getattr(marker, "default", None)]
    if hasattr(parameter.default, "param_decls"):
        marker, names = parameter.default, []
        default = parameter.empty if marker.default is ... else marker.default
        parameter = parameter.replace(default=default)
    given = vars(marker) if marker else {}
    is_required = parameter.default is parameter.empty
    help_text = given.get("help") or ""
    if type(marker).__name__ == "ArgumentInfo" or (marker is None and is_required):
        metavar = given.get("metavar") or parameter.name.upper()
        return Argument(metavar=metavar, help=help_text), parameter
    spellings = [
        name for name in [*names, *(given.get("param_decls") or ())] if isinstance(name, str)
    ]
    settings = {key: given.get(key) for key in ("metavar", "envvar", "min", "max")}
    return Option(*spellings, help=help_text, **settings), parameter
