"""The values that rows hold, and how they become properties."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tagwell import InputError, limits

TOO_DEEP = f"nested deeper than the limit of {limits.NESTING_DEPTH} levels"
LIST_CELL_LENGTH = 100_000
# A separator counts only before the next label, so "org:Acme, Inc." is one property.
NEXT_LABEL = r"(?=[ \t]{0,9}[^\W\d][\w .-]{0,99}:(?!//))"
STRONG_SEPARATOR, COMMA = re.compile(rf"[;|\n]{NEXT_LABEL}"), re.compile(rf",{NEXT_LABEL}")
ANY_SEPARATOR = re.compile(r"[;|,\n]")
LABELLED = re.compile(r"[^:]+:(?!//)")


class Number(str):
    """A JSON number as it was written, so that no digit of a long id is lost."""

    __slots__ = ()


class RawRow(NamedTuple):
    line: int
    names: Sequence[str]
    values: Sequence[Any]
    item: int = 0
    """Its place in a JSON array, which may be all on one line."""


# A dict is a row that is already a record's fields.
Row = RawRow | dict[str, Any]

# An object is a tuple of pairs, so that a repeated key is seen.
JSON = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=Number, parse_float=Number, parse_constant=lambda _: None
)


def kind_of(value: object) -> str:
    kinds: dict[type, str] = {str: "text", Number: "a number", tuple: "an object", list: "a list"}
    return kinds.get(type(value)) or json.dumps(value)


def plain(value: Any, depth: int = 1) -> Any:
    """A decoded value with ordinary dicts and numbers, for a record's `data`."""
    if depth > limits.NESTING_DEPTH:
        raise InputError(TOO_DEEP)
    if type(value) is tuple:
        return {key: plain(item, depth + 1) for key, item in value}
    if type(value) is list:
        return [plain(item, depth + 1) for item in value]
    try:
        return json.loads(value) if type(value) is Number else value
    except ValueError:
        raise InputError("data holds a number with too many digits") from None


def labelled(label: str, value: Any, depth: int = 1) -> Iterator[str]:
    """A value as properties: one for each item of a list, and dotted labels for an object."""
    if depth > limits.NESTING_DEPTH:
        raise InputError(TOO_DEEP)
    if len(label) > limits.PROPERTY_LENGTH:
        raise InputError(f"a label is longer than the limit of {limits.PROPERTY_LENGTH:,}")
    if isinstance(value, list):
        for item in value:
            yield from labelled(label, item, depth + 1)
    elif isinstance(value, tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else value:
            yield from labelled(f"{label}.{key}" if label else str(key), item, depth + 1)
    elif value is not None and (text := str(value).strip()):
        yield f"{label.replace(':', ' ')}:{text.lower() if type(value) is bool else text}"


def listed(value: Any, label: str | None) -> Iterator[str]:
    """A column that holds several properties. `label` goes before those that have none."""
    if type(value) is str:
        value = _cell(value.strip(), bare_words=label is not None)
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, tuple | dict):
            yield from labelled("", item, 2)
        elif label is not None and not (isinstance(item, str) and LABELLED.match(item)):
            yield from labelled(label, item, 2)
        elif type(item) is str:
            yield item
        else:
            raise InputError(f"a property must be text such as 'org:Acme', not {kind_of(item)}")


def _cell(text: str, *, bare_words: bool) -> Any:
    if text.startswith(("[", "{")) and text.endswith(("]", "}")):
        try:
            return JSON.decode(text)
        except (ValueError, RecursionError):
            return _python_list(text)
    # One piece more than the limit is enough to be refused.
    most = limits.PROPERTIES_PER_RECORD
    if bare_words:
        pieces = ANY_SEPARATOR.split(text, 2 * most)
    elif len(pieces := STRONG_SEPARATOR.split(text, most)) == 1:
        pieces = COMMA.split(text, most)
    return [piece for each in pieces if (piece := each.strip(" \t\n;|,"))]


def _python_list(text: str) -> Any:
    """pandas writes a list into a cell as Python would."""
    try:
        if len(text) <= LIST_CELL_LENGTH:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(text)
            items = list(value.values()) if isinstance(value, dict) else value
            if isinstance(items, list) and all(isinstance(i, str | int | float) for i in items):
                return value
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        pass
    raise InputError("its properties are in brackets, but are not a list or an object of JSON")
