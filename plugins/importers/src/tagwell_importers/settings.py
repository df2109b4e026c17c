"""The options of an import, checked and with their defaults filled in."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tagwell import Draft, ImportOptions, InputError
from tagwell_importers.roles import FIELDS, Roles, field_named

PART_SIZE, LARGEST_PART = 2000, 1_000_000


class Settings:
    def __init__(self, options: ImportOptions) -> None:
        if unknown := options.keys() - ImportOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        for name in "split", "create_namespaces", "replace", "restore_purged":
            if not isinstance(given := options.get(name), bool | None):
                raise InputError(f"{name} must be True or False, not {given!r}")
        self.format = options.get("format")
        self.encoding = _encoding(options.get("encoding") or "utf-8")
        self.delimiter = _delimiter(options.get("delimiter"))
        self.time_format = options.get("time_format")
        self.date_order = options.get("date_order")
        self.timezone = _zone(options.get("timezone"))
        self.split = bool(options.get("split"))
        self.create_namespaces = bool(options.get("create_namespaces"))
        self.replace = bool(options.get("replace"))
        self.restore_purged = bool(options.get("restore_purged"))
        self.part_size = PART_SIZE if (size := options.get("part_size")) is None else size
        self.root = None if (root := options.get("root")) is None else Path(expand(root)).resolve()
        self.exclude = _several(options.get("exclude"))
        self.roles = Roles(
            mapped=_mapped(options.get("map") or ()),
            kept=_several(options.get("keep")),
            ignored=_several(options.get("ignore")),
            extra=options.get("extra"),
        )
        common = Draft.of(
            {
                "content": ".",
                "properties": options.get("properties"),
                "thread": options.get("thread"),
            }
        )
        self.properties, self.thread = list(common.properties), common.thread
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"--date-order takes dmy or mdy, not {self.date_order!r}")
        if self.roles.extra not in (None, "keep", "ignore"):
            raise InputError(f"--extra takes keep or ignore, not {self.roles.extra!r}")
        if not 1 <= self.part_size <= LARGEST_PART:
            raise InputError(f"--part-size takes a number from 1 to {LARGEST_PART:,}")


def expand(path: str | os.PathLike[str]) -> str:
    # Path.expanduser would raise on a name such as ~draft.md, and turn "" into ".".
    return os.path.expanduser(path)  # noqa: PTH111


def _several(values: Sequence[str] | None) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding named {name!r}") from None
    return name


def _delimiter(given: str | None) -> str | None:
    delimiter = "\t" if given in ("tab", "\\t") else given
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError("--delimiter takes one character other than a quote, or 'tab'")
    return delimiter


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"there is no time zone {name!r}; name one like Europe/Berlin") from None


def _mapped(given: Mapping[str, str] | Sequence[str]) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [_column_and_field(field, column) for field, column in given.items()]
    return [_column_and_field(*text.partition("=")[::2]) for text in _several(given)]


def _column_and_field(left: str, right: str) -> tuple[str, str]:
    """FIELD=COLUMN is also understood the other way round."""
    for name, column in (left, right), (right, left):
        if column and (field := field_named(name)):
            return column, field
    given = f"{left}={right}".removesuffix("=")
    raise InputError(f"--map takes FIELD=COLUMN, with one of {', '.join(FIELDS)}, not {given!r}")
