"""Turning what a plugin returns into the tags that are stored."""

from collections.abc import Iterable, Mapping
from typing import Any

from tagwell.contracts import limits
from tagwell.contracts.derivations import (
    StoredField,
    StoredInterval,
    StoredLink,
    StoredVector,
    Tags,
)
from tagwell.contracts.tags import MAX_COUNT, Field, Interval, Link, Term, Vector

TOO_MANY = f"more than the limit of {limits.TAGS_PER_RECORD:,} tags on one record"
# A vector takes about the memory of one other tag for this many of its values.
VALUES_PER_TAG = 8


def require_list(result: object) -> Iterable[Any]:
    if not isinstance(result, Iterable) or isinstance(result, str | bytes | Mapping):
        raise TypeError(f"expected a list of tags, got {type(result).__name__}")
    return result


def listed_tags(result: object, content: str) -> list[Any]:
    """What a hook returned or yields. One that would never end is stopped at the limit."""
    if type(result) is list:
        return result
    # Repeats do not count towards the limit, and no content has more words than characters.
    room, tags = limits.TAGS_PER_RECORD + len(content), []
    for tag in require_list(result):
        tags.append(tag)
        room -= 1 + len(tag.values) // VALUES_PER_TAG if isinstance(tag, Vector) else 1
        if room < 0:
            tags.clear()  # The error's traceback would keep them.
            raise ValueError(TOO_MANY)
    return tags


def tidy(found: Iterable[object]) -> Tags:
    """Sum repeated terms, drop repeats and blanks, cut over-long text, and refuse non-tags."""
    terms: dict[str, int] = {}
    others = []
    for tag in found:
        if not isinstance(tag, Term):
            others.append(tag)
        elif tag.term in terms:
            terms[tag.term] = min(terms[tag.term] + tag.count, MAX_COUNT)
        else:
            terms[tag.term] = tag.count
    if len("".join(terms)) > limits.TAG_LENGTH:  # Quicker than measuring each, and seldom true.
        for term in [term for term in terms if len(term) > limits.TAG_LENGTH]:
            count, cut = terms.pop(term), term[: limits.TAG_LENGTH]
            terms[cut] = min(terms.get(cut, 0) + count, MAX_COUNT)
    terms.pop("", None)
    tags = Tags(terms)
    distinct = dict.fromkeys(map(_stored, others)) if others else ()
    for stored in distinct:
        if isinstance(stored, StoredInterval):
            tags.intervals.append(stored)
        elif isinstance(stored, StoredVector):
            tags.vectors.append(stored)
        elif isinstance(stored, StoredField):
            if stored.value != "":
                tags.fields.append(stored)
        elif stored.cue and stored.tag:
            tags.links.append(stored)
    if len(terms) + len(distinct) > limits.TAGS_PER_RECORD:
        raise ValueError(TOO_MANY)
    return tags


def _stored(tag: object) -> StoredInterval | StoredLink | StoredVector | StoredField:
    if isinstance(tag, Link):
        return StoredLink.of(tag)
    if isinstance(tag, Interval):
        return StoredInterval.of(tag)
    if isinstance(tag, Vector):
        return StoredVector.of(tag)
    if isinstance(tag, Field):
        return StoredField.of(tag)
    raise TypeError(f"expected a Term, Interval, Link, Vector or Field, got {type(tag).__name__}")
