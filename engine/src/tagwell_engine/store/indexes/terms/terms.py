"""The terms that the index makes for itself. Each starts with a NUL, which no tag can hold."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from tagwell.contracts.derivations import TITLE_LABELS
from tagwell.contracts.errors import InputError
from tagwell.contracts.text import fold, words_of
from tagwell.contracts.times import as_utc, to_micros

MENTIONS_A_TIME = "\0time"
HAS_A_TITLE = "\0titled"
# Each of these is followed by `label:value`, so one label's values lie together and in order.
AS_TEXT, AS_NUMBER, AS_TIME = "\0:", "\0#", "\0@"

TAG_LABELS = ("tag", "tags")
MAX_VALUE_WORDS = 4

_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d{1,4})?", re.ASCII | re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].+)?", re.ASCII | re.IGNORECASE)
_NINES_COMPLEMENT = str.maketrans("0123456789", "9876543210")


class TermRange(NamedTuple):
    """Every term from `low` up to, but not including, `high`."""

    low: str
    high: str

    @classmethod
    def of(cls, lookup: "Lookup") -> "TermRange":
        return cls(lookup, f"{lookup}\0") if isinstance(lookup, str) else lookup

    @classmethod
    def starting(cls, prefix: str) -> "TermRange":
        return cls(prefix, prefix[:-1] + chr(ord(prefix[-1]) + 1))

    def holds(self, term: str) -> bool:
        return self.low <= term < self.high


# What can be looked up in the index.
Lookup = str | TermRange


def compared(label: str, value: str) -> tuple[str, str]:
    """A property in the form in which it is compared. A tag is the same with or without its #."""
    label, value = fold(label), fold(value)
    return label, value.removeprefix("#") if label in TAG_LABELS else value


def property_term(text: str) -> str:
    return AS_TEXT + ":".join(compared(*text.split(":", 1)))


def value_term(words: Iterable[str]) -> str:
    """A short property value that is not a title, so that a query can name it."""
    return f"\0={' '.join(words)}"


def title_term(words: Iterable[str]) -> str:
    return f"\0^{' '.join(words)}"


def feature_term(name: str) -> str:
    """A rank feature. The count of its posting is its value in percent."""
    return f"\0%{name}"


def terms_of_property(text: str) -> Iterator[str]:
    label, value = compared(*text.split(":", 1))
    yield f"{AS_TEXT}{label}:{value}"
    if (number := read_number(value)) is not None:
        yield f"{AS_NUMBER}{label}:{sortable(number)}"
    elif (micros := read_time(value)) is not None:
        yield f"{AS_TIME}{label}:{sortable(micros)}"
    if words := words_of(value):
        if label in TITLE_LABELS:
            yield from (title_term(words), HAS_A_TITLE)
        elif len(words) <= MAX_VALUE_WORDS:
            yield value_term(words)


def read_number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def read_time(text: str) -> int | None:
    """An ISO date or time in microseconds. One with no zone is in UTC."""
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError, InputError):
            return to_micros(as_utc(datetime.fromisoformat(text.upper())))
    return None


def sortable(number: Decimal | int) -> str:
    """Text that sorts as the number does. It is exact, so 19-digit ids stay distinct."""
    exact = Decimal(number)
    if not exact:
        return "1"
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    magnitude = f"{exact.adjusted() + 50_000:05}{digits}"
    # The "~" puts -1.2 after -1.25, whose digits it begins.
    return f"2{magnitude}" if exact > 0 else f"0{magnitude.translate(_NINES_COMPLEMENT)}~"
