"""What the importers of this package share: a message's record, and lenient reading of fields.

Exports are undocumented and change often, so a field that is missing or of another type reads
as empty, and never stops an import.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

import tagwell
from tagwell_importers.roles import spelling

Entry = Mapping[str, Any] | tagwell.Skipped | tagwell.Problem

# Ids, threads and property values are kept shorter than the store's limits.
NAME_LENGTH = 400
# A Unix time above this is in milliseconds: as seconds, it would be after the year 5000.
LATEST_SECONDS = 10**11
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Where people choose their own names, a name must not pass for a role.
NAMED_BY_THEMSELVES = ("mail", "slack", "telegram", "whatsapp")
SPEAKER_ROLES = ("user", "assistant")

EMPTY = tagwell.Skipped("messages without text")
MALFORMED = tagwell.Skipped("malformed entries")
NOTICE = tagwell.Skipped("notices")
REASONING = tagwell.Skipped("reasoning")
TOOL_USE = tagwell.Skipped("tool calls and results")
INJECTED = tagwell.Skipped("text that the app added")


def message(
    source: str,
    key: str,
    text: str,
    *,
    thread: str = "",
    time: datetime | None = None,
    properties: Iterable[tuple[str, str]] = (),
    **labels: str,
) -> Entry:
    """A message's record. Its id is `source:key`; `labels` are properties such as `speaker`."""
    if not (content := storable(text).strip()):
        return EMPTY
    if source in NAMED_BY_THEMSELVES and spelling(labels.get("speaker", "")) in SPEAKER_ROLES:
        labels["speaker"] += f" ({source})"
    pairs = [("source", source), *labels.items(), *properties]
    return {
        "content": content,
        "id": _shortened(f"{source}:{key}"),
        "thread": _shortened(thread) or None,
        "written_at": time,
        "properties": [
            storable(f"{label}:{' '.join(value.split())}"[:NAME_LENGTH])
            for label, value in pairs
            if label.strip() and value.strip()
        ],
    }


def storable(text: str) -> str:
    """Replace what no store can keep: NUL, and the half of an emoji that a client cut in two."""
    return UNSTORABLE.sub("\ufffd", text)


def digest(*parts: str) -> str:
    """A key for something without an id. Stores hold these, so the recipe must not change."""
    return blake2b(storable("\x1f".join(parts)).encode(), digest_size=10).hexdigest()


def as_text(value: object) -> str:
    """A string, or a number written out."""
    return str(value) if type(value) in (str, int, float) else ""


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: object) -> list[dict[str, Any]]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_time(value: object) -> datetime | None:
    """Read ISO 8601, or Unix time in seconds or milliseconds."""
    text = as_text(value)
    try:
        if text[4:5] == "-":
            return datetime.fromisoformat(text)
        number = float(text)
        seconds = number / 1000 if number > LATEST_SECONDS else number
        return datetime.fromtimestamp(seconds, UTC) if seconds else None
    except (ValueError, OverflowError, OSError):
        return None


def text_of_blocks(content: object, kinds: tuple[str, ...] = ("text",)) -> str:
    """The text of a model's message, which is a string or a list of typed blocks."""
    if isinstance(content, str):
        return content
    texts = (as_text(b.get("text")) for b in as_objects(content) if b.get("type") in kinds)
    return "\n\n".join(filter(str.strip, texts))


def _shortened(name: str) -> str:
    name = storable(name).strip()
    return name if len(name) <= NAME_LENGTH else f"{name[:NAME_LENGTH]}-{digest(name)}"
