"""From the arguments of `Memory`'s writing methods to edits."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from tagwell.contracts.drafts import (
    FIELDS,
    Draft,
    Properties,
    checked_content,
    checked_ids,
    checked_properties,
    packed_json,
)
from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import checked_count
from tagwell.contracts.records import Record
from tagwell.contracts.rows import pack_list
from tagwell.contracts.tags import Interval
from tagwell.contracts.text import checked_name, checked_texts
from tagwell.contracts.times import offset_of, to_micros
from tagwell_engine.pipeline.query_parser import QueryParser
from tagwell_engine.pipeline.when import read_moment
from tagwell_engine.writing.edits import Put, Update

# Content alone, a record's JSON keys, a record from another memory, or one already checked.
NewRecord = str | Mapping[str, Any] | Record | Draft


def puts(records: Iterable[NewRecord], parser: QueryParser) -> Iterator[Put]:
    if isinstance(records, str | Mapping) or not isinstance(records, Iterable):
        raise InputError("expected a list of records; for one, use add")
    for number, record in enumerate(records, 1):
        try:
            yield Put(draft_of(record, parser))
        except InputError as error:
            raise InputError(f"record {number}: {error}") from None


def draft_of(record: NewRecord, parser: QueryParser) -> Draft:
    if isinstance(record, Draft):
        return record
    if isinstance(record, str):
        record = {"content": record}
    elif isinstance(record, Record):
        record = {**{name: getattr(record, name) for name in FIELDS}, "id": record.id or None}
    elif type(record) is not dict and not isinstance(record, Mapping):
        raise InputError(f"expected text or a mapping, not {type(record).__name__}")
    for name in "written_at", "expires_at":
        if isinstance(when := record.get(name), (str, date, Interval)):
            record = {**record, name: read_moment(when, parser, name)}
    return Draft.of(record)


def update_of(
    record_id: str,
    given: Mapping[str, Any],
    properties: Properties,
    unset: Iterable[str],
    parser: QueryParser,
) -> Update:
    """`given` holds the fields to change. None removes one."""
    converters: dict[str, Any] = {
        "content": checked_content,
        "thread": lambda thread: checked_name(thread, "thread"),
        "written_at": lambda when: read_moment(when, parser, "written_at"),
        "expires_at": lambda when: to_micros(read_moment(when, parser, "expires_at")),
        "data": lambda data: packed_json(data, "data"),
        "supersedes": lambda ids: pack_list(checked_ids(ids, "supersedes")) if ids else None,
    }
    fields = {k: None if value is None else converters[k](value) for k, value in given.items()}
    if written_at := fields.get("written_at"):
        fields |= {"written_at": to_micros(written_at), "utc_offset": offset_of(written_at)}
    labels = checked_texts(unset or (), "unset")
    checked = checked_properties(properties or ())
    if isinstance(properties, Mapping):  # A label with no values is removed.
        labels += list(properties)
    return Update(checked_name(record_id, "id"), fields, checked, labels)


def checked_flag(value: bool, what: str) -> bool:
    """Text such as "false" is true to Python, so it must not pass for an answer."""
    if value not in (True, False, None):
        raise InputError(f"{what} must be True or False, not {value!r:.80}")
    return bool(value)


def checked_version(number: Any) -> int | None:
    return None if number is None else checked_count(number, "if_version", 0)
