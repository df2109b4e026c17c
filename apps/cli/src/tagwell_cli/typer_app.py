"""For graph.py and plugins.py, until they use `Group`."""

from typing import Any

from tagwell_cli.parameters import add_command as add_command


def for_typer(command: Any) -> Any:
    return command
