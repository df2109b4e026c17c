"""The `tagwell` command, and what another distribution needs to add a subcommand to it."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagwell_cli import terminal as terminal
    from tagwell_cli.commands import needs_extra as needs_extra
    from tagwell_cli.opening import open_store as open_store
    from tagwell_cli.opening import opened as opened
    from tagwell_cli.opening import reading as reading
    from tagwell_cli.opening import writing as writing
    from tagwell_cli.options import Common as Common
    from tagwell_cli.parameters import Argument as Argument
    from tagwell_cli.parameters import Exit as Exit
    from tagwell_cli.parameters import Group as Group
    from tagwell_cli.parameters import Option as Option
    from tagwell_cli.parameters import UsageError as UsageError
    from tagwell_cli.parameters import add_command as add_command
    from tagwell_cli.parser import call as call
    from tagwell_cli.progress import progress_bar as progress_bar

# Each public name's module. They load on first use, because every run of the command starts here.
_EXPORTS = {
    "Argument": "parameters",
    "Common": "options",
    "Exit": "parameters",
    "Group": "parameters",
    "Option": "parameters",
    "UsageError": "parameters",
    "add_command": "parameters",
    "call": "parser",
    "needs_extra": "commands",
    "open_store": "opening",
    "opened": "opening",
    "progress_bar": "progress",
    "reading": "opening",
    "writing": "opening",
}

INTERRUPTED = 130


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'tagwell_cli' has no attribute {name!r}")
    return getattr(import_module(f"tagwell_cli.{_EXPORTS[name]}"), name)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 0 done, 1 refused or failed, 2 wrong usage.

    Args:
        arguments: The words after `tagwell`. By default those of this process, which is then
            tuned for a short life.
    """
    try:
        with short_lived() if arguments is None else nullcontext():
            # Imported here because each process that `--jobs` starts imports this module again.
            from tagwell_cli.app import run

            return run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return INTERRUPTED


@contextmanager
def short_lived() -> Iterator[None]:
    """Tune this process to run one command, in the block, and then exit."""
    # Importing makes many objects and almost no cycles, so collecting early is wasted.
    gc.set_threshold(200_000)
    # numpy's BLAS threads spin while it loads, and no command needs more than one.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        yield
    finally:
        # Skips the last garbage collection, at exit.
        gc.freeze()
