"""Finding the records that have a field, and reading fields to count them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from tagwell.contracts.derivations import StoredField
from tagwell.contracts.tags import Field
from tagwell_engine.store.tables import Tables

DOCS_PER_READ = 20_000


class ValueTest(NamedTuple):
    """A condition on one value of a field, as SQL and its parameters."""

    sql: str = "1 = 1"
    values: tuple[Any, ...] = ()

    @classmethod
    def key_in(cls, keys: list[str]) -> "ValueTest":
        return cls("sort_key IN (?*)", (keys,))

    @classmethod
    def key_compares(cls, operator: str, key: str) -> "ValueTest":
        """Only keys of the same type compare. `operator` is $gt, $gte, $lt or $lte."""
        sign = {"$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}[operator]
        if sign.startswith(">"):
            return cls(f"sort_key {sign} ? AND sort_key < ?", (key, chr(ord(key[0]) + 1)))
        return cls(f"sort_key {sign} ? AND sort_key >= ?", (key, key[0]))

    @classmethod
    def unit_is(cls, unit: str) -> "ValueTest":
        return cls("unit = ?", (unit,))

    @classmethod
    def all_of(cls, tests: list["ValueTest"]) -> "ValueTest":
        values = tuple(value for test in tests for value in test.values)
        return cls(" AND ".join(test.sql for test in tests), values)

    def negated(self) -> "ValueTest":
        return ValueTest(f"NOT ({self.sql})", self.values)


ANY_VALUE = ValueTest()


class FieldRow(NamedTuple):
    doc: int
    label: str
    sort_key: str
    unit: str
    shown: str


def field_of(shown: str) -> Field:
    return msgspec.json.decode(shown, type=StoredField).to_tag()


class Fields:
    """The fields that some plugins gave a namespace's records. Labels are `name_key`s."""

    def __init__(self, tables: Tables, plugins: list[int]) -> None:
        self._session = tables.session
        self._ns = tables.namespace.ns
        self._plugins = plugins

    def holders(self, label: str, test: ValueTest = ANY_VALUE) -> list[int]:
        """The docs with a value that passes, in no order and with repeats."""
        return self._session.column(
            "SELECT doc FROM tw_fields "
            f"WHERE ns = ? AND label = ? AND plugin + 0 IN (?*) AND {test.sql}",
            *(self._ns, label, self._plugins, *test.values),
        )

    def of(self, docs: list[int], label: str | None = None) -> Iterator[FieldRow]:
        # `|| ''` keeps the planner from scanning the whole label again for each batch.
        narrowed, labels = ("", ()) if label is None else ("AND label || '' = ?", (label,))
        for start in range(0, len(docs), DOCS_PER_READ):
            rows: Iterable[Any] = self._session.execute(
                f"SELECT {', '.join(FieldRow._fields)} FROM tw_fields "
                f"WHERE ns = ? AND doc IN (?*) AND plugin + 0 IN (?*) {narrowed}",
                *(self._ns, docs[start : start + DOCS_PER_READ], self._plugins, *labels),
            )
            yield from map(FieldRow._make, rows)
