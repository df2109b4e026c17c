"""Row checksums, by which `check` finds damage that the database itself does not notice."""

from collections.abc import Sequence
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

_encode = msgspec.msgpack.Encoder().encode


def with_checksum(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*values, xxh3_64_intdigest(_encode(values)) >> 33)


def is_intact(row: Sequence[Any]) -> bool:
    return bool(with_checksum(tuple(row[:-1]))[-1] == row[-1])
