"""The commands as a Typer application, which gives help, completion and usage errors."""

import inspect
from collections.abc import Iterable
from importlib.metadata import version
from itertools import chain
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand, TyperOption

from tagwell import TagwellError
from tagwell_cli import commands, parsing, terminal
from tagwell_cli.parameters import (
    Argument,
    Command,
    Option,
    UsageError,
    flattened,
    with_parameters,
)


def run(words: list[str]) -> int:
    # Only the command that is named is imported.
    named = [name for name in words[:1] if name in commands.COMMANDS or name in commands.names()]
    app = build({name: commands.load(name) for name in named} or every_command())
    try:
        status = typer.main.get_command(app).main(words, "tagwell", standalone_mode=False)
    except typer.Abort:
        raise TagwellError("cancelled") from None
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):
            terminal.try_note(*message.splitlines())
            return error.exit_code
        if not named and message.startswith("No such option"):
            message += ". A command's options go after its name."
        context = getattr(error, "ctx", None)
        usage = UsageError(message)
        usage.command = context.command_path if context else " ".join(["tagwell", *named])
        raise usage from None
    return status or 0


def every_command() -> dict[str, Any]:
    """All commands by name. One that cannot be loaded has the reason as its help."""
    found = {}
    for name in commands.names():
        try:
            found[name] = commands.load(name)
        except TagwellError as error:
            extra = commands.EXTRAS.get(name)
            found[name] = typer.Typer(help=f"Needs the {extra!r} extra." if extra else str(error))
    return found


def build(targets: dict[str, Any]) -> typer.Typer:
    app = typer.Typer(
        callback=_tagwell,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, target in targets.items():
        if isinstance(target, typer.Typer):
            app.add_typer(target, name=name)
        else:
            add_command(app, target, name)
    return app


def add_command(app: typer.Typer, command: Command, name: str | None = None) -> None:
    """Add a subcommand to a group.

    Args:
        app: The group.
        command: A function whose parameters are marked with `Option` or `Argument`, or are
            dataclasses of options, such as `Common`. Its docstring is its help.
        name: The subcommand's name; by default, the function's.
    """
    app.command(name, cls=_TextCommand)(for_typer(command))


def for_typer(command: Command) -> Command:
    """`command` flattened, with Typer's own markers in place of ours."""
    flat = flattened(command)
    return with_parameters(flat, list(_translated(inspect.signature(flat).parameters.values())))


def _translated(parameters: Iterable[inspect.Parameter]) -> Iterable[inspect.Parameter]:
    for parameter in parameters:
        match get_args(parameter.annotation):
            case kind, Argument() as ours:
                marker = typer.Argument(**vars(ours))
            case kind, Option() as ours:
                settings = {key: value for key, value in vars(ours).items() if key != "names"}
                marker = typer.Option(*ours.spellings(parameter.name), **settings)
            case _:
                yield parameter
                continue
        yield parameter.replace(annotation=Annotated[kind, marker])


class _TextCommand(TyperCommand):
    """Takes text that begins with a dash as an argument, and names itself in a `UsageError`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {
            name
            for parameter in self.params
            if isinstance(parameter, TyperOption) and not parameter.is_flag
            for name in parameter.opts
        }
        options, texts = parsing.split(args, with_value)
        words = list(chain(*options))
        if options and options[-1] == [words[-1]] and words[-1] in with_value:
            # The last option lacks its value, and would take "--" for it.
            return super().parse_args(ctx, words)
        return super().parse_args(ctx, [*words, "--", *texts])

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            error.command = ctx.command_path
            raise


def _show_version(asked: bool) -> None:
    if asked:
        terminal.show(f"tagwell {version('tagwell-core')}")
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
