"""A tool's arguments: the schema that a model reads, and the forms in which clients send them."""

import difflib
import json
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError

import tagwell
from tagwell_server.signatures import arguments_model, cause, keywords

Count = Annotated[int, Field(ge=1)]
Whole = Annotated[int, Field(ge=0)]

# Keys that clients add to a call for their own use: Gemini CLI's, and n8n's.
CLIENT_KEYS = {"wait_for_previous", "toolCallId"}
TAG_KEYS = {"tags", "tag", "links", "cues", "terms"}
TAGS_ARE_DERIVED = (
    "tags are derived from content and cannot be written by hand; "
    "store your own labels as properties, such as 'tag:urgent'"
)
SERVER_KEYS = {"namespace", "store", "profile"}
# How alike an unknown key and an argument must be for the key to be taken as a misspelling.
MISSPELLING = 0.8
KEY_LENGTH = 40


class Arguments:
    """The arguments of one tool, taken from its function's signature."""

    def __init__(self, function: Callable[..., Any], *, writes: bool) -> None:
        self._model = arguments_model(function.__name__, function, ConfigDict())
        self._writes = writes
        schema = self._model.model_json_schema()
        self._properties = {name: _compact(each) for name, each in schema["properties"].items()}
        self.names = self._properties.keys()
        self._required: list[str] = schema.get("required", [])
        typed = {name: _typed(each) for name, each in self._properties.items()}
        self.schema = {"type": "object", "properties": typed}
        if self._required:
            self.schema["required"] = self._required

    def read(self, given: dict[str, Any], warn: Callable[[str], None]) -> dict[str, Any]:
        """The function's keyword arguments. An optional one that is null or "" is left out."""
        given = {
            name: value
            for name, value in given.items()
            if value is not None and (value != "" or name in self._required)
        }
        for name in sorted(given.keys() - self._properties.keys() - CLIENT_KEYS):
            self._check_unknown(name[:KEY_LENGTH], given)
            warn(f"ignored the unknown argument {name[:KEY_LENGTH]!r}")
        known = {
            name: _unwrapped(value, _types(self._properties[name]))
            for name, value in given.items()
            if name in self._properties
        }
        try:
            return keywords(self._model.model_validate(known))
        except ValidationError as error:
            raise tagwell.InputError(_explain(error)) from None

    def _check_unknown(self, name: str, given: Collection[str]) -> None:
        """Refuse a key that the model must have meant, since ignoring it would mislead."""
        takes = f"this tool takes {', '.join(self._properties)}"
        if name.lower() in TAG_KEYS:
            reason = TAGS_ARE_DERIVED if self._writes else takes
        elif name.lower() in SERVER_KEYS:
            reason = "that is fixed when the server starts, or by the token"
        elif close := difflib.get_close_matches(name.lower(), self._properties, 1, MISSPELLING):
            reason = f"did you mean {close[0]!r}? {takes.capitalize()}"
        elif "purge" in self._properties and "id" not in given:
            # It may be one more condition, without which too much would be deleted.
            reason = takes
        else:
            return
        raise tagwell.InputError(f"unknown argument {name!r}: {reason}")


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Leave out titles, "or null" and empty defaults, which a model pays for in every chat."""
    kept = {key: value for key, value in schema.items() if value not in (None, "")}
    del kept["title"]
    members = [each for each in kept.pop("anyOf", []) if each != {"type": "null"}]
    return {**({"anyOf": members} if len(members) > 1 else dict(*members)), **kept}


def _typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Gemini CLI skips a tool that has an untyped argument, so any JSON is listed as an object."""
    return schema if any(_types(schema)) else {"type": "object", **schema}


def _types(schema: dict[str, Any]) -> set[str | None]:
    return {member.get("type") for member in schema.get("anyOf", [schema])}


def _unwrapped(value: Any, types: set[str | None]) -> Any:
    """Clients send a list or an object as a string of JSON, and a list of one as its item."""
    if not types & {"array", "object"}:
        return value
    if isinstance(value, str) and (value.lstrip().startswith(("[", "{")) or value == "null"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str) and "array" in types:
        return [value]
    return [item for item in value if item != ""] if isinstance(value, list) else value


def _explain(error: ValidationError) -> str:
    errors = error.errors()
    names = dict.fromkeys(each["loc"][0] for each in errors)
    return "; ".join(
        f"{name}: {cause(each for each in errors if each['loc'][0] == name)}" for name in names
    )
