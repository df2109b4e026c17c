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
    if arguments.get("content", "").strip() and not kept["content"].strip():
        raise tagwell.InputError("all of the content is <private>, so nothing was stored")
    return kept


def _redacted(value: Any, depth: int = tagwell.limits.NESTING_DEPTH) -> Any:
    if isinstance(value, str):
        return redact(value)
    if not depth:  # The store refuses a value that is nested so deeply.
        return value
    if isinstance(value, list):
        return [_redacted(each, depth - 1) for each in value]
    if isinstance(value, dict):
        return {key: _redacted_entry(key, each, depth - 1) for key, each in value.items()}
    return value


def _redacted_entry(key: str, value: Any, depth: int) -> Any:
    """A password looks like any word, so it is known only by its key."""
    if isinstance(value, str) and redact(f'"{key}": "{value}"') == f'"{key}": "{REDACTED}"':
        return REDACTED
    return _redacted(value, depth)
