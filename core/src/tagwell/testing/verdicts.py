"""Assertions on a plugin's tags, whose failures show the text and the tags at fault."""

import math
import operator
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pytest

from tagwell.contracts.records import Record
from tagwell.contracts.tags import Field, Tag, Term, Vector
from tagwell.pipeline.host import LoadedPlugin

SAME_COSINE = 0.999
GROWING = "İ ß ﬁ 𝕏 é.\n\n"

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
        if isinstance(tag, Field) and (fault := _fault_of(tag, text)):
            pytest.fail(f"{_brief.repr(text)} gave {_brief.repr(tag)}, {fault}", pytrace=False)


def _fault_of(field: Field, text: str) -> str | None:
    if max(field.start, field.end or 0) > len(text):
        return "whose span runs past the content: count characters of the content as it was given"
    if field.end is not None and not text[field.start : field.end].strip():
        return "whose span holds no text"
    if isinstance(field.value, str) and not field.value.strip():
        return "whose value is blank"
    return None


def require_consistent_fields(tags: Iterable[Tag]) -> None:
    """A filter compares one type of value, and would silently miss the others."""
    first: dict[str, Field] = {}
    for field in (tag for tag in tags if isinstance(tag, Field)):
        other = first.setdefault(field.label, field)
        types = {type(field.value), type(other.value)}
        require(
            len(types) == 1 or types == {int, float},
            f"the field {field.label!r} has values of two types: "
            f"{_brief.repr(other.value)} and {_brief.repr(field.value)}",
        )


def require_steady_spans(plugin: LoadedPlugin, record: Record) -> None:
    """Behind characters that grow when encoded or folded, a field must span the same words."""

    def spanned(content: str) -> dict[tuple[str, object], set[str]]:
        words: dict[tuple[str, object], set[str]] = {}
        for tag in valid_tags(plugin, replace(record, content=content)):
            if isinstance(tag, Field) and tag.end is not None:
                words.setdefault((tag.label, tag.value), set()).add(content[tag.start : tag.end])
        return words

    usual, shifted = spanned(record.content), spanned(GROWING + record.content)
    for label, value in usual.keys() & shifted.keys():
        before, after = usual[label, value], shifted[label, value]
        # A field that spans the added text too is about the whole content.
        require(
            before & after or any(GROWING in words for words in after),
            f"the field {label!r} spans {_brief.repr(before)}, but {_brief.repr(after)} once "
            f"{GROWING!r} comes first: count characters of the content as it was given",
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
