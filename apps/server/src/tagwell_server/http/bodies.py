"""Request bodies made from the Python API's signatures, and replies made from its results."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from fastapi import Body, Response
from pydantic import BaseModel, ConfigDict

import tagwell
from tagwell_server.http import limits
from tagwell_server.signatures import arguments_model

STRICT = ConfigDict(extra="forbid", strict=True)


def body_of(
    name: str, method: Callable[..., Any], *leave_out: str, **types: Any
) -> type[BaseModel]:
    """A request body that has the method's arguments, within the server's limits."""
    return arguments_model(name, method, STRICT, leave_out=leave_out, types=limits.BOUNDED | types)


def optional_if_empty(body: type[BaseModel]) -> Any:
    """A route's annotation for a body, which may be left out if none of its keys is required."""
    if any(field.is_required() for field in body.model_fields.values()):
        return body
    return Annotated[body, Body(default_factory=body)]


def query_of(
    name: str, method: Callable[..., Any], *leave_out: str, **types: Any
) -> type[BaseModel]:
    """As `body_of`, for a URL's query, in which numbers and flags come as text."""
    config = ConfigDict(extra="forbid")
    return arguments_model(name, method, config, leave_out=leave_out, types=limits.BOUNDED | types)


def reply(result: Any, status: int = 200) -> Response:
    """Encoded here, because FastAPI would validate every record again on its way out."""
    return Response(msgspec.json.encode(_json(result)), status, media_type="application/json")


def _json(result: Any) -> Any:
    match result:
        case dict():
            return result
        case tagwell.Page():
            extras = {
                "total": result.total,
                "records": result.records,
                "about": _span(result.about),
                "written": _span(result.written),
            }
            return {
                "results": [_json(item) for item in result],
                "next_cursor": result.next_cursor,
                **{key: value for key, value in extras.items() if value is not None},
            }
        case list():
            return _json(tagwell.Page(result))
        case tagwell.Walk():
            return {**_json(result.reached), "cues": result.cues, "cut": result.cut.to_json()}
        case tagwell.TagNode():
            return {**result.to_json(), "next_cursor": result.cues.next_cursor}
    return result.to_json()


def _span(interval: tagwell.Interval | None) -> dict[str, Any] | None:
    return {"start": interval.start, "end": interval.end} if interval else None
