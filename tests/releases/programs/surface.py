"""Lists every public name, parameter, command and flag of the Tagwell that runs it."""

import inspect
import re
import typing
from importlib.metadata import entry_points

from transcript import command, finish, note

import tagwell
import tagwell.testing


def parameters(function):
    """How each parameter may be passed: by which position, and whether it may be left out."""
    found = {}
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD and typing.get_origin(each.annotation) is typing.Unpack:
            keys = typing.get_args(each.annotation)[0].__annotations__
            found |= {key: {"optional": True} for key in keys}
        elif each.name != "self":
            found[each.name] = {"optional": True} if each.default is not each.empty else {}
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                found[each.name]["position"] = position
    return found


def members(value):
    inherited = dir(list) + dir(Exception)
    names = [name for name in dir(value) if name[0] != "_" and name not in inherited]
    names += getattr(value, "__dataclass_fields__", ())
    return {
        name: parameters(member) if inspect.isroutine(member) else {}
        for name in names
        for member in [getattr(value, name, None)]
    }


def flags(*path):
    text = command(*path, "--help")[1]
    options, _, commands = text.partition("\nOptions:")[2].partition("\nCommands:")
    spellings = " ".join(re.findall(r"^  (-.*?)(?:  |$)", options, re.M))
    found = {" ".join(path): dict.fromkeys(re.findall(r"(?<!\S)--?[a-z][\w-]*", spellings), True)}
    for name in re.findall(r"^  ([a-z]\S*)", commands, re.M):
        found |= flags(*path, name)
    return found


with tagwell.open("surface.db", background=False) as memory:
    python = {"open": {"open": parameters(tagwell.open)}, "graph": members(memory.graph)}
    for name in tagwell.__all__:
        value = memory if name == "Memory" else getattr(tagwell, name)
        python.setdefault(name, members(value) if name == "Memory" or type(value) is type else {})
note("python", python)
note("conformance", dict.fromkeys(dir(tagwell.testing.Conformance), True))
note("commands", flags())
note("plugins", dict.fromkeys(entry_points(group="tagwell.plugins").names, True))
finish()
