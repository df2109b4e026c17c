"""Lookups in the graph. The cost depends on the page size, not on a node's degree."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tagwell_engine.store.databases.database import Session

MAX_INT = 2**63 - 1
START = (MAX_INT, MAX_INT)
OTHER_SIDE = {"cue": "tag", "tag": "cue"}
# A record can hold several spellings, so min() makes both databases pick the same one.
# The || stops the planner from answering min() by scanning all of that record's links.
SPELLING = (
    "SELECT min({} || '') FROM tw_links l WHERE l.ns = p.ns AND l.pair = p.pair AND l.doc = "
    "(SELECT min(doc) FROM tw_links e WHERE e.ns = p.ns AND e.pair = p.pair)"
)
PAIRS = (
    f"SELECT records, cue, tag, pair, ({SPELLING.format('cue_text')}), "
    f"({SPELLING.format('tag_text')}) FROM tw_pairs p WHERE ns = ?"
)
CURRENT = (
    "(SELECT superseded_by IS NULL AND (expires_at IS NULL OR expires_at > ?) "
    "FROM tw_records r WHERE r.ns = l.ns AND r.doc = l.doc)"
)


class Edge(NamedTuple):
    doc: int
    cue_text: str
    tag_text: str
    cue: int
    tag: int
    pair: int


class Node(NamedTuple):
    records: int
    pairs: int


class Pair(NamedTuple):
    """A cue and a tag that some records join, spelt as in the earliest of them."""

    records: int
    cue: int
    tag: int
    pair: int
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

    def pairs(self, numbers: Iterable[int]) -> list[Pair]:
        rows = self._session.execute(f"{PAIRS} AND pair IN (?*)", self._ns, list(numbers))
        return sorted(map(Pair._make, rows), reverse=True)

    def pairs_of(
        self,
        side: Literal["cue", "tag"],
        node: int,
        limit: int,
        after: tuple[int, ...] = START,
    ) -> list[Pair]:
        """Commonest first, after a (records, other node) position."""
        other = OTHER_SIDE[side]
        rows = self._session.execute(
            f"{PAIRS} AND {side} = ? AND (records, {other}) < (?, ?) "
            f"ORDER BY records DESC, {other} DESC LIMIT ?",
            *(self._ns, node, *after, limit),
        )
        return list(map(Pair._make, rows))

    def docs(
        self, pair: int, limit: int, current_at: int | None, below: int = MAX_INT
    ) -> list[int]:
        """Latest added first. `current_at` leaves out the records that are past by then."""
        current, moment = ("", ()) if current_at is None else (f"AND {CURRENT}", (current_at,))
        return self._session.column(
            f"SELECT DISTINCT doc FROM tw_links l WHERE ns = ? AND pair = ? AND doc < ? {current} "
            "ORDER BY doc DESC LIMIT ?",
            *(self._ns, pair, below, *moment, limit),
        )

    def edges(self, docs: list[int]) -> set[Edge]:
        sql = f"SELECT {', '.join(Edge._fields)} FROM tw_links WHERE ns = ? AND doc IN (?*)"
        return set(map(Edge._make, self._session.execute(sql, self._ns, docs)))
