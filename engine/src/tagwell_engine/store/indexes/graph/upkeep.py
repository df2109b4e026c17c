"""The graph's index writer, and relinking from stored derivations when the profile changes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import StoreError
from tagwell.contracts.graph import CUE_LABELS, SPEAKER, CueNaming
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes import graph
from tagwell_engine.store.indexes.graph.edges import unpack
from tagwell_engine.store.indexes.graph.tally import Tally
from tagwell_engine.store.indexes.graph.writing import (
    DocLinks,
    Edges,
    edges_from,
    link,
    link_plugins,
    note_linking,
    replace_edges,
    wanted_edges,
)
from tagwell_engine.store.indexes.registry import Registry, active_plugins
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.namespaces import all_namespaces
from tagwell_engine.store.records.current import BATCH_RECORDS, Live
from tagwell_engine.store.tables import Tables

# Spares most records a visit to the graph. It is searched for in their packed properties.
MAY_NAME_A_CUE = re.compile(f'"(?:{"|".join(CUE_LABELS)}):', re.IGNORECASE)
# A speaker is a cue only beside links, which bring a new record to the graph anyway.
MAY_CHANGE_A_CUE = re.compile(f'{MAY_NAME_A_CUE.pattern}|"{SPEAKER}:', re.IGNORECASE)


def follow_profile(session: Session, cues: CueNaming, toggled: Iterable[str]) -> None:
    """Relink after the registry has changed. `toggled` names the plugins that joined or left."""
    meta = read_meta(session)
    plugins = link_plugins(meta).intersection(Registry(session).numbers(toggled))
    write_meta(session, cue_naming=cues.signature)
    for namespace in all_namespaces(session):
        tables = Tables(session, namespace, cues)
        if plugins:
            _link_again(tables, sorted(plugins))
        if meta.get("cue_naming") != cues.signature:
            _renumber_cues(tables)


def _link_again(tables: Tables, plugins: list[int]) -> None:
    last = -1
    while docs := tables.derivations.docs_touched_by(plugins, last, BATCH_RECORDS):
        linking = [d for d in tables.derivations.of(docs, plugins) if Tags.unpack(d.tags).links]
        note_linking(tables, {derivation.plugin for derivation in linking})
        link(tables, [derivation.doc for derivation in linking])
        last = docs[-1]


def _renumber_cues(tables: Tables) -> None:
    rows = tables.session.stream(
        "SELECT doc, edges FROM tw_edges WHERE ns = ?", tables.namespace.ns
    )
    docs = sorted(
        doc
        for doc, packed in rows
        if any(tables.cues.number(edge.cue_text) != edge.cue for edge in unpack(packed))
    )
    for start in range(0, len(docs), BATCH_RECORDS):
        link(tables, docs[start : start + BATCH_RECORDS])


def _link_new(
    tables: Tables, properties: dict[int, str], by_plugin: dict[int, list[DocLinks]]
) -> None:
    """New records have no edges yet and their links are at hand, so nothing is read back."""
    plugins = sorted(by_plugin.keys() & active_plugins(tables.session))
    made = [each for plugin in plugins for each in by_plugin[plugin]]
    replace_edges(tables, {}, edges_from(tables, properties.items(), made))


class LinkWriter(IndexWriter):
    TABLES = graph.TABLES
    FIELDS = ("links",)

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._docs: list[int] = []
        self._plugins: set[int] = set()
        self._new_properties: dict[int, str] = {}
        self._new_links: dict[int, list[DocLinks]] = defaultdict(list)
        self._tallied = Tally()

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        if old and new:
            before, after = old.row.properties, new.row.properties
            if before != after and MAY_CHANGE_A_CUE.search(before + after):
                self._docs.append(new.doc)
        elif (live := old or new) and MAY_NAME_A_CUE.search(live.row.properties):
            self._docs.append(live.doc)

    def add_records(self, lives: Sequence[Live]) -> None:
        linked = set(filter(MAY_NAME_A_CUE.search, {live.row.properties for live in lives}))
        self._new_properties |= {
            live.doc: live.row.properties for live in lives if live.row.properties in linked
        }

    def add_tags(self, lives: Sequence[Live], plugin: int, tags: Sequence[Tags]) -> None:
        for live, new in zip(lives, tags, strict=True):
            if new.links:
                self._new_properties[live.doc] = live.row.properties
                self._new_links[plugin].append((live.doc, new.links))

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        if (old and old.links) or (new and new.links):
            self._docs.append(live.doc)
            self._plugins.add(plugin)

    def save(self, *, purge: bool) -> None:
        tables = self.tables
        if self._docs or self._new_properties:
            note_linking(tables, self._plugins.union(self._new_links))
        if self._new_properties:
            _link_new(tables, self._new_properties, self._new_links)
        if self._docs:
            link(tables, self._docs)

    def tally(self) -> None:
        tables, docs, self._docs = self.tables, self._docs, []
        wanted = wanted_edges(tables, docs)
        try:
            stored = tables.graph.edges(docs)
        except StoreError:
            stored = {}
        if read_meta(tables.session).get("cue_naming") == tables.cues.signature:
            self._tallied.add(stored, as_wanted=stored == wanted)
        else:
            # Other term plugins numbered the cues, so only the texts can be compared.
            self._tallied.add(stored, as_wanted=_texts(stored) == _texts(wanted))

    def problems(self) -> Iterator[str]:
        if not self._tallied.matches(self.tables):
            yield "the graph does not match the records' links"


def _texts(edges: Edges) -> dict[int, list[tuple[str, str]]]:
    return {doc: [(edge.cue_text, edge.tag_text) for edge in edges[doc]] for doc in edges}
