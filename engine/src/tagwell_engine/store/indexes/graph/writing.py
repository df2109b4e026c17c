"""Updating the graph's tables from some records' links and properties."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable

from tagwell.contracts.derivations import Tags
from tagwell.contracts.graph import CUE_LABELS, pair_number, property_links, tag_number
from tagwell.contracts.rows import unpack_list
from tagwell_engine.store.indexes.graph.reading import Edge
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.tables import Tables

# Stored as `cue_naming` once a process with other term plugins has written cues. The next open
# then numbers all cues again.
MIXED = "mixed"
# Saves unpacking the properties of most records.
MAY_NAME_A_CUE = re.compile(f'"(?:{"|".join(CUE_LABELS)}):', re.IGNORECASE)


def wanted_edges(tables: Tables, docs: list[int]) -> set[Edge]:
    derivations = tables.derivations.of(docs, tables.registry.numbers(tables.registry.active))
    links = [(d.doc, each.cue, each.tag) for d in derivations for each in Tags.unpack(d.tags).links]
    sql = "SELECT doc, properties FROM tw_records WHERE ns = ? AND doc IN (?*)"
    for doc, properties in tables.session.execute(sql, tables.namespace.ns, docs):
        links += [(doc, *each) for each in property_edges(properties)]
    edges = set()
    for doc, cue_text, tag_text in links:
        cue, tag = tables.cues.number(cue_text), tag_number(tag_text)
        edges.add(Edge(doc, cue_text, tag_text, cue, tag, pair_number(cue, tag)))
    return edges


def property_edges(packed: str) -> list[tuple[str, str]]:
    return property_links(unpack_list(packed)) if MAY_NAME_A_CUE.search(packed) else []


def link(tables: Tables, docs: list[int]) -> None:
    """Update the edges of `docs`, whose records and derivations must be saved already."""
    before, after = tables.graph.edges(docs), wanted_edges(tables, docs)
    ns = tables.namespace.ns
    tables.session.execute_many(
        "DELETE FROM tw_links WHERE ns = ? AND doc = ? AND cue_text = ? AND tag_text = ?",
        [(ns, edge.doc, edge.cue_text, edge.tag_text) for edge in before - after],
    )
    tables.session.insert("tw_links", [(ns, *edge) for edge in sorted(after - before)])
    _count(tables, before, after)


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


def _count(tables: Tables, before: set[Edge], after: set[Edge]) -> None:
    session, ns = tables.session, tables.namespace.ns
    pair_gain = _records_by_pair(after)
    pair_gain.subtract(_records_by_pair(before))
    record_gain = _records_by_node(after)
    record_gain.subtract(_records_by_node(before))
    changed = {pair: gain for pair, gain in pair_gain.items() if gain}
    sql = "SELECT pair, records FROM tw_pairs WHERE ns = ? AND pair IN (?*)"
    held = dict(session.execute(sql, ns, [pair for pair, _, _ in changed]))
    degree_gain: Counter[int] = Counter()
    emptied = []
    for (pair, cue, tag), gain in changed.items():
        if pair not in held:
            degree_gain.update((cue, tag))
        elif held[pair] + gain == 0:
            degree_gain.subtract((cue, tag))
            emptied.append((pair, cue, tag))
    session.execute_many(
        "INSERT INTO tw_pairs VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (ns, pair) DO UPDATE SET records = tw_pairs.records + excluded.records",
        [(ns, *pair, gain) for pair, gain in changed.items()],
    )
    session.execute_many(
        "INSERT INTO tw_nodes VALUES (?, ?, ?, ?) ON CONFLICT (ns, node) DO UPDATE SET "
        "records = tw_nodes.records + excluded.records, pairs = tw_nodes.pairs + excluded.pairs",
        [(ns, node, gain, degree_gain[node]) for node, gain in record_gain.items()],
    )
    if emptied:
        sql = "DELETE FROM tw_pairs WHERE ns = ? AND pair IN (?*)"
        session.execute(sql, ns, [pair for pair, _, _ in emptied])
        sql = "DELETE FROM tw_nodes WHERE ns = ? AND node IN (?*) AND records = 0"
        session.execute(sql, ns, list(degree_gain))


def _records_by_pair(edges: Iterable[Edge]) -> Counter[tuple[int, int, int]]:
    return Counter(pair for _, pair in {(e.doc, (e.pair, e.cue, e.tag)) for e in edges})


def _records_by_node(edges: Iterable[Edge]) -> Counter[int]:
    return Counter(node for _, node in {(e.doc, node) for e in edges for node in (e.cue, e.tag)})
