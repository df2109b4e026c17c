"""Conditions on a record's terms, properties and fields, and reading one from a `filter`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import reduce
from reprlib import repr as _shown
from typing import Any, NoReturn, Protocol

import msgspec
import numpy as np

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.text import fold, storable
from tagwell_engine.store.indexes.fields.keys import name_key, number_key, text_key, time_key
from tagwell_engine.store.indexes.fields.reading import ANY_VALUE, Fields, ValueTest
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
from tagwell_engine.store.tables import Tables

COMPARISONS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin", "$exists", "$not")
RANGES = ("$gt", "$gte", "$lt", "$lte")
MAX_DIGITS = 400
CONNECTIVES = ("$and", "$or", "$not")


class Condition(Protocol):
    def mask(self, tables: Tables, view: IndexView) -> Mask:
        """By doc, the records that meet it. The array may be shared."""


class Holds(msgspec.Struct, frozen=True):
    """The record holds any of these terms."""

    lookups: tuple[Lookup, ...]

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        return view.holders(*self.lookups)


class HasField(msgspec.Struct, frozen=True):
    """One of the record's values for a field passes a test."""

    label: str
    test: ValueTest = ANY_VALUE

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        mask = np.zeros(len(view.columns), bool)
        mask[Fields(tables, view.plugins).holders(name_key(self.label), self.test)] = True
        return mask


class Not(msgspec.Struct, frozen=True):
    condition: Condition

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        return ~self.condition.mask(tables, view)


class All(msgspec.Struct, frozen=True):
    """Never empty."""

    conditions: tuple[Condition, ...]

    def mask(self, tables: Tables, view: IndexView) -> Mask:
        return reduce(
            np.logical_and, (condition.mask(tables, view) for condition in self.conditions)
        )


def read_filter(given: object) -> Condition:
    """The condition that a non-empty `filter` states. Raises `InputError`, naming the fault."""
    return _FilterReader().filter(given, 1)


class _FilterReader:
    def __init__(self) -> None:
        self._size = 0

    def filter(self, given: object, depth: int, *, of_fields: bool = False) -> Condition:
        parts: list[Condition] = []
        for key, value in self._items(given, depth, 'a filter such as {"org": "Acme"}'):
            if key == "$not":
                parts.append(Not(self.filter(value, depth + 1, of_fields=of_fields)))
            elif key in CONNECTIVES:
                if not isinstance(value, list | tuple) or not value:
                    _refuse(f"{key} takes a list of one or more filters, not {_shown(value)}")
                each = tuple(self.filter(part, depth + 1, of_fields=of_fields) for part in value)
                parts.append(All(each) if key == "$and" else Not(All(tuple(map(Not, each)))))
            elif key == "$fields":
                parts.append(self.filter(value, depth + 1, of_fields=True))
            elif key.startswith("$"):
                _refuse(
                    f"{_shown(key)} cannot stand in place of a label; $fields, "
                    f"{', '.join(CONNECTIVES)} can, and a label takes {', '.join(COMPARISONS)}"
                )
            elif ":" in key or not key.strip():
                _refuse(f'{_shown(key)} is not a label; write "org:Acme" as {{"org": "Acme"}}')
            elif of_fields:
                parts.append(self._on_field(key, value, depth))
            else:
                parts.append(self._on_label(fold(key.strip()), value, depth))
        return All(tuple(parts))

    def _on_label(self, label: str, given: object, depth: int) -> Condition:
        comparisons = self._comparisons(label, given, depth, COMPARISONS)
        return All(tuple(self._on_property(label, *each, depth) for each in comparisons))

    def _on_property(self, label: str, operator: str, operand: Any, depth: int) -> Condition:
        if operator in RANGES:
            prefix, value = _term(label, operand, ordered=True)
            low, high = TermRange.starting(prefix)
            # With a NUL after it, a term is just above itself and below every other.
            edge = prefix + value + ("\0" if operator in ("$gt", "$lte") else "")
            is_floor = operator in ("$gt", "$gte")
            return Holds((TermRange(edge, high) if is_floor else TermRange(low, edge),))
        if operator == "$not":
            return Not(self._on_label(label, operand, depth + 1))
        if operator == "$exists":
            holds = Holds((TermRange.starting(f"{AS_TEXT}{label}:"),))
            return holds if operand else Not(holds)
        holds = Holds(tuple("".join(_term(label, value)) for value in operand))
        return holds if operator == "$in" else Not(holds)

    def _on_field(self, label: str, given: object, depth: int) -> Condition:
        """One value must pass every comparison. Denials alone mean, as on a property, "none"."""
        storable(label, "filter: a label")
        wanted, denied = self._value_tests(label, given, depth)
        if wanted:
            return HasField(label, _passing(wanted, denied))
        return All(tuple(Not(HasField(label, test)) for test in denied))

    def _value_tests(
        self, label: str, given: object, depth: int
    ) -> tuple[list[ValueTest], list[ValueTest]]:
        """Those that a value must pass, and those that it must fail."""
        wanted: list[ValueTest] = []
        denied: list[ValueTest] = []
        for operator, operand in self._comparisons(label, given, depth, (*COMPARISONS, "$unit")):
            if operator in RANGES:
                wanted.append(ValueTest.key_compares(operator, _keys(label, operand)[-1]))
            elif operator == "$not":
                denied.append(_passing(*self._value_tests(label, operand, depth + 1)))
            elif operator == "$exists":
                (wanted if operand else denied).append(ANY_VALUE)
            elif operator == "$unit":
                if not isinstance(operand, str):
                    _refuse(f'$unit takes text such as "USD", not {_shown(operand)}')
                storable(operand, "filter: a unit")
                wanted.append(ValueTest.unit_is(name_key(operand)))
            else:
                keys = [key for value in operand for key in _keys(label, value)]
                (wanted if operator == "$in" else denied).append(ValueTest.key_in(keys))
        return wanted, denied

    def _comparisons(
        self, label: str, given: object, depth: int, known: tuple[str, ...]
    ) -> Iterator[tuple[str, Any]]:
        """Each operator with its checked operand. $eq and $ne come as $in and $nin."""
        if not isinstance(given, Mapping):
            yield "$in", [given]
            return
        for operator, operand in self._items(given, depth, 'comparisons such as {"$gte": 3}'):
            if operator not in known:
                _refuse(
                    f"unknown operator {_shown(operator)} for {_shown(label)}; use "
                    f"{', '.join(known)} on a label, and {', '.join(CONNECTIVES)} between filters"
                )
            if operator == "$exists" and not isinstance(operand, bool):
                _refuse(f"$exists takes true or false, not {_shown(operand)}")
            if operator in ("$in", "$nin"):
                if not isinstance(operand, list | tuple | set | frozenset):
                    _refuse(f"{operator} takes a list, not {_shown(operand)}")
                self._count(len(operand))
            if operator in ("$eq", "$ne"):
                yield "$in" if operator == "$eq" else "$nin", [operand]
            else:
                yield operator, operand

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


def _passing(wanted: list[ValueTest], denied: list[ValueTest]) -> ValueTest:
    return ValueTest.all_of([*wanted, *(test.negated() for test in denied)])


def _term(label: str, value: object, *, ordered: bool = False) -> tuple[str, str]:
    """The index's term for a value, in two parts: what all of its kind share, and the rest."""
    _, text = compared(label, _spelt(label, value))
    # "01234" as text is a code when tested for equality, but "3" is a number when ordered.
    if (ordered or not isinstance(value, str)) and (number := read_number(text)) is not None:
        return f"{AS_NUMBER}{label}:", sortable(number)
    if (micros := read_time(text)) is not None:
        return f"{AS_TIME}{label}:", sortable(micros)
    return f"{AS_TEXT}{label}:", text


def _keys(label: str, value: object) -> list[str]:
    """The keys of the fields that equal a value. It is ordered as the last."""
    text = _spelt(label, value)
    storable(text, "filter: a value")
    keys = [text_key(text)]
    if (number := read_number(text)) is not None:
        keys.append(number_key(number))
    elif (micros := read_time(text)) is not None:
        keys.append(time_key(micros))
    return keys


def _spelt(label: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float | Decimal):
        if not (exact := Decimal(value)).is_finite() or abs(exact.adjusted()) > MAX_DIGITS:
            _refuse(f"{_shown(label)} needs a finite number of at most {MAX_DIGITS} digits")
        return str(value)
    if isinstance(value, str):
        return value.strip()
    raise InputError(
        f"filter: {_shown(label)} is compared with text, a number or a date, not {_shown(value)}; "
        f"perhaps you want {'$exists' if value is None else '$in'}"
    )


def _refuse(reason: str) -> NoReturn:
    raise InputError(f"filter: {reason}")
