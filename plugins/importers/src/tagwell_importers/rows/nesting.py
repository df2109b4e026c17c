"""Reaching into JSON objects: for the records inside one, and for a dotted key."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tagwell import Problem
from tagwell_importers.problems import quoted
from tagwell_importers.roles import Roles, spelling
from tagwell_importers.rows.json_rows import row_of
from tagwell_importers.rows.values import RawRow

Pairs = Iterable[tuple[str, Any]]


def flattened(row: RawRow, roles: Roles) -> RawRow:
    """The row with a column such as `message.text` for each key that the user reaches into."""
    if not roles.parents or not row.names:
        return row
    pairs = list(_flat(zip(row.names, row.values, strict=True), roles))
    return row._replace(names=tuple(name for name, _ in pairs), values=[v for _, v in pairs])


def unwrapped(row: RawRow, source: str, roles: Roles) -> Iterator[RawRow | Problem] | None:
    """The rows inside an object such as {"count": 2, "records": [...]}, if this is one."""
    pairs = list(zip(row.names, row.values, strict=True))
    inside = [
        (name, value)
        for name, value in pairs
        if type(value) is list and value and type(value[0]) is tuple
        if _has_content(value[0], roles)
    ]
    if len(inside) != 1 or _has_content(pairs, roles):
        return None
    [(key, values)] = inside
    others = ", ".join(quoted(name) for name in row.names[:20] if name != key)
    cause = f"took the records in {quoted(key)}, and left out {others}"
    return chain(
        [Problem(source, cause, row.line, refused=False)] if others else [],
        (row_of(source, value, row.line, item) for item, value in enumerate(values, 1)),
    )


def _has_content(pairs: Pairs, roles: Roles) -> bool:
    return any("content" in roles.of(name) for name, _ in _flat(pairs, roles))


def _flat(pairs: Pairs, roles: Roles) -> Iterator[tuple[str, Any]]:
    for name, value in pairs:
        if spelling(name) not in roles.parents:
            yield name, value
        elif type(value) in (tuple, list):
            if {"data", "properties"} & set(roles.of(name)):
                yield name, value
            children = value if type(value) is tuple else enumerate(value)
            yield from _flat(((f"{name}.{key}", child) for key, child in children), roles)
        elif value is not None:
            yield name, value
