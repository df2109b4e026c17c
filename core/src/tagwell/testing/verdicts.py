"""Assertions on a plugin's tags, whose failures show the text and the tags at fault."""

import math
import operator
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pytest

from tagwell.contracts.records import Record
from tagwell.contracts.tags import Tag, Term, Vector
from tagwell.pipeline.host import LoadedPlugin

SAME_COSINE = 0.999

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200


def require(condition: object, complaint: str) -> None:
    if not condition:
        pytest.fail(complaint, pytrace=False)


def require_valid(plugin: LoadedPlugin, text: str, tags: Iterable[object]) -> None:
    kinds = plugin.instance.kinds
    for tag in tags:
        if not isinstance(tag, kinds):
            pytest.fail(
                f"{_brief.repr(text)} gave {_brief.repr(tag)}, which is not one of the plugin's "
                f"kinds: {', '.join(kind.__name__ for kind in kinds)}",
                pytrace=False,
            )


def valid_tags(plugin: LoadedPlugin, record: Record) -> list[Tag]:
    try:
        # A copy, in case the plugin refills the same list on its next call.
        tags = list(plugin.extract(record))
    except Exception as error:
        error.add_note(f"The content was {_brief.repr(record.content)}")
        raise
    require_valid(plugin, record.content, tags)
    return tags


def require_same(
    records: Sequence[Record],
    expected: Iterable[Sequence[Tag]],
    found: Iterable[Sequence[Tag]],
    circumstance: str,
) -> None:
    for record, usual, other in zip(records, expected, found, strict=True):
        before, after = _counted(usual), _counted(_matched_to(usual, other))
        if before != after:
            pytest.fail(
                f"the tags of {_brief.repr(record.content)} changed {circumstance}\n"
                f"  lost:   {_brief.repr(list(before - after))}\n"
                f"  gained: {_brief.repr(list(after - before))}",
                pytrace=False,
            )


def _matched_to(usual: Sequence[Tag], tags: Iterable[Tag]) -> Iterator[Tag]:
    """Each tag, or the usual vector that it differs from only by a model's rounding."""
    vectors = [tag for tag in usual if isinstance(tag, Vector)]
    for tag in tags:
        yield next((each for each in vectors if isinstance(tag, Vector) and _close(each, tag)), tag)


def _close(one: Vector, other: Vector) -> bool:
    if one.to_json() != other.to_json():
        return False
    dot = sum(map(operator.mul, one.values, other.values))
    return dot >= SAME_COSINE * math.hypot(*one.values) * math.hypot(*other.values)


def _counted(tags: Iterable[Tag]) -> Counter[Tag]:
    """Tags as a store sees them: in no order, with terms summed and other repeats dropped."""
    counts: Counter[Tag] = Counter()
    for tag in tags:
        if isinstance(tag, Term):
            counts[replace(tag, count=1, weight=1.0)] += tag.count
        else:
            counts[tag] = 1
    return counts
