"""The little that a context needs of a record's tags, kept in the store's cache."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from tagwell.contracts.derivations import StoredField, StoredInterval, Tags
from tagwell_engine.pipeline.resolved_dates import MAX_DATES
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

# Of each plugin. What a record is about is said this early.
FIRST_TERMS = 20


class Annotations(NamedTuple):
    first_terms: list[str]
    relative_dates: list[StoredInterval]
    statements: list[StoredField]


class _Slot:
    """The cache gives out an empty slot for each miss, so that one query can fill them all."""

    nbytes = 2500
    annotations: Annotations | None = None


def annotations_of(tables: Tables, view: IndexView, docs: Iterable[int]) -> dict[int, Annotations]:
    slots = view.computed({("annotations", doc): () for doc in docs}, lambda *_: _Slot())
    missing = [doc for (_, doc), slot in slots.items() if not slot.annotations]
    read: dict[int, list[Tags]] = defaultdict(list)
    for derivation in tables.derivations.of(missing, view.plugins) if missing else ():
        read[derivation.doc].append(Tags.unpack(derivation.tags))
    found = {}
    for (_, doc), slot in slots.items():
        found[doc] = slot.annotations = slot.annotations or _annotations(read[doc])
    return found


def _annotations(derived: list[Tags]) -> Annotations:
    return Annotations(
        [term for tags in derived for term in islice(tags.terms, FIRST_TERMS)],
        [each for tags in derived for each in tags.intervals if each.relative][:MAX_DATES],
        [each for tags in derived for each in tags.fields if each.label == "standing"],
    )
