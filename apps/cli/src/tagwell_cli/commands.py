"""Finding a command by its name: one of ours, or another distribution's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from tagwell import TagwellError, install_advice

GROUP, RAW_GROUP = "tagwell.commands", "tagwell.raw_commands"

# Each command's function, or its `Group` if it has subcommands, in the order of the help.
COMMANDS = {
    "add": "records:add",
    "add-messages": "records:add_messages",
    "update": "records:update",
    "delete": "records:delete",
    "get": "records:get",
    "history": "records:history",
    "tags": "records:tags",
    "extract": "extract:extract",
    "search": "finding:search",
    "context": "finding:context",
    "brief": "finding:brief",
    "similar": "finding:similar",
    "timeline": "finding:timeline",
    "counts": "finding:counts",
    "fields": "finding:fields",
    "import": "transfer:import_files",
    "sync": "transfer:sync",
    "export": "stores:export",
    "backup": "stores:backup",
    "status": "upkeep:status",
    "namespaces": "upkeep:namespaces",
    "retag": "upkeep:retag",
    "worker": "worker:worker",
    "check": "upkeep:check",
    "migrate": "stores:migrate",
    "erase": "stores:erase",
    "compact": "stores:compact",
    "graph": "graph:app",
    "plugins": "plugins:app",
}

# Tagwell's commands that `tagwell-server` adds, and the extra that brings each.
EXTRAS = {"mcp": "mcp", "serve": "server", "tokens": "server"}


def names() -> list[str]:
    """Every command's name. Another distribution cannot replace one of ours."""
    return list(dict.fromkeys([*COMMANDS, *sorted({*entry_points(group=GROUP).names, *EXTRAS})]))


def load(name: str) -> Any:
    """Import one command, and return its function or its `Group`."""
    if name in COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        return getattr(import_module(f"tagwell_cli.{module}"), attribute)
    points = list(entry_points(group=GROUP, name=name))
    if not points:
        raise _missing(f"the command {name!r}", EXTRAS[name])
    try:
        return points[0].load()
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and name in EXTRAS:
            raise _missing(f"the library {error.name!r}", EXTRAS[name]) from None
        cause = f"{type(error).__name__}: {error}"
        raise TagwellError(f"cannot import {name!r} from {points[0].value}: {cause}") from error


def load_raw(words: list[str]) -> tuple[Callable[[list[str]], int], list[str]] | None:
    """The command that reads these words itself, if there is one, and the words after its name."""
    if words and words[0] not in COMMANDS and not {"-h", "--help"} & set(words):
        for point in entry_points(group=RAW_GROUP):
            path = point.name.split(".")
            # Misplaced options before its name are the command's to judge as well.
            for at in range(len(words) if words[0].startswith("-") else 1):
                if words[at : at + len(path)] == path:
                    return point.load(), words[at + len(path) :] + words[:at]
    return None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failure to import a library into an error that says what to install.

    Args:
        extra: The extra of `tagwell` that brings the libraries imported in the block.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        raise _missing(f"the library {error.name!r}", extra) from None


def _missing(what: str, extra: str) -> TagwellError:
    return TagwellError(f"{what} is not installed; {install_advice(extra)}")
