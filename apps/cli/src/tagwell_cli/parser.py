"""Makes Click commands of annotated functions."""

import dataclasses
import inspect
import re
from collections import Counter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click

from tagwell_cli.parameters import Argument, Command, Group, Option, UsageError

# "- buy milk" and "-5 degrees" do not match, so they are arguments.
OPTION = re.compile(r"--?[A-Za-z][\w-]*(=.*)?|-p[^\s:]+:.*", re.DOTALL)


def call(command: Command, words: list[str]) -> None:
    """Call a command's function with what the words say, or raise `UsageError`.

    Args:
        command: A function with marked parameters.
        words: The words after the command's name.
    """
    parser = _Command(command.__name__, command)
    try:
        with parser.make_context(parser.name, list(words)) as context:
            parser.invoke(context)
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None


def to_click(name: str, target: Any) -> click.Command:
    """The Click command for a function or a group."""
    if inspect.isfunction(target):
        return _Command(name, target)
    if not isinstance(target, Group):
        from tagwell_cli.from_typer import as_group

        target = as_group(target)
    default = _Command(name, target.default) if target.default else None

    def run_default(**values: Any) -> None:
        if default and not click.get_current_context().invoked_subcommand:
            default.run(**values)

    return _Group(
        name,
        [to_click(*each) for each in target.commands.items()],
        help=inspect.cleandoc(target.help),
        params=default.params if default else [],
        callback=run_default,
        invoke_without_command=default is not None,
    )


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_ignored_options(self, ctx, args)
        return super().parse_args(ctx, args)


class _Command(click.Command):
    def __init__(self, name: str, function: Command) -> None:
        self._function = function
        # A parameter can stand for several options: the fields of a dataclass, such as `Common`.
        self._bundles: dict[str, Any] = {}
        own: list[inspect.Parameter] = []
        shared: list[inspect.Parameter] = []
        for each in inspect.signature(function, eval_str=True).parameters.values():
            kind = each.annotation
            if dataclasses.is_dataclass(kind) or hasattr(kind, "__signature__"):
                self._bundles[each.name] = kind
                shared = [*inspect.signature(each.annotation).parameters.values(), *shared]
            else:
                own.append(each)
        self._defaults = {each.name: each.default for each in own + shared}
        params = [_parameter(each) for each in own + shared]
        super().__init__(name, params=params, callback=self.run, help=inspect.getdoc(function))

    def run(self, **values: Any) -> None:
        for name, value in values.items():
            if isinstance(value, tuple):
                values[name] = list(value) or self._defaults[name]
        try:
            for name, bundle in self._bundles.items():
                fields = inspect.signature(bundle).parameters
                values[name] = bundle(**{field: values.pop(field) for field in fields})
            self._function(**values)
        except UsageError as error:
            error.command = click.get_current_context().command_path
            raise

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            args = self._options_first(args)
            _refuse_ignored_options(self, ctx, args)
        return super().parse_args(ctx, args)

    def _options_first(self, words: list[str]) -> list[str]:
        """The same words with the arguments after `--`, where a leading dash is plain text."""
        options = (each for each in self.params if isinstance(each, click.Option))
        with_value = {name for each in options if not each.is_flag for name in each.opts}
        first: list[str] = []
        texts: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                texts += rest
            elif word in with_value:
                if (value := next(rest, None)) is None:
                    return [*first, word]
                first += [word, value]
            else:
                (first if OPTION.fullmatch(word) else texts).append(word)
        return [*first, "--", *texts]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        arguments = [each for each in self.params if isinstance(each, _Argument)]
        if arguments:
            with formatter.section("Arguments"):
                formatter.write_dl([(each.metavar or "", each.meaning) for each in arguments])
        super().format_options(ctx, formatter)


class _Argument(click.Argument):
    meaning = ""

    def get_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [f"{self.metavar}" if self.required else f"[{self.metavar}]"]


def _refuse_ignored_options(
    command: click.Command, context: click.Context, words: list[str]
) -> None:
    """Refuse what Click would drop in silence, such as the first of two values."""
    try:
        _, rest, order = command.make_parser(context).parse_args(list(words))
    except click.UsageError as error:
        error.ctx = context
        raise
    options = Counter(each for each in order if isinstance(each, click.Option))
    for option, times in options.items():
        if times > 1 and not (option.multiple or option.is_flag):
            context.fail(f"{option.opts[0]} takes one value, but was given {times} times.")
    # A subcommand would not see its group's options, and would use another store or namespace.
    if isinstance(command, click.Group) and options and rest:
        context.fail("A subcommand's options go after its name.")


def _parameter(parameter: inspect.Parameter) -> click.Parameter:
    annotated = get_origin(parameter.annotation) is Annotated
    kind, marker = get_args(parameter.annotation)[:2] if annotated else (parameter.annotation, None)
    if not isinstance(marker, Argument | Option):
        from tagwell_cli.from_typer import as_marker

        marker, parameter = as_marker(marker, parameter)
    if get_origin(kind) in (Union, UnionType):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    if many := get_origin(kind) is list:
        (kind,) = get_args(kind)
    settings: dict[str, Any] = {"metavar": marker.metavar, "type": _type(kind, marker)}
    settings["required"] = parameter.default is parameter.empty
    if parameter.default not in (parameter.empty, None):
        settings["default"] = parameter.default
    if isinstance(marker, Argument):
        argument = _Argument([parameter.name], nargs=-1 if many else 1, **settings)
        argument.meaning = marker.help
        return argument
    return click.Option(
        [*marker.spellings(parameter.name), parameter.name],
        help=marker.help,
        envvar=marker.envvar,
        show_envvar=marker.envvar is not None,
        show_default=kind is not bool,
        is_flag=kind is bool or None,
        multiple=many,
        **settings,
    )


def _type(kind: Any, marker: Argument | Option) -> Any:
    if get_origin(kind) is Literal:
        return click.Choice(get_args(kind))
    if isinstance(marker, Option) and (marker.min, marker.max) != (None, None):
        return (click.IntRange if kind is int else click.FloatRange)(marker.min, marker.max)
    if kind is Path:
        return click.Path(path_type=Path)
    # Not click.STRING, so that a name which is not UTF-8 reaches the command as it is.
    return click.UNPROCESSED if kind in (str, inspect.Parameter.empty) else kind
