"""Counting records by property and by field."""

import heapq
from collections import Counter, defaultdict

from tagwell.contracts.counts import FieldSummary, PropertyCount
from tagwell.contracts.rows import unpack_list
from tagwell.contracts.text import fold
from tagwell_engine.store.indexes.fields.keys import name_key
from tagwell_engine.store.indexes.fields.reading import DOCS_PER_READ, Fields, field_of
from tagwell_engine.store.tables import Tables


def count_properties(tables: Tables, docs: list[int], label: str | None) -> list[PropertyCount]:
    """Commonest first. Like filters, counts ignore case; each shows its commonest spelling."""
    prefix = "" if label is None else f"{fold(label).strip().removesuffix(':')}:"
    records: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {}
    for start in range(0, len(docs), DOCS_PER_READ):
        lists = tables.records.properties(docs[start : start + DOCS_PER_READ])
        for packed, count in Counter(lists).items():
            for key, text in {fold(text): text for text in unpack_list(packed)}.items():
                if key.startswith(prefix):
                    records[key] += count
                    spellings.setdefault(key, Counter())[text] += count
    return [PropertyCount(_by_count(spellings[key])[0], records[key]) for key in _by_count(records)]


def count_values(
    fields: Fields, docs: list[int], label: str, limit: int
) -> tuple[list[PropertyCount], int]:
    """A field's commonest values, and how many it has. Ties are in order of value."""
    by_value: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for row in fields.of(docs, name_key(label)):
        by_value[row.sort_key, row.unit][row.doc] = row.shown
    counts = []
    for key in heapq.nsmallest(limit, by_value, key=lambda key: (-len(by_value[key]), key)):
        field = field_of(_by_count(Counter(by_value[key].values()))[0])
        text = f"{field.label}:{field.to_json()['value']} {field.unit}".rstrip()
        counts.append(PropertyCount(text, len(by_value[key]), field.value, field.unit))
    return counts, len(by_value)


def summarize_fields(fields: Fields, docs: list[int]) -> list[FieldSummary]:
    """One for each label, unit and type of value, commonest first."""
    holders: defaultdict[tuple[str, str, str], set[int]] = defaultdict(set)
    ranges: dict[tuple[str, str, str], tuple[tuple[str, str], tuple[str, str]]] = {}
    for row in fields.of(docs):
        group, value = (row.label, row.unit, row.sort_key[0]), (row.sort_key, row.shown)
        holders[group].add(row.doc)
        least, most = ranges.get(group, (value, value))
        ranges[group] = min(least, value), max(most, value)
    summaries = []
    for group in sorted(holders, key=lambda group: (-len(holders[group]), group)):
        first, last = (field_of(shown) for _, shown in ranges[group])
        low, high = (None if isinstance(each.value, str) else each.value for each in (first, last))
        summaries.append(FieldSummary(first.label, first.unit, len(holders[group]), low, high))
    return summaries


def _by_count(counter: Counter[str]) -> list[str]:
    return sorted(counter, key=lambda text: (-counter[text], text))
