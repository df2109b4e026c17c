"""Fields in the form in which they are compared."""

from decimal import Decimal

from xxhash import xxh3_64_hexdigest

from tagwell.contracts import limits
from tagwell.contracts.derivations import StoredField
from tagwell.contracts.text import fold
from tagwell_engine.store.indexes.terms.terms import sortable

# A key's first character, so that the values of one type lie together.
NUMBER, TEXT, TIME = "#", ":", "@"


def key_of(field: StoredField) -> str:
    if isinstance(field.value, str):
        return text_key(field.value)
    return time_key(int(field.value)) if field.is_time else number_key(field.value)


def text_key(text: str) -> str:
    return TEXT + _bounded(fold(text[: limits.FIELD_LENGTH].strip()), limits.TAG_LENGTH)


def number_key(number: float | Decimal) -> str:
    """A float counts as the decimal that it prints as, so that 0.1 equals a filter's 0.1."""
    return NUMBER + sortable(Decimal(str(number)))


def time_key(micros: int) -> str:
    return TIME + sortable(micros)


def name_key(name: str) -> str:
    """Of a label or a unit."""
    return _bounded(fold(name.strip()), limits.FIELD_NAME_LENGTH)


def _bounded(text: str, length: int) -> str:
    """A btree's keys must be short, so a hash stands for the end of a long text."""
    return text if len(text) <= length else text[:length] + xxh3_64_hexdigest(text.encode())
