"""What a search can be narrowed by: its records' properties, and the fields that plugins found."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import tagwell
from tagwell_server.explorer.filters import FilterForm
from tagwell_server.explorer.formatting import quantity, same_field
from tagwell_server.explorer.pages import View

LABELS_COUNTED, TEXT_FIELDS_COUNTED = 30, 8
VALUES_SHOWN, MOST_VALUES = 6, 1000
EVERY = 1 << 30


class Value(NamedTuple):
    text: str
    records: int
    url: str


@dataclass(frozen=True)
class Facet:
    """A label, with its commonest values or else its range."""

    key: str
    """As the parameter `all`, it asks for every value."""
    label: str
    values: list[Value] = field(default_factory=list)
    total: int = 0
    range: tagwell.FieldSummary | None = None


class Facets:
    """`latest` is the most records to count, and `expanded` the key of a facet to give in full."""

    def __init__(self, view: View, form: FilterForm, latest: int | None, expanded: str) -> None:
        self._view, self._form, self._latest, self._expanded = view, form, latest, expanded

    def of_properties(self) -> list[Facet]:
        view, form = self._view, self._form
        by_label = defaultdict(list)
        for count in view.memory.counts(
            form.query, limit=EVERY, latest=self._latest, **form.filters()
        ):
            by_label[count.property.partition(":")[0]].append(count)

        def value(count: tagwell.PropertyCount) -> Value:
            url = view.changed(where=list(dict.fromkeys([*form.where, count.property])), all=None)
            return Value(count.property.partition(":")[2], count.records, url)

        return [
            Facet(label, label, list(map(value, counts[: self._limit(label)])), len(counts))
            for label, counts in list(by_label.items())[:LABELS_COUNTED]
        ]

    def of_fields(self) -> list[Facet]:
        found = self._view.memory.fields(
            self._form.query, latest=self._latest, **self._form.filters()
        )
        ranges = [each for each in found if each.min is not None]
        texts = dict.fromkeys(each.label for each in found if each.min is None)
        return [
            *map(self._of_range, ranges),
            *map(self._of_text_field, list(texts)[:TEXT_FIELDS_COUNTED]),
        ]

    def _of_range(self, summary: tagwell.FieldSummary) -> Facet:
        """A range of one value is offered as that value."""
        label, only = summary.label, summary.min
        if only is None or only != summary.max:
            return Facet(f":{label}", label, range=summary)
        url = self._view.changed(**same_field(tagwell.Field(label, only, summary.unit)))
        value = Value(quantity(only, summary.unit, self._view.zone), summary.records, url)
        return Facet(f":{label}", label, [value])

    def _of_text_field(self, label: str) -> Facet:
        view, form, key = self._view, self._form, f":{label}"
        counts = view.memory.counts(
            form.query, field=label, limit=self._limit(key), latest=self._latest, **form.filters()
        )
        values = [
            Value(each.value, each.records, view.changed(**{f"is:{label}:": each.value}, all=None))
            for each in counts
            if isinstance(each.value, str)
        ]
        return Facet(key, label, values, counts.total or 0)

    def _limit(self, key: str) -> int:
        return MOST_VALUES if key == self._expanded else VALUES_SHOWN
