"""Counting records by property."""

from collections import Counter

import numpy as np

from tagwell.contracts.hits import PropertyCount
from tagwell.contracts.rows import unpack_list
from tagwell.contracts.text import fold
from tagwell_engine.store.indexes.terms.postings import Mask
from tagwell_engine.store.tables import Tables

DOCS_PER_READ = 20_000


def count_properties(
    tables: Tables, chosen: Mask, label: str | None, latest: int | None
) -> list[PropertyCount]:
    """Commonest first. Like filters, counts ignore case; each shows its commonest spelling."""
    docs = np.flatnonzero(chosen)[-latest if latest else 0 :]
    prefix = "" if label is None else f"{fold(label).strip().removesuffix(':')}:"
    records: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {}
    for start in range(0, len(docs), DOCS_PER_READ):
        lists = tables.records.properties(docs[start : start + DOCS_PER_READ].tolist())
        for packed, count in Counter(lists).items():
            for key, text in {fold(text): text for text in unpack_list(packed)}.items():
                if key.startswith(prefix):
                    records[key] += count
                    spellings.setdefault(key, Counter())[text] += count
    return [PropertyCount(_by_count(spellings[key])[0], records[key]) for key in _by_count(records)]


def _by_count(counter: Counter[str]) -> list[str]:
    return sorted(counter, key=lambda text: (-counter[text], text))
