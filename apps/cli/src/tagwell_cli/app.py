"""The table of commands, and how running one ends."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from tagwell.contracts.errors import TagwellError
from tagwell_cli import terminal
from tagwell_cli.parsing import TextCommand, grouped

# Each command's function, or its own Typer if it has subcommands, in the order of the help.
COMMANDS = {
    "add": "records:add",
    "update": "records:update",
    "delete": "records:delete",
    "get": "records:get",
    "history": "records:history",
    "tags": "records:tags",
    "extract": "extract:extract",
    "search": "finding:search",
    "timeline": "finding:timeline",
    "counts": "finding:counts",
    "graph": "graph:app",
    "import": "transfer:import_files",
    "export": "transfer:export",
    "status": "upkeep:status",
    "namespaces": "upkeep:namespaces",
    "retag": "upkeep:retag",
    "worker": "worker:worker",
    "check": "upkeep:check",
    "migrate": "migrate:migrate",
    "mcp": "mcp:mcp",
    "plugins": "plugins:app",
}

FAILED, PIPE_CLOSED = 1, 141


def build(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        callback=_tagwell,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in names:
        module, _, attribute = COMMANDS[name].partition(":")
        target = getattr(import_module(f"tagwell_cli.{module}"), attribute)
        if isinstance(target, typer.Typer):
            app.add_typer(target, name=name)
        else:
            app.command(name, cls=TextCommand)(grouped(target))
    return app


def run(arguments: list[str]) -> int:
    # Loading every command would cost a short one a tenth of its time.
    named = [name for name in arguments[:1] if name in COMMANDS]
    command = typer.main.get_command(build(named or COMMANDS))
    with terminal.attached():
        try:
            status = command.main(arguments, prog_name="tagwell", standalone_mode=False)
            terminal.flush()
            return status or 0
        except terminal.PipeClosed:
            return PIPE_CLOSED
        except typer.TyperException as error:
            _explain_usage(error, named)
            return error.exit_code
        except TagwellError as error:
            terminal.last_words(f"error: {error}")
        except OSError as error:
            terminal.last_words(f"error: {error.strerror or error}")
        except MemoryError:
            terminal.last_words("error: out of memory")
    return FAILED


def _explain_usage(error: typer.TyperException, named: list[str]) -> None:
    message = error.format_message()
    if message.startswith("Usage:"):
        terminal.last_words(*message.splitlines())
        return
    context = getattr(error, "ctx", None)
    path = context.command_path if context else " ".join(["tagwell", *named])
    advice = f"See '{path} --help'."
    if not named and message.startswith("No such option"):
        advice = f"A command's options go after its name. {advice}"
    terminal.last_words(f"error: {message}", advice)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        terminal.show(f"tagwell {version('tagwell-core').partition('+')[0]}")
        raise typer.Exit


def _tagwell(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """A memory store that derives its own tags from what you write."""
