"""What counting gives out."""

from dataclasses import dataclass
from datetime import datetime

from tagwell.contracts.serializable import Serializable
from tagwell.contracts.tags import FieldValue


@dataclass(frozen=True, slots=True)
class PropertyCount(Serializable):
    """How many records have a property, or one value of a field."""

    _OPTIONAL = ("value", "unit")

    property: str
    """`label:value`."""
    records: int
    value: FieldValue | None = None
    """The value as a filter takes it, if a field's values were counted."""
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class FieldSummary(Serializable):
    """How many records have a field in one unit, and the range of its numbers or times."""

    label: str
    unit: str
    records: int
    min: int | float | datetime | None
    """None for text, as is `max`."""
    max: int | float | datetime | None
