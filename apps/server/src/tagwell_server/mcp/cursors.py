"""Cursors for what the server pages itself: a long record, and a walk."""

import re

from xxhash import xxh3_64_hexdigest

import tagwell
from tagwell_server.mcp.sizes import as_json

CURSOR = re.compile(r"[0-9a-f]{16}(\.[0-9]{1,10})+")


def digest(value: object) -> str:
    return xxh3_64_hexdigest(as_json(value).encode())


def to_cursor(state: str, *position: int) -> str:
    """`state` is a digest of what is being paged, by which a later call notices a change."""
    return ".".join([state, *map(str, position)])


def from_cursor(cursor: str, length: int) -> tuple[str, list[int]]:
    state, *position = cursor.split(".")
    if not CURSOR.fullmatch(cursor) or len(position) != length:
        raise tagwell.InputError("the cursor is not one that this tool gave out")
    return state, [int(number) for number in position]
