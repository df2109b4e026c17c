"""How a LangGraph item is kept: as a record whose `data` holds its key and value."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

import tagwell

# LangGraph reserves this root label and allows no dot in a label, so names cannot collide.
NAMESPACE_PREFIX = "langgraph."
_HASHED = "sha256:"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# A record needs content. This gets no tags, so no query finds it.
_NO_TEXT = "-"


def namespace_name(labels: Sequence[str]) -> str:
    return NAMESPACE_PREFIX + ".".join(labels)


def labels_of(name: str) -> tuple[str, ...]:
    joined = name.removeprefix(NAMESPACE_PREFIX)
    return tuple(joined.split(".")) if joined else ()


def record_id(key: str) -> str:
    """A key is its record's id, unless Tagwell would refuse that id."""
    fits = key.strip() and len(key) <= tagwell.limits.NAME_LENGTH and not _UNSTORABLE.search(key)
    if fits and not key.startswith(_HASHED):
        return key
    return _HASHED + hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def to_record(op: PutOp, value: Mapping[str, Any], created_at: datetime | None) -> dict[str, Any]:
    """Return `Memory.add`'s arguments for a put. A record is dated by its item's creation."""
    now = datetime.now(UTC)
    value = dict(value)
    data = {"key": op.key, "value": value, "updated_at": now.isoformat(), "ttl": op.ttl}
    return {
        "id": record_id(op.key),
        "content": _content(value, op.index),
        "written_at": created_at or now,
        "data": data,
        "expires_at": expiry(op.ttl),
    }


def expiry(minutes: float | None) -> datetime | None:
    return None if minutes is None else datetime.now(UTC) + timedelta(minutes=minutes)


def is_item(record: tagwell.Record) -> bool:
    """Other programs may add records to the same namespace."""
    return isinstance(record.data, dict) and record.data.keys() >= {"key", "value", "updated_at"}


def to_item(labels: tuple[str, ...], record: tagwell.Record, score: float | None) -> SearchItem:
    data = record.data
    updated_at = datetime.fromisoformat(data["updated_at"])
    return SearchItem(labels, data["key"], data["value"], record.written_at, updated_at, score)


def _content(value: dict[str, Any], index: Sequence[str] | bool | None) -> str:
    if index is False:
        return _NO_TEXT
    if index is None or index is True or "$" in index:
        texts = list(_leaves(value, tagwell.limits.NESTING_DEPTH))
    else:
        texts = [text for path in index for text in get_text_at_path(value, path)]
    return _UNSTORABLE.sub(" ", "\n".join(texts)).strip() or _NO_TEXT


def _leaves(value: Any, depth: int) -> Iterator[str]:
    """Its strings and numbers. Field names are left out, since every item would match them."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, dict | list | tuple) and depth:  # The store refuses deeper values.
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner, depth - 1)
