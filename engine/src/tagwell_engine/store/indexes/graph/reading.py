"""Lookups in the graph. The cost depends on the page size, not on a node's degree."""

from collections.abc import Iterable
from typing import NamedTuple

from tagwell.contracts.graph import pair_number
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.graph.edges import Edge, unpack

MAX_INT = 2**63 - 1
START = (MAX_INT, MAX_INT)
IS_CURRENT = (
    "(SELECT superseded_by IS NULL AND (expires_at IS NULL OR expires_at > ?) "
    "FROM tw_records r WHERE r.ns = l.ns AND r.doc = l.doc)"
)


class Node(NamedTuple):
    records: int
    pairs: int


class Pair(NamedTuple):
    """A cue and an associative tag that some records join, spelt as in the earliest of them."""

    records: int
    cue: int
    tag: int
    cue_text: str
    tag_text: str


class GraphReader:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns

    def is_empty(self) -> bool:
        return not self._session.rows("SELECT 1 FROM tw_nodes WHERE ns = ? LIMIT 1", self._ns)

    def nodes(self, numbers: Iterable[int]) -> dict[int, Node]:
        sql = "SELECT node, records, pairs FROM tw_nodes WHERE ns = ? AND node IN (?*)"
        rows = self._session.execute(sql, self._ns, list(numbers))
        return {node: Node(records, pairs) for node, records, pairs in rows}

    def neighbours(self, node: int, limit: int, after: tuple[int, ...] = START) -> list[int]:
        """A cue's tags or a tag's cues, commonest first, after a (records, neighbour) position."""
        return self._session.column(
            "SELECT other FROM tw_pairs WHERE ns = ? AND node = ? AND (records, other) < (?, ?) "
            "ORDER BY records DESC, other DESC LIMIT ?",
            *(self._ns, node, *after, limit),
        )

    def pairs(self, ends: Iterable[tuple[int, int]]) -> list[Pair]:
        """Those of the (cue, tag) pairs that some record joins, commonest first."""
        by_number = {pair_number(*each): each for each in ends}
        rows = self._session.rows(
            "SELECT node, records, (SELECT min(doc) FROM tw_links l WHERE l.ns = n.ns "
            "AND l.node = n.node) FROM tw_nodes n WHERE ns = ? AND node IN (?*)",
            *(self._ns, list(by_number)),
        )
        edges = self.edges({earliest for _, _, earliest in rows})
        # Read backwards, so that of a record's several spellings the first is kept.
        spelt = {(doc, e.cue, e.tag): e for doc in edges for e in reversed(edges[doc])}
        found = [
            Pair(records, edge.cue, edge.tag, edge.cue_text, edge.tag_text)
            for number, records, earliest in rows
            if (edge := spelt.get((earliest, *by_number[number])))
        ]
        return sorted(found, reverse=True)

    def docs(
        self, node: int, limit: int, current_at: int | None, below: int = MAX_INT
    ) -> list[int]:
        """The docs of a pair or an associative tag, latest added first.

        `current_at` leaves out the records that are past by then.
        """
        current, moment = ("", ()) if current_at is None else (f"AND {IS_CURRENT}", (current_at,))
        return self._session.column(
            f"SELECT doc FROM tw_links l WHERE ns = ? AND node = ? AND doc < ? {current} "
            "ORDER BY doc DESC LIMIT ?",
            *(self._ns, node, below, *moment, limit),
        )

    def edges(self, docs: Iterable[int]) -> dict[int, list[Edge]]:
        """Each doc's edges in order of their spelling. A doc that has none is left out."""
        sql = "SELECT doc, edges FROM tw_edges WHERE ns = ? AND doc IN (?*)"
        rows = self._session.execute(sql, self._ns, list(docs))
        return {doc: unpack(packed) for doc, packed in rows}
