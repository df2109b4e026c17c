"""How a command declares its parameters, without importing Typer."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


class Argument:
    """Marks a positional parameter: `Annotated[str, Argument(metavar="ID", help="...")]`.

    Args:
        metavar: What stands for the value in the help.
        help: One sentence for the help and the reference.
    """

    def __init__(self, *, metavar: str, help: str) -> None:
        self.metavar = metavar
        self.help = help


class Option:
    """Marks an option, as `typer.Option` does. A `bool` is a flag, and a list is repeatable.

    Args:
        *names: Its spellings. By default `--` and the parameter's name, with hyphens.
        help: One sentence for the help and the reference.
        metavar: What stands for the value in the help.
        envvar: A variable that gives the value when the option is left out.
        min: The smallest number allowed.
        max: The largest number allowed.
    """

    def __init__(
        self,
        *names: str,
        help: str,
        metavar: str | None = None,
        envvar: str | None = None,
        min: int | None = None,
        max: int | None = None,
    ) -> None:
        self.names = names
        self.help = help
        self.metavar = metavar
        self.envvar = envvar
        self.min = min
        self.max = max

    def spellings(self, parameter: str) -> tuple[str, ...]:
        return self.names or (f"--{parameter.replace('_', '-')}",)


class UsageError(Exception):
    """The command was called wrongly. It ends with the message, and exit status 2."""

    command: str | None = None


class Exit(Exception):
    """Ends a command quietly.

    Args:
        status: The exit status.
    """

    def __init__(self, status: int = 0) -> None:
        self.status = status


def flattened(command: Command) -> Command:
    """`command`, taking the fields of each group of options as keywords in place of the group.

    A group is a dataclass, or another class that declares its `__signature__`.
    """
    groups: dict[str, Any] = {}
    own: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        group = parameter.annotation
        if dataclasses.is_dataclass(group) or hasattr(group, "__signature__"):
            fields = inspect.signature(parameter.annotation).parameters
            groups[parameter.name] = group, fields
            shared = [*fields.values(), *shared]
        else:
            own.append(parameter)

    @wraps(command)
    def call(**values: Any) -> None:
        for name, (group, fields) in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields})
        command(**values)

    return with_parameters(call, [each.replace(kind=each.KEYWORD_ONLY) for each in own + shared])


def with_parameters(function: Command, parameters: list[inspect.Parameter]) -> Command:
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {each.name: each.annotation for each in parameters}
    return function
