"""Two additions to Typer: groups of options, and arguments that begin with a dash."""

import dataclasses
import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from typer.core import TyperCommand, TyperOption

OPTION = re.compile(r"--?[A-Za-z][\w-]*(=.*)?|-p[^\s:]+:.*", re.DOTALL)


class TextCommand(TyperCommand):
    """Takes "- buy milk" or "-5 degrees" as an argument, since no option looks like that."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {
            name
            for parameter in self.params
            if isinstance(parameter, TyperOption) and not parameter.is_flag
            for name in parameter.opts
        }
        options: list[str] = []
        texts: list[str] = []
        rest = iter(args)
        for word in rest:
            if word == "--":
                texts += rest
            elif word in with_value:
                if (value := next(rest, None)) is None:
                    return super().parse_args(ctx, [*options, word])
                options += [word, value]
            else:
                (options if OPTION.fullmatch(word) else texts).append(word)
        return super().parse_args(ctx, [*options, "--", *texts])


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them again."""
    groups: dict[str, Any] = {}
    own: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = group = parameter.annotation
            shared = [*inspect.signature(group).parameters.values(), *shared]  # type: ignore[arg-type]
        else:
            own.append(parameter)

    @wraps(command)
    def call(**values: Any) -> None:
        for name, group in groups.items():
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            values[name] = group(**fields)
        command(**values)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own + shared]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call
