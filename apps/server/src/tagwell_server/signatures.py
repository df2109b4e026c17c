"""A function's parameters as a pydantic model, so that an operation is described only once."""

import inspect
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Union,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
)

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic_core import ErrorDetails

JSON_SCALARS = (str, int, float, bool, NoneType)
REQUIRED = inspect.Parameter.empty


class Parameter(NamedTuple):
    name: str
    annotation: Any
    default: Any
    description: str | None


def arguments_model(
    name: str,
    function: Callable[..., Any],
    config: ConfigDict,
    *,
    leave_out: Iterable[str] = (),
    types: Mapping[str, Any] | None = None,
) -> type[BaseModel]:
    """A model with a field for each parameter of `function` that JSON can carry.

    Args:
        name: The model's name in a schema.
        function: Its annotations give the types, and its docstring the descriptions.
        config: How strictly the model validates.
        leave_out: Parameters that get no field.
        types: Narrower types for some parameters, by name.
    """
    fields: dict[str, Any] = {}
    for parameter in _parameters(function):
        annotation = (types or {}).get(parameter.name) or _json_type(parameter.annotation)
        if annotation in (None, NoneType) or parameter.name in leave_out:
            continue
        if parameter.default is REQUIRED:
            default: Any = ...
        else:
            default = parameter.default if isinstance(parameter.default, JSON_SCALARS) else None
            annotation = annotation if annotation is Any else annotation | None
        fields[parameter.name] = annotation, Field(default, description=parameter.description)
    return create_model(name, __config__=config, **fields)


def keywords(arguments: BaseModel) -> dict[str, Any]:
    """The arguments that were given. A null counts as not given."""
    given = arguments.model_fields_set
    return {name: value for name, value in arguments if name in given and value is not None}


def summary(function: Callable[..., Any]) -> str:
    """The function's docstring on one line, without its `Args:` and other sections."""
    return " ".join((docstring_parser.parse(function.__doc__ or "").description or "").split())


def cause(errors: Iterable[ErrorDetails]) -> str:
    """One field's errors as one message. A union gives an error for each of its members."""
    return ", or ".join(dict.fromkeys(each["msg"][0].lower() + each["msg"][1:] for each in errors))


def _parameters(function: Callable[..., Any]) -> Iterator[Parameter]:
    hints = get_type_hints(function, include_extras=True)
    descriptions = _descriptions(function)
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(hints.get(name)) is Unpack:
            yield from _keys(*get_args(hints[name]))
        elif name != "self":
            yield Parameter(name, hints[name], parameter.default, descriptions.get(name))


def _keys(typed_dict: type) -> Iterator[Parameter]:
    """The parameters that `**options: Unpack[typed_dict]` stands for."""
    descriptions = _descriptions(typed_dict)
    for key, hint in get_type_hints(typed_dict, include_extras=True).items():
        if get_origin(hint) is Annotated:
            hint, descriptions[key] = get_args(hint)
        yield Parameter(key, hint, None, descriptions.get(key))


def _descriptions(documented: object) -> dict[str, str]:
    entries = docstring_parser.parse(documented.__doc__ or "").params
    return {entry.arg_name: " ".join((entry.description or "").split()) for entry in entries}


def _json_type(annotation: Any) -> Any:
    """The part of a type that JSON can carry: `str` of `str | datetime`. None if there is none."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any or annotation is object:
        return Any
    if annotation in JSON_SCALARS or origin in (Literal, Annotated):
        return annotation
    if origin in (Union, UnionType):
        members = [each for each in map(_json_type, arguments) if each is not None]
        return reduce(operator.or_, members) if members else None
    if isinstance(origin, type) and issubclass(origin, Mapping):
        return dict[str, Any]
    if isinstance(origin, type) and issubclass(origin, Iterable) and arguments[0] is str:
        return list[str]
    return None
