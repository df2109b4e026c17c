"""Checking the graph's tables against its edges."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tagwell_engine.store.indexes.graph.writing import Edges, Entries
from tagwell_engine.store.tables import Tables


class Tally:
    """Sums of hashes over what the tables should hold, so that a check needs little memory."""

    def __init__(self) -> None:
        self._as_wanted = True
        self._sums: Counter[str] = Counter()

    def add(self, edges: Edges, *, as_wanted: bool) -> None:
        entries = Entries(edges)
        ways = (
            (way, entries.records[pair])
            for pair, (cue, tag) in entries.ends.items()
            for way in [(cue, tag), (tag, cue)]
        )
        self._as_wanted &= as_wanted
        self._sums.update(
            edges=len(edges),
            links=sum(map(_hash, entries.postings)),
            nodes=_weighted(entries.records.items()),
            pairs=_weighted(ways),
        )

    def matches(self, tables: Tables) -> bool:
        def rows(sql: str) -> Iterator[Any]:
            return tables.session.stream(sql, tables.namespace.ns)

        pairs = rows("SELECT node, other, records FROM tw_pairs WHERE ns = ?")
        stored = Counter(
            pairs=_weighted(((node, other), records) for node, other, records in pairs),
            nodes=_weighted(rows("SELECT node, records FROM tw_nodes WHERE ns = ?")),
            links=sum(map(_hash, rows("SELECT node, doc FROM tw_links WHERE ns = ?"))),
            edges=sum(1 for _ in rows("SELECT doc FROM tw_edges WHERE ns = ?")),
        )
        degrees = _weighted(rows("SELECT node, pairs FROM tw_nodes WHERE ns = ?"))
        counted = _weighted(rows("SELECT node, count(*) FROM tw_pairs WHERE ns = ? GROUP BY node"))
        return self._as_wanted and stored == self._sums and degrees == counted


def _hash(key: object) -> int:
    return hash(repr(key))


def _weighted(counts: Iterable[tuple[object, int]]) -> int:
    """A sum that is the same however each key's count is split between batches."""
    return sum(_hash(key) * count for key, count in counts)
