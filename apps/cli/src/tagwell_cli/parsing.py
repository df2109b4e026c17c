"""Reads a plain, correct command line without Typer, whose start-up costs more than a search.

Anything else, such as a mistake or `--help`, is left to Typer, which has the messages.
"""

import inspect
import os
import re
from collections.abc import Collection
from typing import Any, get_args

from tagwell_cli.parameters import Argument, Command, Option

OPTION = re.compile(r"--?[A-Za-z][\w-]*(=.*)?|-p[^\s:]+:.*", re.DOTALL)
NUMBER = re.compile(r"[0-9]{1,18}")


class NeedsTyper(Exception):
    """The command line is not a plain, correct one."""


def split(words: list[str], with_value: Collection[str]) -> tuple[list[list[str]], list[str]]:
    """Separate the options, each with its value, from the positional arguments.

    "- buy milk" and "-5 degrees" are arguments, since no option looks like that.
    """
    options: list[list[str]] = []
    texts: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            texts += rest
        elif word in with_value and (value := next(rest, None)) is not None:
            options.append([word, value])
        elif OPTION.fullmatch(word):
            options.append([word])
        else:
            texts.append(word)
    return options, texts


def parse(command: Command, words: list[str]) -> dict[str, Any]:
    """The keywords that Typer would call a flattened command with, or raise `NeedsTyper`."""
    values: dict[str, Any] = {}
    positional: list[inspect.Parameter] = []
    named: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        values[name] = parameter.default
        match get_args(parameter.annotation):
            case _, Argument():
                positional.append(parameter)
            case _, Option() as option:
                named |= dict.fromkeys(option.spellings(name), parameter)
                if option.envvar and (text := os.environ.get(option.envvar)):
                    _assign(values, parameter, text)
            case _:
                raise NeedsTyper
    flags = {name for name, each in named.items() if get_args(each.annotation)[0] is bool}
    options, texts = split(words, named.keys() - flags)
    for name, *value in options:
        if name in flags:
            values[named[name].name] = True
        elif value:
            _assign(values, named[name], *value)
        else:
            raise NeedsTyper
    for parameter, text in zip(positional, texts, strict=False):
        _assign(values, parameter, text)
    if len(texts) > len(positional) or inspect.Parameter.empty in values.values():
        raise NeedsTyper
    return values


def _assign(values: dict[str, Any], parameter: inspect.Parameter, text: str) -> None:
    kind, marker = get_args(parameter.annotation)
    if kind in (str, str | None):
        values[parameter.name] = text
    elif kind == list[str] | None:
        values[parameter.name] = [*(values[parameter.name] or ()), text]
    elif kind is int and NUMBER.fullmatch(text) and marker.max is None:
        if int(text) < (marker.min or 0):
            raise NeedsTyper
        values[parameter.name] = int(text)
    else:
        raise NeedsTyper
