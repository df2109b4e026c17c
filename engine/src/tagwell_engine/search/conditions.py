"""Conditions on a record's terms and properties, and reading one from a `filter`."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import reduce
from reprlib import repr as _shown
from typing import Any, NoReturn

import msgspec
import numpy as np

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.text import fold
from tagwell_engine.store.indexes.terms.postings import Mask
from tagwell_engine.store.indexes.terms.terms import (
    AS_NUMBER,
    AS_TEXT,
    AS_TIME,
    Lookup,
    TermRange,
    compared,
    read_number,
    read_time,
    sortable,
)
from tagwell_engine.store.indexes.terms.view import IndexView

COMPARISONS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin", "$exists", "$not")
MAX_DIGITS = 400
CONNECTIVES = ("$and", "$or", "$not")


class Holds(msgspec.Struct, frozen=True):
    """The record holds any of these terms."""

    lookups: tuple[Lookup, ...]

    def mask(self, view: IndexView) -> Mask:
        return view.holders(*self.lookups)


class Not(msgspec.Struct, frozen=True):
    condition: "Condition"

    def mask(self, view: IndexView) -> Mask:
        return ~self.condition.mask(view)


class All(msgspec.Struct, frozen=True):
    """Never empty."""

    conditions: tuple["Condition", ...]

    def mask(self, view: IndexView) -> Mask:
        return reduce(np.logical_and, (condition.mask(view) for condition in self.conditions))


Condition = Holds | Not | All


def read_filter(given: object) -> Condition:
    """The condition that a non-empty `filter` states. Raises `InputError`, naming the fault."""
    return _FilterReader().filter(given, 1)


class _FilterReader:
    def __init__(self) -> None:
        self._size = 0

    def filter(self, given: object, depth: int) -> Condition:
        parts: list[Condition] = []
        for key, value in self._items(given, depth, 'a filter such as {"org": "Acme"}'):
            if key == "$not":
                parts.append(Not(self.filter(value, depth + 1)))
            elif key in CONNECTIVES:
                if not isinstance(value, list | tuple) or not value:
                    _refuse(f"{key} takes a list of one or more filters, not {_shown(value)}")
                each = tuple(self.filter(part, depth + 1) for part in value)
                parts.append(All(each) if key == "$and" else Not(All(tuple(map(Not, each)))))
            elif key.startswith("$"):
                _refuse(
                    f"{_shown(key)} cannot stand in place of a label; {', '.join(CONNECTIVES)} "
                    f"can, and a label takes {', '.join(COMPARISONS)}"
                )
            elif ":" in key or not key.strip():
                _refuse(f'{_shown(key)} is not a label; write "org:Acme" as {{"org": "Acme"}}')
            else:
                parts.append(self._on_label(fold(key.strip()), value, depth))
        return All(tuple(parts))

    def _on_label(self, label: str, given: object, depth: int) -> Condition:
        if not isinstance(given, Mapping):
            return self._comparison(label, "$eq", given, depth)
        items = self._items(given, depth, 'comparisons such as {"$gte": 3}')
        return All(tuple(self._comparison(label, key, value, depth) for key, value in items))

    def _comparison(self, label: str, operator: str, operand: Any, depth: int) -> Condition:
        match operator:
            case "$eq" | "$ne" | "$in" | "$nin":
                takes_list = operator in ("$in", "$nin")
                if takes_list and not isinstance(operand, list | tuple | set | frozenset):
                    _refuse(f"{operator} takes a list, not {_shown(operand)}")
                values = operand if takes_list else [operand]
                self._count(len(values) if takes_list else 0)
                holds = Holds(tuple("".join(_term(label, value)) for value in values))
                return holds if operator in ("$eq", "$in") else Not(holds)
            case "$gt" | "$gte" | "$lt" | "$lte":
                prefix, value = _term(label, operand, ordered=True)
                low, high = TermRange.starting(prefix)
                # With a NUL after it, a term is just above itself and below every other.
                edge = prefix + value + ("\0" if operator in ("$gt", "$lte") else "")
                return Holds((TermRange(edge, high) if "g" in operator else TermRange(low, edge),))
            case "$exists":
                if not isinstance(operand, bool):
                    _refuse(f"$exists takes true or false, not {_shown(operand)}")
                holds = Holds((TermRange.starting(f"{AS_TEXT}{label}:"),))
                return holds if operand else Not(holds)
            case "$not":
                return Not(self._on_label(label, operand, depth + 1))
        raise InputError(
            f"filter: unknown operator {_shown(operator)} for {_shown(label)}; use "
            f"{', '.join(COMPARISONS)} on a label, and {', '.join(CONNECTIVES)} between filters"
        )

    def _items(self, given: object, depth: int, expected: str) -> Iterable[tuple[str, Any]]:
        if depth > limits.FILTER_DEPTH:
            _refuse(f"it is nested deeper than the limit of {limits.FILTER_DEPTH} levels")
        if not isinstance(given, Mapping) or not given:
            _refuse(f"expected {expected}, not {_shown(given)}")
        self._count(len(given))
        for key in given:
            if not isinstance(key, str):
                _refuse(f"a label must be text, not {_shown(key)}")
        return given.items()

    def _count(self, more: int) -> None:
        self._size += more
        if self._size > limits.FILTER_SIZE:
            _refuse(f"it has more than the limit of {limits.FILTER_SIZE:,} keys and listed values")


def _term(label: str, value: object, *, ordered: bool = False) -> tuple[str, str]:
    """The index's term for a value, in two parts: what all of its kind share, and the rest."""
    if isinstance(value, bool):
        text = str(value).lower()
    elif isinstance(value, date):
        text = value.isoformat()
    elif isinstance(value, int | float | Decimal):
        if not (exact := Decimal(value)).is_finite() or abs(exact.adjusted()) > MAX_DIGITS:
            _refuse(f"{_shown(label)} needs a finite number of at most {MAX_DIGITS} digits")
        text, ordered = str(value), True
    elif isinstance(value, str):
        _, text = compared(label, value.strip())
    else:
        hint = "$exists" if value is None else "$in"
        _refuse(
            f"{_shown(label)} is compared with text, a number or a date, not {_shown(value)}; "
            f"perhaps you want {hint}"
        )
    # "01234" as text is a code when tested for equality, but "3" is a number when ordered.
    if ordered and (number := read_number(text)) is not None:
        return f"{AS_NUMBER}{label}:", sortable(number)
    if (micros := read_time(text)) is not None:
        return f"{AS_TIME}{label}:", sortable(micros)
    return f"{AS_TEXT}{label}:", text


def _refuse(reason: str) -> NoReturn:
    raise InputError(f"filter: {reason}")
