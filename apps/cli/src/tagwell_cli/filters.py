"""An option for each of `tagwell.Filters`, so that a new filter needs no change here."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, get_args, get_origin

import tagwell
from tagwell_cli.options import json_value
from tagwell_cli.parameters import Option

METAVARS = {
    "where": "LABEL:VALUE",
    "about": "WHEN",
    "written": "WHEN",
    "without": "WORD",
    "timezone": "ZONE",
}

_DECLARED = {name: get_args(hint) for name, hint in tagwell.Filters.__annotations__.items()}
_JSON = [name for name, (kind, _) in _DECLARED.items() if kind == Mapping[str, Any] | None]


def _signature(names: Iterable[str]) -> inspect.Signature:
    parameters = []
    for name in names:
        kind, help_text = _DECLARED[name]
        metavar = "JSON" if name in _JSON else METAVARS.get(name, "NAME")
        annotation: Any = Annotated[str | None, Option(metavar=metavar, help=help_text)]
        if kind is bool:
            annotation = Annotated[bool, Option(help=help_text)]
        elif get_origin(kind) is Iterable:
            option = Option(metavar=metavar, help=f"{help_text} Repeatable.")
            annotation = Annotated[list[str] | None, option]
        default = False if kind is bool else None
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
            )
        )
    return inspect.Signature(parameters)


class Filters(dict[str, Any]):
    """The filters that were given, as keywords for a lookup."""

    __signature__ = _signature(_DECLARED)

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            if value not in (None, False):
                self[name] = json_value(value, f"--{name}") if name in _JSON else value


class Conditions(Filters):
    """The filters of `delete`, which always reaches past records."""

    __signature__ = _signature(name for name in _DECLARED if name != "include_past")

    def __bool__(self) -> bool:
        """A time zone alone is no condition."""
        return bool(self.keys() - {"timezone"})
