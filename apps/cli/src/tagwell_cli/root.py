"""`tagwell` itself: its own options, and its commands, each imported only when it is needed."""

from importlib.metadata import version

import click

from tagwell import TagwellError
from tagwell_cli import commands, terminal
from tagwell_cli.parser import to_click

COMPLETION_VARIABLE = "_TAGWELL_COMPLETE"


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return commands.names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """For a list of commands. One that cannot be loaded has the reason as its help."""
        try:
            return to_click(cmd_name, commands.load(cmd_name))
        except TagwellError as error:
            extra = commands.EXTRAS.get(cmd_name)
            return click.Command(
                cmd_name, help=f"Needs the {extra!r} extra." if extra else f"{error}"
            )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, *rest = args
        if name in commands.COMMANDS or name in commands.names():
            return name, to_click(name, commands.load(name)), rest
        if ctx.resilient_parsing:
            return None, None, rest
        from difflib import get_close_matches

        near = "".join(
            f" Did you mean {n!r}?" for n in get_close_matches(name, commands.names(), 1)
        )
        raise click.UsageError(f"No such command {name!r}.{near}", ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            ctx.fail(f"No such option: {error.option_name}. A command's options go after its name.")


@click.group(
    cls=_Root,
    invoke_without_command=True,
    no_args_is_help=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--version", "show_version", is_flag=True, help="Show the version and exit.")
@click.option("--install-completion", is_flag=True, help="Set up tab completion for your shell.")
@click.option("--show-completion", is_flag=True, help="Print the script for tab completion.")
@click.pass_context
def root(
    context: click.Context, show_version: bool, install_completion: bool, show_completion: bool
) -> None:
    """A memory store that derives its own tags from what you write."""
    if show_version:
        terminal.show(f"tagwell {version('tagwell-core')}")
    elif install_completion or show_completion:
        from tagwell_cli import completion

        if install_completion:
            terminal.note(f"wrote {completion.install(context.command)}; it works in a new shell")
        else:
            terminal.show(completion.script(context.command))
    else:
        return
    context.exit()
