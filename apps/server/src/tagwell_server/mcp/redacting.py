"""Taking secrets out of what a model writes, before another conversation can recall them."""

from typing import Any

import tagwell
from tagwell_importers.coding.redaction import REDACTED, redact

# The arguments that hold a record's own text. Ids and threads look random on purpose.
STORED_TEXT = ("content", "properties", "data", "messages")
NOTICE = f"secrets were stored as {REDACTED}, and <private> parts were left out"


def redacted_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    kept = arguments | {
        name: _redacted(arguments[name]) for name in STORED_TEXT if name in arguments
    }
    for given, message in zip(arguments.get("messages", ()), kept.get("messages", ()), strict=True):
        if "id" in given:
            message["id"] = given["id"]
    if arguments.get("content", "").strip() and not kept["content"].strip():
        raise tagwell.InputError("all of the content is <private>, so nothing was stored")
    return kept


def _redacted(value: Any, key: str = "", depth: int = tagwell.limits.NESTING_DEPTH) -> Any:
    """A password looks like any word, so each value is read with its key."""
    if not depth:  # The store refuses a value that is nested so deeply.
        return value
    if isinstance(value, list):
        return [_redacted(each, key, depth - 1) for each in value]
    if isinstance(value, dict):
        entries = {name: _redacted(each, name, depth - 1) for name, each in value.items()}
        return entries | {"value": REDACTED} if _is_secret_pair(value) else entries
    if isinstance(value, str):
        return _redacted_text(key, redact(value))
    is_secret = type(value) is int and _redacted_text(key, str(value)) == REDACTED
    return REDACTED if is_secret else value


def _redacted_text(key: str, text: str) -> str:
    before = f'"{key}": "'
    read = redact(f'{before}{text}"') if key else ""
    return read[len(before) : -1] if read.startswith(before) and read.endswith('"') else text


def _is_secret_pair(entries: dict[str, Any]) -> bool:
    """Such as {"name": "x-api-key", "value": "…"}."""
    name, value = entries.get("name") or entries.get("key"), entries.get("value")
    if not (isinstance(name, str) and isinstance(value, str)):
        return False
    return redact(f'"name": "{name}", "value": "{value}"').endswith(f': "{REDACTED}"')
