"""The graph's index writer, and relinking from stored derivations when the profile changes."""

from collections.abc import Iterable, Iterator, Sequence

from tagwell.contracts.derivations import Tags
from tagwell.contracts.graph import CueNaming
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes import graph
from tagwell_engine.store.indexes.graph.writing import (
    link,
    link_plugins,
    note_linking,
    property_edges,
    wanted_edges,
)
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.namespaces import all_namespaces
from tagwell_engine.store.records.current import BATCH_RECORDS, Live
from tagwell_engine.store.tables import Tables

COUNTED = "count(DISTINCT doc), count(DISTINCT pair) FROM tw_links WHERE ns = ? GROUP BY"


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
    sql = "SELECT doc, cue_text, cue FROM tw_links WHERE ns = ?"
    edges = tables.session.stream(sql, tables.namespace.ns)
    docs = sorted({doc for doc, text, cue in edges if tables.cues.number(text) != cue})
    for start in range(0, len(docs), BATCH_RECORDS):
        link(tables, docs[start : start + BATCH_RECORDS])


class LinkWriter(IndexWriter):
    TABLES = graph.TABLES
    FIELDS = ("links",)

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._docs: list[int] = []
        self._plugins: set[int] = set()
        self._edges = 0
        self._edges_match = True

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        before, after = (property_edges(live.row.properties) if live else [] for live in (old, new))
        if before != after and (live := new or old):
            self._docs.append(live.doc)

    def add_records(self, lives: Sequence[Live]) -> None:
        linked = set(filter(property_edges, {live.row.properties for live in lives}))
        self._docs += [live.doc for live in lives if live.row.properties in linked]

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        if (old and old.links) or (new and new.links):
            self._docs.append(live.doc)
            self._plugins.add(plugin)

    def save(self, *, purge: bool) -> None:
        if self._docs:
            note_linking(self.tables, self._plugins)
            link(self.tables, self._docs)

    def tally(self) -> None:
        tables, docs, self._docs = self.tables, self._docs, []
        wanted, stored = wanted_edges(tables, docs), tables.graph.edges(docs)
        self._edges += len(stored)
        # If other term plugins numbered the cues, only the doc and the two texts can be compared.
        fields = None if read_meta(tables.session).get("cue_naming") == tables.cues.signature else 3
        self._edges_match &= {e[:fields] for e in wanted} == {e[:fields] for e in stored}

    def problems(self) -> Iterator[str]:
        session, ns = self.tables.session, self.tables.namespace.ns

        def checksum(*queries: str) -> int:
            return sum(hash(repr(row)) for sql in queries for row in session.stream(sql, ns))

        counted = checksum(
            f"SELECT pair, cue, tag, {COUNTED} pair, cue, tag",
            f"SELECT cue, {COUNTED} cue",
            f"SELECT tag, {COUNTED} tag",
        )
        kept = checksum(
            "SELECT pair, cue, tag, records, 1 FROM tw_pairs WHERE ns = ?",
            "SELECT node, records, pairs FROM tw_nodes WHERE ns = ?",
        )
        edges = session.value("SELECT count(*) FROM tw_links WHERE ns = ?", ns)
        if not (self._edges_match and edges == self._edges and counted == kept):
            yield "the graph does not match the records' links"
