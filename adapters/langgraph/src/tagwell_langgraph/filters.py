"""LangGraph's conditions: on an item's value, and on a namespace's labels."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from langgraph.store.base import MatchCondition

Test = Callable[[Any], bool]

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def value_test(conditions: Mapping[str, Any] | None) -> Test:
    """Return a test of an item's value. A wrong operator is refused even if there are no items."""
    fields = {name: _test(wanted) for name, wanted in (conditions or {}).items()}
    return lambda value: (
        isinstance(value, dict) and all(passes(value.get(name)) for name, passes in fields.items())
    )


def _test(wanted: Any) -> Test:
    if isinstance(wanted, Mapping):
        if not any(name.startswith("$") for name in wanted):
            return value_test(wanted)
        tests = [_operator_test(name, operand) for name, operand in wanted.items()]
        return lambda value: all(passes(value) for passes in tests)
    if isinstance(wanted, list | tuple):
        items = list(map(_test, wanted))
        return lambda value: (
            isinstance(value, list)
            and len(value) == len(items)
            and all(passes(item) for passes, item in zip(items, value, strict=True))
        )
    return partial(operator.eq, wanted)


def _operator_test(name: str, operand: Any) -> Test:
    if name in _EQUALITIES:
        return partial(_EQUALITIES[name], operand)
    if name not in _COMPARISONS:
        choices = ", ".join(_EQUALITIES | _COMPARISONS)
        raise ValueError(f"unknown filter operator {name!r}; use one of {choices}")
    return lambda value: _compare(_COMPARISONS[name], value, operand)


def _compare(holds: Callable[[Any, Any], Any], value: Any, operand: Any) -> bool:
    """Numbers compare as numbers, even in strings. Other text compares as text, as ISO dates do."""
    try:
        return bool(holds(float(value), float(operand)))
    except (TypeError, ValueError, OverflowError):
        return isinstance(value, str) and isinstance(operand, str) and holds(value, operand)


def namespace_matches(labels: tuple[str, ...], condition: MatchCondition) -> bool:
    """Whether `labels` start or end with the condition's path, in which "*" is any one label."""
    if condition.match_type not in ("prefix", "suffix"):
        raise ValueError(f"unknown match type {condition.match_type!r}; use prefix or suffix")
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(labels[::step], condition.path[::step], strict=False)
    return len(labels) >= len(condition.path) and all(
        wanted in ("*", label) for label, wanted in pairs
    )
