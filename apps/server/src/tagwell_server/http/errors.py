"""Turning any exception into a refusal with a status, a cause and the field at fault."""

import logging
import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import tagwell
from tagwell_server.signatures import cause
from tagwell_server.tokens import Token

log = logging.getLogger("tagwell_server")

MESSAGE_LENGTH = 1000
# The names that pydantic puts in an error's location for the two forms of `POST /records`.
ONE, MANY = "[one]", "[many]"


class Refusal(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.status = status
        self.message = tagwell.without_passwords(message[:MESSAGE_LENGTH])
        self.field = field and field[:MESSAGE_LENGTH]
        self.headers = headers

    def to_json(self) -> dict[str, Any]:
        return {"error": {"status": self.status, "field": self.field, "message": self.message}}


def refusal_for(error: Exception, token: Token | None) -> Refusal:
    """What the holder of `token` is told. A fault of the server's own is also logged."""
    match error:
        case Refusal():
            return error
        case HTTPException(status_code=404):
            return Refusal(404, "there is no such page or route")
        case HTTPException():
            return Refusal(error.status_code, error.detail, headers=error.headers)
        case RequestValidationError():
            return _invalid(error)
        case ClientDisconnect():
            return Refusal(400, "the connection closed before the whole body had come")
        case tagwell.NotFoundError():
            field = "supersedes" if str(error).startswith("supersedes:") else None
            return Refusal(404, str(error), field)
        case tagwell.InputError():
            return refused_input(error)
        case tagwell.TagwellError():
            return Refusal(503, _outage(error, token), headers={"Retry-After": "1"})
    # An unforeseen exception's own message may quote a record, so only its origin is logged.
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Refusal(500, "the server failed; its log says where")


def _outage(error: tagwell.TagwellError, token: Token | None) -> str:
    """The cause can name another namespace, such as a lock's holder, so not everyone is told."""
    log.error("%s", tagwell.without_passwords(str(error)))
    if token and token.namespace is None:
        return str(error)
    return "the store cannot be used just now; the server's log has the cause"


@contextmanager
def naming_the_field(arguments: Mapping[str, Any]) -> Iterator[None]:
    """Attribute the store's refusal to the argument whose name or value its message has."""
    try:
        yield
    except tagwell.InputError as error:
        raise refused_input(error, field_in(str(error), arguments)) from None


def refused_input(error: tagwell.InputError, field: str | None = None) -> Refusal:
    return Refusal(409 if isinstance(error, tagwell.ConflictError) else 422, str(error), field)


def field_in(message: str, arguments: Mapping[str, Any]) -> str | None:
    words: list[str] = re.findall(r"\w+", message.replace("property", "properties"))
    named = [word for word in words if word in arguments]
    if named and named[0] == words[0]:
        return words[0]
    for name, value in arguments.items():
        texts = value if isinstance(value, list | dict) else [value]
        if name != "query" and any(isinstance(t, str) and repr(t[:80]) in message for t in texts):
            return name
    return named[0] if named else None


def _invalid(error: RequestValidationError) -> Refusal:
    errors = error.errors()
    first = errors[0]
    if first["type"] == "json_invalid":
        where = f"{first['ctx']['error']}, at character {first['loc'][-1]}"
        return Refusal(400, f"the body is not JSON: {where}")
    if isinstance(first["input"], bytes):
        return Refusal(415, "send the body as JSON, with Content-Type: application/json")
    field = _field(first["loc"])
    reason = cause(each for each in errors if _field(each["loc"]) == field)
    if first["type"] == "extra_forbidden":
        reason = "there is no such field; /openapi.json lists them"
        if first["loc"][-1] == "tags":
            reason = "tags are derived from content; store your own labels as properties"
    return Refusal(422, f"{field or 'the body'}: {reason}", field)


def _field(location: tuple[int | str, ...]) -> str | None:
    """An argument's name, after its record's index if the body is a list: `3.content`."""
    path = []
    for part in location[1:]:
        if part not in (ONE, MANY):
            path.append(str(part))
            if isinstance(part, str):
                break
    return ".".join(path) or None
