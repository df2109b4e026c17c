"""Updating the graph's tables from some records' links and properties."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from tagwell.contracts.derivations import StoredLink, Tags
from tagwell.contracts.graph import pair_number, property_links, tag_number
from tagwell.contracts.rows import unpack_list
from tagwell_engine.store.indexes.graph.edges import Edge, pack
from tagwell_engine.store.indexes.registry import active_plugins
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.tables import Tables

# Stored as `cue_naming` once a process with other term plugins has written cues. The next open
# then numbers all cues again.
MIXED = "mixed"
# Bounds how long one record's write or deletion holds the lock, whatever a plugin makes of it.
EDGES_PER_RECORD = 5000

Edges = dict[int, list[Edge]]
"""By doc."""
DocLinks = tuple[int, list[StoredLink]]


def wanted_edges(tables: Tables, docs: list[int]) -> Edges:
    """The edges that the records' saved properties and derivations call for."""
    made = tables.derivations.of(docs, active_plugins(tables.session))
    sql = "SELECT doc, properties FROM tw_records WHERE ns = ? AND doc IN (?*)"
    records = tables.session.rows(sql, tables.namespace.ns, docs)
    return edges_from(tables, records, [(each.doc, Tags.unpack(each.tags).links) for each in made])


def edges_from(
    tables: Tables, records: Iterable[tuple[int, str]], made: Iterable[DocLinks]
) -> Edges:
    """From each doc's packed properties, and the links that plugins made of it, in their order."""
    derived: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for doc, stored in made:
        derived[doc] += [(link.cue, link.tag) for link in stored]
    number, edges = tables.cues.number, {}
    for doc, properties in records:
        links = property_links(unpack_list(properties), derived[doc]) + derived[doc]
        if kept := sorted(set(links[:EDGES_PER_RECORD])):
            edges[doc] = [Edge(cue, tag, number(cue), tag_number(tag)) for cue, tag in kept]
    return edges


def link(tables: Tables, docs: list[int]) -> None:
    """Update the edges of `docs`, whose records and derivations must be saved already."""
    replace_edges(tables, tables.graph.edges(docs), wanted_edges(tables, docs))


def replace_edges(tables: Tables, before: Edges, after: Edges) -> None:
    session, ns = tables.session, tables.namespace.ns
    session.execute_many("DELETE FROM tw_edges WHERE ns = ? AND doc = ?", _rows(ns, zip(before)))
    session.insert("tw_edges", [(ns, doc, pack(edges)) for doc, edges in after.items()])
    old, new = Entries(before), Entries(after)
    sql = "DELETE FROM tw_links WHERE ns = ? AND node = ? AND doc = ?"
    session.execute_many(sql, _rows(ns, old.postings - new.postings))
    session.insert("tw_links", _rows(ns, new.postings - old.postings))
    new.records.subtract(old.records)
    _count(tables, new.records, old.ends | new.ends)


class Entries:
    """What some records' edges come to in the graph's other tables."""

    def __init__(self, by_doc: Edges) -> None:
        self.postings: set[tuple[int, int]] = set()
        """(pair or associative tag, doc)."""
        self.records: Counter[int] = Counter()
        """How many of the records have each node."""
        self.ends: dict[int, tuple[int, int]] = {}
        """The cue and the associative tag of each pair."""
        for doc, edges in by_doc.items():
            ends = {pair_number(edge.cue, edge.tag): (edge.cue, edge.tag) for edge in edges}
            posted = {*ends, *(edge.tag for edge in edges)}
            self.postings.update((node, doc) for node in posted)
            self.records.update(posted | {edge.cue for edge in edges})
            self.ends |= ends


def note_linking(tables: Tables, plugins: Collection[int]) -> None:
    """Store which plugins have made links and how cues were numbered, for `follow_profile`."""
    meta = read_meta(tables.session)
    known = link_plugins(meta)
    if not known.issuperset(plugins):
        write_meta(tables.session, link_plugins=sorted(known.union(plugins)))
    if meta.get("cue_naming") not in (tables.cues.signature, MIXED, None):
        write_meta(tables.session, cue_naming=MIXED)


def link_plugins(meta: dict[str, str]) -> set[int]:
    return set(json.loads(meta.get("link_plugins", "[]")))


def _count(tables: Tables, gains: Counter[int], ends: dict[int, tuple[int, int]]) -> None:
    """Add `gains` to each node's count of records, and move each pair to its new place."""
    session, ns = tables.session, tables.namespace.ns
    changed = [pair for pair in ends if gains[pair]]
    held = tables.graph.nodes(changed)
    removed, added = [], []
    degree_gains: Counter[int] = Counter()
    for pair in changed:
        cue, tag = ends[pair]
        before = held[pair].records if pair in held else 0
        after = before + gains[pair]
        for node, other in (cue, tag), (tag, cue):
            if before:
                removed.append((node, before, other))
            if after:
                added.append((node, after, other))
            degree_gains[node] += bool(after) - bool(before)
    sql = "DELETE FROM tw_pairs WHERE ns = ? AND node = ? AND records = ? AND other = ?"
    session.execute_many(sql, _rows(ns, removed))
    session.insert("tw_pairs", _rows(ns, added))
    session.execute_many(
        "INSERT INTO tw_nodes VALUES (?, ?, ?, ?) ON CONFLICT (ns, node) DO UPDATE SET "
        "records = tw_nodes.records + excluded.records, pairs = tw_nodes.pairs + excluded.pairs",
        _rows(ns, ((node, gain, degree_gains[node]) for node, gain in gains.items())),
    )
    if lessened := [node for node, gain in gains.items() if gain < 0]:
        sql = "DELETE FROM tw_nodes WHERE ns = ? AND node IN (?*) AND records = 0"
        session.execute(sql, ns, lessened)


def _rows(ns: int, rows: Iterable[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """In the order of the table's key, so that a large write visits each page once."""
    return [(ns, *row) for row in sorted(rows)]
