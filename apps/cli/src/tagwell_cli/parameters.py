"""How a command is declared: its parameters, its group, and the ways in which it can end."""

from collections.abc import Callable

Command = Callable[..., None]


class Argument:
    """Marks a positional parameter: `Annotated[str, Argument(metavar="ID", help="...")]`.

    Args:
        metavar: What stands for the value in the help.
        help: One sentence for the help and the reference.
    """

    def __init__(self, *, metavar: str, help: str) -> None:
        self.metavar = metavar
        self.help = help


class Option:
    """Marks an option. A `bool` is a flag, a list is repeatable, and any other is given once.

    Args:
        *names: Its spellings. By default `--` and the parameter's name, with hyphens.
        help: One sentence for the help and the reference.
        metavar: What stands for the value in the help.
        envvar: A variable that gives the value when the option is left out.
        min: The smallest number allowed.
        max: The largest number allowed.
    """

    def __init__(
        self,
        *names: str,
        help: str,
        metavar: str | None = None,
        envvar: str | None = None,
        min: int | None = None,
        max: int | None = None,
    ) -> None:
        self.names = names
        self.help = help
        self.metavar = metavar
        self.envvar = envvar
        self.min = min
        self.max = max

    def spellings(self, parameter: str) -> tuple[str, ...]:
        return self.names or (f"--{parameter.replace('_', '-')}",)


class Group:
    """A command that has subcommands.

    Args:
        help: Its help. The first sentence is shown in lists of commands.
        *commands: Its subcommands, each named after its function. `add_command` takes a name.
        default: What to run when no subcommand is named.
    """

    def __init__(self, help: str, *commands: Command, default: Command | None = None) -> None:
        self.help = help
        self.default = default
        self.commands: dict[str, Command] = {}
        for each in commands:
            add_command(self, each)

    def command(self, name: str) -> Callable[[Command], Command]:
        """A decorator that adds a subcommand.

        Args:
            name: The subcommand's name.
        """
        return lambda function: self.commands.setdefault(name, function)


def add_command(app: Group, command: Command, name: str | None = None) -> None:
    """Add a subcommand to a group.

    Args:
        app: The group.
        command: A function whose parameters are marked with `Option` or `Argument`, or are
            dataclasses of options, such as `Common`. Its docstring is its help.
        name: The subcommand's name; by default, the function's, with hyphens.
    """
    app.command(name or command.__name__.strip("_").replace("_", "-"))(command)


class UsageError(Exception):
    """The command was called wrongly. It ends with the message, and exit status 2."""

    command = "tagwell"


class Exit(Exception):
    """Ends a command quietly.

    Args:
        status: The exit status.
    """

    def __init__(self, status: int = 0) -> None:
        self.status = status
