"""A record on its way in, validated. Every write passes through here."""

import json
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import lru_cache
from typing import Any, Self

import msgspec

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.text import checked_name, checked_texts, storable
from tagwell.contracts.times import aware

TAGS_ARE_DERIVED = (
    "tags are derived from content and cannot be written by hand; "
    "store your own labels as properties, such as 'tag:urgent'"
)
FIELDS = ("content", "id", "properties", "thread", "written_at", "data", "supersedes", "expires_at")
# A record's own JSON can be fed back in. The store works out its last two keys itself.
_KEYS = frozenset([*FIELDS, "version", "superseded_by"])
_CACHED_PROPERTY_LENGTH = 100

# `label:value` strings, or a mapping of labels to a value or a list of values.
Properties = Iterable[str] | Mapping[str, Any]


class Draft(msgspec.Struct, frozen=True):
    """What a caller may set on a record. Build one with `Draft.of`, which checks it."""

    content: str
    id: str | None = None
    properties: list[str] = []
    thread: str | None = None
    written_at: datetime | None = None
    data: Any = None
    supersedes: list[str] = []
    expires_at: datetime | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        """Validate a record, or raise an InputError that names the field at fault.

        Args:
            fields: The arguments of `Memory.add`, with times as datetimes. A naive one is local.
        """
        if not _KEYS.issuperset(fields):
            if "tags" in fields:
                raise InputError(TAGS_ARE_DERIVED)
            name = next(key for key in fields if key not in _KEYS)
            raise InputError(f"unknown field {name!r}; a record has {', '.join(FIELDS)}")
        if "content" not in fields:
            raise InputError("content is missing")
        get = fields.get
        record_id, thread, data = get("id"), get("thread"), get("data")
        if data is not None:
            packed_json(data, "data")
        return cls(
            checked_content(fields["content"]),
            None if record_id is None else checked_name(record_id, "id"),
            checked_properties(get("properties") or ()),
            None if thread is None else checked_name(thread, "thread"),
            _checked_time(get("written_at"), "written_at"),
            data,
            checked_ids(ids, "supersedes") if (ids := get("supersedes")) else [],
            _checked_time(get("expires_at"), "expires_at"),
        )


def checked_content(content: str) -> str:
    if not isinstance(content, str):
        raise InputError(f"content must be text, not {type(content).__name__}")
    if len(content) > limits.CONTENT_BYTES or (
        len(storable(content, "content")) > limits.CONTENT_BYTES
    ):
        raise InputError(f"content is larger than the limit of {limits.CONTENT_BYTES >> 20} MiB")
    if not content or content.isspace():
        raise InputError("content is empty")
    return content


def checked_properties(properties: Properties) -> list[str]:
    """As `label:value` strings, without repeats or space around a label or value."""
    if type(properties) is list:
        given = properties
    elif isinstance(properties, Mapping):
        given = [text for label, value in properties.items() for text in _pairs(label, value)]
    elif isinstance(properties, Iterable):
        given = [properties] if isinstance(properties, str) else list(properties)
    else:
        raise InputError("properties must be a list such as ['org:Acme'], or a mapping")
    if len(given) > limits.PROPERTIES_PER_RECORD:
        raise InputError(
            f"{len(given):,} properties are more than the limit of {limits.PROPERTIES_PER_RECORD:,}"
        )
    return list(dict.fromkeys(map(_tidy_property, given)))


def split_property(text: str) -> tuple[str, str]:
    """Split `label:value` at the first colon."""
    if not isinstance(text, str):
        raise InputError(f"a property must be text such as 'org:Acme', not {type(text).__name__}")
    if len(text) > limits.PROPERTY_LENGTH:
        raise InputError(
            f"the property {text[:40]!r}... is longer than the limit of "
            f"{limits.PROPERTY_LENGTH:,} characters"
        )
    storable(text, "a property")
    label, _, value = text.partition(":")
    label, value = label.strip(), value.strip()
    if not label or not value:
        raise InputError(f"the property {text[:80]!r} is not label:value, such as 'org:Acme'")
    return label, value


def checked_ids(ids: str | Iterable[str], what: str) -> list[str]:
    given = checked_texts(ids, what)
    if len(given) > limits.SUPERSEDED_PER_RECORD:
        raise InputError(f"{what} has more than the limit of {limits.SUPERSEDED_PER_RECORD:,} ids")
    return list(dict.fromkeys(checked_name(each, f"an id in {what}") for each in given))


def packed_json(value: Any, what: str) -> str:
    """`value` as JSON text. Anything that would not read back the same is refused."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{what} is not a JSON value: {error}") from None
    if len(storable(text, what)) > limits.CONTENT_BYTES:
        raise InputError(f"{what} is larger than the limit of {limits.CONTENT_BYTES >> 20} MiB")
    level = [value]
    for _ in range(limits.NESTING_DEPTH + 1):
        objects = [each for each in level if isinstance(each, dict)]
        arrays = [each for each in level if isinstance(each, list | tuple)]
        if not (objects or arrays):
            return text
        if not all(isinstance(key, str) for each in objects for key in each):
            raise InputError(f"{what} is not a JSON value: its keys must be text")
        level = [item for each in (*arrays, *map(dict.values, objects)) for item in each]
    raise InputError(f"{what} is nested deeper than the limit of {limits.NESTING_DEPTH} levels")


def _pairs(label: object, value: object) -> list[str]:
    if not isinstance(label, str) or ":" in label:
        raise InputError(f"a property's label must be text with no colon, not {label!r}")
    pairs = []
    for each in value if isinstance(value, list | tuple | set | frozenset) else [value]:
        if isinstance(each, bool):
            pairs.append(f"{label}:{str(each).lower()}")
        elif isinstance(each, date):
            pairs.append(f"{label}:{each.isoformat()}")
        elif isinstance(each, str | int | float):
            pairs.append(f"{label}:{each}")
        elif each is not None:
            raise InputError(
                f"the property {label[:80]!r} must be text, a number, a time or a list of those, "
                f"not {type(each).__name__}; nested values go in data"
            )
    return sorted(pairs) if isinstance(value, set | frozenset) else pairs


def _tidy_property(text: str) -> str:
    if type(text) is str and len(text) <= _CACHED_PROPERTY_LENGTH:
        return _tidy_short_property(text)
    return ":".join(split_property(text))


# Most properties recur on many records.
@lru_cache(maxsize=4096)
def _tidy_short_property(text: str) -> str:
    return ":".join(split_property(text))


def _checked_time(moment: object, what: str) -> datetime | None:
    if moment is None:
        return None
    if not isinstance(moment, datetime):
        raise InputError(f"{what} must be a time, not {type(moment).__name__}")
    return aware(moment)
