"""How a LangGraph item is kept: as a record whose `data` holds its key and value."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

import tagwell
from tagwell_langgraph import expiry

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


def to_record(
    op: PutOp, value: Mapping[str, Any], created_at: datetime | None, fields: Sequence[str] | None
) -> dict[str, Any]:
    """Return `Memory.add`'s arguments for a put. A record is dated by its item's last put."""
    now = datetime.now().astimezone()
    value = dict(value)
    times = {"created_at": (created_at or now).isoformat(), "updated_at": now.isoformat()}
    return {
        "id": record_id(op.key),
        "content": _content(value, fields if op.index is None else op.index),
        "written_at": now,
        "data": {"key": op.key, "value": value, **times, "ttl": op.ttl},
        "expires_at": None if op.ttl is None else expiry.after(op.ttl),
    }


def created_at(record: tagwell.Record) -> datetime:
    """Tagwell 0.3 dated a record by its item's creation, and kept no `created_at`."""
    stated = record.data.get("created_at")
    return datetime.fromisoformat(stated) if stated else record.written_at


def is_item(record: tagwell.Record) -> bool:
    """Other programs may add records to the same namespace."""
    return isinstance(record.data, dict) and record.data.keys() >= {"key", "value", "updated_at"}


def to_item(namespace: str, record: tagwell.Record, score: float | None) -> SearchItem:
    data = record.data
    created, updated = created_at(record), datetime.fromisoformat(data["updated_at"])
    times = created.astimezone(UTC), updated.astimezone(UTC)
    return SearchItem(labels_of(namespace), data["key"], data["value"], *times, score)


def _content(value: dict[str, Any], index: Sequence[str] | bool | None) -> str:
    if index is False:
        return _NO_TEXT
    if isinstance(index, str):
        index = [index]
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
