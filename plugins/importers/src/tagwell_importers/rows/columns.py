"""Which column fills which field of a record."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any

from tagwell import InputError, limits
from tagwell_importers.problems import quoted
from tagwell_importers.roles import FIELDS, OPTIONAL_FIELDS, Roles, field_named, spelling
from tagwell_importers.rows.values import Number, kind_of, labelled, listed, plain

# What Tagwell's own JSON says about a record besides its fields, so that it can be fed back in.
OWN_KEYS = {
    "version",
    "score",
    "matched",
    "snippet",
    "explanation",
    "mention",
    "before",
    "after",
    "superseded_by",
}
TIMES = ("written_at", "expires_at")
LIKELY_FIELDS = {
    **dict.fromkeys(
        ("date", "time", "datetime", "timestamp", "created", "createdat"), "written_at"
    ),
    **dict.fromkeys(("_id", "uuid", "key"), "id"),
    **dict.fromkeys(("conversation", "conversationid", "session", "sessionid"), "thread"),
}
BLANK, VERSION_NUMBER = re.compile(r"\s*"), re.compile(r"\s*+\d*+\s*+")
TAGS = (
    "tags are derived from content and cannot be imported; "
    "map the field to properties with --map properties={0}, or leave it out with --ignore {0}"
)


@dataclass
class Columns:
    """The plan for all rows that have the same names. A place is a column's index."""

    places: dict[str, int] = field(default_factory=dict)
    lists: list[tuple[int, str | None]] = field(default_factory=list)
    kept: list[tuple[int, str]] = field(default_factory=list)
    unused: list[tuple[int, str, re.Pattern[str]]] = field(default_factory=list)
    """Columns that are passed over, as long as their values match the pattern."""

    @classmethod
    def plan(cls, names: Sequence[str], roles: Roles) -> "Columns":
        """Raises InputError if a column would be dropped, or if none holds the content."""
        columns, unknown = cls(), []
        is_ours = {"id", "written_at", "version"} <= set(names)
        for place, given in enumerate(names):
            name = given.strip() or f"column {place + 1}"
            if chosen := roles.of(name):
                for role in chosen:
                    columns.assign(role, place, name, names)
            elif is_ours and name in OWN_KEYS:
                continue
            elif roles.extra:
                role = name if is_ours and name in OPTIONAL_FIELDS else roles.extra
                columns.assign(role, place, name, names)
            elif spelling(name) == "version":
                # The store numbers a record's versions itself.
                columns.unused.append((place, name, VERSION_NUMBER))
            elif not given.strip():
                columns.unused.append((place, name, BLANK))
            else:
                unknown.append(name)
        if "content" not in columns.places:
            raise InputError(_no_content(names, roles))
        if unknown:
            raise InputError(_unmapped(unknown))
        return columns

    def assign(self, role: str, place: int, name: str, names: Sequence[str]) -> None:
        if role == "properties" or (role == "keep" and spelling(name) == "tags"):
            self.lists.append((place, None if field_named(name) == role else name))
        elif role == "keep":
            self.kept.append((place, name))
        elif role in FIELDS and (first := self.places.setdefault(role, place)) != place:
            raise InputError(f"both {quoted(names[first])} and {quoted(name)} give {role}")

    def time_cells(self, values: Sequence[Any]) -> Iterator[str]:
        cells = (values[self.places[name]] for name in TIMES if name in self.places)
        return (cell.strip() for cell in cells if isinstance(cell, str))

    def fields(self, values: Sequence[Any], read_time: Callable[[str], datetime]) -> dict[str, Any]:
        """A row as the arguments of `Memory.add`. What is blank is left out."""
        properties: list[str] = []
        fields: dict[str, Any] = {"properties": properties}
        for name, place in self.places.items():
            value = values[place]
            if name == "content":
                if type(value) is not str:
                    raise InputError(f"content must be text, not {kind_of(value)}")
                fields[name] = value
            elif value is None or (isinstance(value, str) and not value.strip()):
                continue
            elif name == "data":
                fields[name] = plain(value)
            elif name == "supersedes":
                fields[name] = [_name(name, v) for v in (value if type(value) is list else [value])]
            elif name in TIMES:
                fields[name] = _time(name, value, read_time)
            else:
                fields[name] = _name(name, value)
        for place, label in self.lists:
            if values[place] is not None:
                _extend(properties, listed(values[place], label))
        for place, label in self.kept:
            _extend(properties, labelled(label, values[place]))
        for place, name, harmless in self.unused:
            if values[place] is not None and not harmless.fullmatch(str(values[place])):
                raise InputError(_unmapped([name]))
        return fields


def _extend(properties: list[str], more: Iterator[str]) -> None:
    most = limits.PROPERTIES_PER_RECORD
    properties += islice(more, most + 1)
    if len(properties) > most:
        raise InputError(f"it has more than the limit of {most:,} properties")


def _name(field_name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{field_name} must be text or a number, not {kind_of(value)}")
    # A column of whole numbers that has a gap comes out of pandas as 1.0, 2.0.
    return str(value.removesuffix(".0")) if type(value) is Number else value


def _time(field_name: str, value: Any, read_time: Callable[[str], datetime]) -> datetime:
    text = _name(field_name, value).strip()
    try:
        return read_time(text)
    except InputError as error:
        raise InputError(f"{field_name}: {error}") from None


def _no_content(names: Sequence[str], roles: Roles) -> str:
    found = f"only {', '.join(map(quoted, names[:20]))}" if names else "nor any other"
    advice = "name the one that holds the text with --map content=FIELD"
    return f"there is no field {roles.content_column!r}, {found}" + (f"; {advice}" if names else "")


def _unmapped(names: list[str]) -> str:
    if tags := [name for name in names if spelling(name) == "tags"]:
        return TAGS.format(shlex.quote(tags[0]))
    first = shlex.quote(names[0][:60])
    likely = [
        f"--map {LIKELY_FIELDS[spelling(name)]}={shlex.quote(name)}"
        for name in names[:20]
        if spelling(name) in LIKELY_FIELDS
    ]
    return (
        f"a record has no field {', '.join(map(quoted, names[:20]))}; "
        f"use {' '.join(likely) or '--map FIELD=COLUMN'}, --keep {first} to make it a property, "
        f"--ignore {first}, or --extra keep or --extra ignore for all such"
    )
