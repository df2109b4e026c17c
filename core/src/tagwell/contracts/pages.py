"""One page of a longer result, and the cursor that leads to the next."""

import base64
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec

from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import Interval

Item = TypeVar("Item")

HEX = re.compile(r"[0-9a-f]{16}")
FOREIGN_CURSOR = "the cursor is not one that this kind of request gave out"


class Page(list[Item]):
    """A list that also says what lies beyond it."""

    def __init__(
        self,
        items: Iterable[Item] = (),
        *,
        total: int | None = None,
        next_cursor: str | None = None,
        about: Interval | None = None,
        written: Interval | None = None,
        records: int | None = None,
    ) -> None:
        super().__init__(items)
        self.total = total
        """How many there are on all pages, where that is cheap to know."""
        self.next_cursor = next_cursor
        """Pass it as `cursor`, with the same other arguments, for the next page."""
        self.about = about
        self.written = written
        """The intervals that `about` and `written` were taken for."""
        self.records = records
        """On a page of counts or bars, how many distinct records were counted."""


def checked_count(number: int, what: str = "limit", least: int = 1) -> int:
    if isinstance(number, bool) or not isinstance(number, int) or number < least:
        raise InputError(f"{what} must be a whole number, {least} or more, not {number!r}")
    return min(number, 1 << 40)


def to_cursor(position: Sequence[int | str]) -> str:
    """A position is whole numbers and 16-digit hexadecimal ids."""
    return base64.urlsafe_b64encode(msgspec.json.encode(list(position))).decode().rstrip("=")


def from_cursor(cursor: str, shape: Sequence[type]) -> tuple[Any, ...]:
    """The position in a cursor, which must have one value of each type in `shape`."""
    try:
        position = msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="))
        if isinstance(position, list) and list(map(type, position)) == list(shape):
            fits = (HEX.fullmatch(v) if isinstance(v, str) else abs(v) < 2**63 for v in position)
            if all(fits):
                return tuple(position)
    except (ValueError, TypeError, RecursionError):
        pass
    raise InputError(FOREIGN_CURSOR)
