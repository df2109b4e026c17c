"""Validating with pydantic, which is slow to import: import this only where it is used.

A dataclass states its bounds with `msgspec.Meta`, so that defining it needs no pydantic.
"""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from types import UnionType
from typing import Annotated, Any, NotRequired, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec
import pydantic
from typing_extensions import TypedDict

Model = TypeVar("Model")
ValidationError = pydantic.ValidationError

BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "pattern", "min_length", "max_length")
CONFIG = pydantic.ConfigDict(extra="forbid", arbitrary_types_allowed=True)


def validated(model: type[Model], given: Mapping[str, Any]) -> Model:
    result: Model = _adapter(model).validate_python(given)  # type: ignore[arg-type]
    return result


def first_problem(error: ValidationError) -> tuple[list[str | int], str]:
    """The keys that lead to the fault, and what it is."""
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "literal_error":
        choices = problem["ctx"]["expected"].replace("'", "").replace(" or ", ", ")
        reason = f"expected one of {choices}"
    return list(problem["loc"]), reason


@lru_cache(maxsize=64)
def _adapter(model: type) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(for_pydantic(model))


def for_pydantic(hint: Any, outer: tuple[type, ...] = ()) -> Any:
    """A type, with its bounds as pydantic states them. `outer` holds the dataclasses around it."""
    if isinstance(hint, msgspec.Meta):
        bounds = {name: getattr(hint, name) for name in BOUNDS if getattr(hint, name) is not None}
        return pydantic.Field(**bounds)
    if _is_plain_dataclass(hint) and hint not in outer:
        keys = _keys_of(hint, (*outer, hint))
        return Annotated[keys, pydantic.AfterValidator(lambda values: hint(**values))]
    inner = tuple(for_pydantic(each, outer) for each in get_args(hint))
    if inner == get_args(hint):
        return hint
    origin: Any = get_origin(hint)
    return (Union if origin is UnionType else origin)[inner]


def section(name: str, keys: dict[str, Any]) -> Any:
    """The type of a mapping that has these keys and no other."""
    typed_dict: Any = TypedDict
    return pydantic.with_config(CONFIG)(typed_dict(name, keys))


def _is_plain_dataclass(hint: object) -> bool:
    is_dataclass = isinstance(hint, type) and dataclasses.is_dataclass(hint)
    return is_dataclass and not hasattr(hint, "__pydantic_fields__")


def _keys_of(model: type, outer: tuple[type, ...]) -> Any:
    hints, docs, keys = get_type_hints(model, include_extras=True), _field_docs(model), {}
    for field in dataclasses.fields(model):
        shown: Any = (
            {"default": field.default} if isinstance(field.default, str | int | float) else None
        )
        about = pydantic.Field(description=docs.get(field.name), json_schema_extra=shown)
        key: Any = Annotated[for_pydantic(hints[field.name], outer), about]
        required = field.default is field.default_factory is dataclasses.MISSING
        if field.init:
            keys[field.name] = key if required else NotRequired[key]
    return section(model.__qualname__.replace(".", ""), keys)


def _field_docs(model: type) -> dict[str, str]:
    """The docstring under each field that has one."""
    try:
        body = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0].body  # type: ignore[attr-defined]
    except (OSError, TypeError, SyntaxError):
        return {}
    return {
        ast.unparse(field.target): " ".join(str(after.value.value).split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(after, ast.Expr)
        and isinstance(after.value, ast.Constant)
    }
