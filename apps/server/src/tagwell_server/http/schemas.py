"""The shapes of replies, for the OpenAPI document. A result's is read from its class."""

import dataclasses
import operator
from collections.abc import Iterator
from datetime import datetime
from functools import cache, reduce
from types import UnionType
from typing import Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

from typing_extensions import TypedDict

import tagwell
from tagwell_server.signatures import summary
from tagwell_server.tokens import Token

# What a tag's JSON has in place of a field.
IN_PLACE_OF: dict[tuple[type, str], dict[str, type]] = {
    (tagwell.Term, "weight"): {},
    (tagwell.Vector, "values"): {"dimensions": int},
}
SOME_NAMES: Any = NotRequired[list[str]]


@cache
def shape_of(annotation: Any) -> Any:
    """The type of a value's JSON."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is tagwell.DerivedTag:
        maker = {"plugin": str, "plugin_version": str}
        kinds = (extended(f"{tag.__name__}Tag", tag, **maker) for tag in get_args(tagwell.Tag))
        return reduce(operator.or_, kinds)
    if dataclasses.is_dataclass(annotation) and isinstance(annotation, type):
        return extended(annotation.__name__, annotation)
    if annotation is tagwell.Problem:
        keys = get_type_hints(annotation) | dict.fromkeys(["columns", "options"], SOME_NAMES)
        return _typed_dict("ImportProblem", keys, summary(annotation))
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(shape_of, arguments))
    if origin in (list, tuple, tagwell.Page):
        return list[shape_of(arguments[0])]  # type: ignore[misc]
    return annotation


def extended(name: str, result: type, /, **more: Any) -> Any:
    """The shape of a result's JSON with some more keys."""
    # A dataclass that has no docstring is given its signature as one.
    is_described = not (result.__doc__ or "").startswith(f"{result.__name__}(")
    return _typed_dict(name, dict(_keys(result)) | more, summary(result) if is_described else None)


def _keys(result: type) -> Iterator[tuple[str, Any]]:
    """By the rules of the results' own `to_json`."""
    hints = get_type_hints(result)
    if result in get_args(tagwell.Tag):
        yield "kind", Literal[result.kind]  # type: ignore[attr-defined]
    for field in dataclasses.fields(result):
        shape = shape_of(hints[field.name])
        if field.name == "record":
            yield from _keys(tagwell.Record)
        elif (result, field.name) in IN_PLACE_OF:
            yield from IN_PLACE_OF[result, field.name].items()
        elif field.name in getattr(result, "_OPTIONAL", ()):
            yield field.name, NotRequired[shape]
        else:
            yield field.name, shape


def _typed_dict(name: str, keys: dict[str, Any], description: str | None) -> Any:
    shape = TypedDict(name, keys)  # type: ignore[misc]
    shape.__doc__ = description
    return shape


class Problem(TypedDict):
    """Why a request was refused. `field` is the argument or header at fault, if one is."""

    status: int
    field: str | None
    message: str


class Error(TypedDict):
    error: Problem


class Span(TypedDict):
    """A stretch of time, without its end."""

    start: datetime
    end: datetime


class Page(TypedDict):
    """Some results. For more, repeat the request with `next_cursor` as `cursor`."""

    next_cursor: str | None
    total: NotRequired[int]
    records: NotRequired[int]
    about: NotRequired[Span]
    written: NotRequired[Span]


@cache
def page_of(result: type) -> Any:
    """The shape of a page of results, under a name such as `HitPage`."""
    item = shape_of(result)
    keys = {"results": list[item], **get_type_hints(Page, include_extras=True)}  # type: ignore[valid-type]
    return _typed_dict(f"{result.__name__}Page", keys, Page.__doc__)


class Deleted(TypedDict):
    deleted: int


class Erased(TypedDict):
    """How many records the namespaces had."""

    erased: int


class Revoked(TypedDict):
    revoked: str


class NamespaceSize(TypedDict):
    namespace: str
    records: int


class Health(TypedDict):
    status: str


class FileStatus(TypedDict):
    """Whether a synced note's file is still as it was when it was read."""

    status: Literal["current", "changed", "gone"]


Hit = extended("Hit", tagwell.Hit, file=NotRequired[FileStatus])
NewToken = extended("NewToken", Token, token=str)
TagNode = extended("TagNode", tagwell.TagNode, next_cursor=str | None)
Walk = _typed_dict(
    "Walk",
    {
        "results": shape_of(list[tagwell.Reached]),
        "next_cursor": None,
        "cues": list[str],
        "cut": shape_of(tagwell.Cut),
    },
    "The records that a walk reached, the cues that it began with, and what it left.",
)
