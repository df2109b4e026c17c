"""The fast path for JSON Lines whose keys are exactly a record's own."""

from datetime import datetime
from typing import Any, TypedDict

import msgspec


class _PlainRow(TypedDict, total=False):
    content: str
    id: str
    properties: list[str]
    thread: str | None
    written_at: str


_decode = msgspec.json.Decoder(_PlainRow).decode


def plain_fields(line: str) -> dict[str, Any] | None:
    """The fields that the general path would give, or None to leave the line to it."""
    try:
        fields: dict[str, Any] = _decode(line)  # type: ignore[assignment]
        # msgspec passes over unknown and repeated keys, so count the keys on the line.
        if line.count('":') != len(fields) or '" :' in line or '"\t' in line:
            return None
        if (time := fields.get("written_at")) is not None:
            if time[4:5] + time[7:8] + time[10:11] != "--T":
                return None
            fields["written_at"] = moment = datetime.fromisoformat(time)
            if moment.tzinfo is None:
                return None
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    if not (fields.get("thread") or "").strip():
        fields.pop("thread", None)
    fields.setdefault("properties", [])
    return fields if "content" in fields and fields.get("id", "-").strip() else None
