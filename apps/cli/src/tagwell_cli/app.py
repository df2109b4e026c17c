"""Runs one command line, and turns each way that it can end into an exit status."""

import inspect

from tagwell import TagwellError
from tagwell_cli import commands, parsing, terminal
from tagwell_cli.parameters import Exit, UsageError, flattened

FAILED, WRONG_USAGE, PIPE_CLOSED = 1, 2, 141


def run(words: list[str]) -> int:
    if raw := commands.load_raw(words):
        command, rest = raw
        return command(rest)
    with terminal.attached():
        try:
            status = _dispatch(words)
            terminal.flush()
            return status
        except terminal.PipeClosed:
            return PIPE_CLOSED
        except UsageError as error:
            command_path = error.command or f"tagwell {words[0]}"
            terminal.try_note(f"error: {error}", f"See '{command_path} --help'.")
            return WRONG_USAGE
        except TagwellError as error:
            terminal.try_note(f"error: {error}")
        except OSError as error:
            terminal.try_note(f"error: {error.strerror or error}")
        except MemoryError:
            terminal.try_note("error: out of memory")
    return FAILED


def _dispatch(words: list[str]) -> int:
    try:
        if _run_without_typer(words):
            return 0
        from tagwell_cli import typer_app

        return typer_app.run(words)
    except Exit as ending:
        return ending.status


def _run_without_typer(words: list[str]) -> bool:
    """Run the command if `parsing` can read its words, and say whether it could."""
    if not words or words[0] not in commands.COMMANDS:
        return False
    command = commands.load(words[0])
    if not inspect.isfunction(command):
        return False
    command = flattened(command)
    try:
        values = parsing.parse(command, words[1:])
    except parsing.NeedsTyper:
        return False
    command(**values)
    return True
