"""Runs one command line, and turns each way that it can end into an exit status."""

import os

import click

from tagwell import TagwellError
from tagwell_cli import commands, terminal
from tagwell_cli.parameters import Exit, UsageError
from tagwell_cli.root import COMPLETION_VARIABLE, root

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
        except (terminal.PipeClosed, BrokenPipeError):
            return PIPE_CLOSED
        except UsageError as error:
            terminal.try_note(f"error: {error}", f"See '{error.command} --help'.")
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
        if instruction := os.getenv(COMPLETION_VARIABLE):
            from tagwell_cli.completion import complete

            return complete(root, instruction)
        # Not `root.main`, which has its own ways with Ctrl-C and a closed pipe.
        with root.make_context("tagwell", words) as context:
            root.invoke(context)
        return 0
    except Exit as ending:
        return ending.status
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        terminal.try_note(*error.message.splitlines())
        return WRONG_USAGE
    except click.UsageError as error:
        usage = UsageError(error.format_message())
        usage.command = error.ctx.command_path if error.ctx else "tagwell"
        raise usage from None
