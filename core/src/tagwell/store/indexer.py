"""What a record and its tags put into the indexes, gathered for one transaction and then saved."""

import numpy as np

from tagwell.contracts.derivations import NO_TAGS, Tags
from tagwell.store.graph.writing import link, note_linking
from tagwell.store.index.columns import NO_RECORD, Cell, cell_of, write_cells
from tagwell.store.index.postings import (
    INT,
    LONGEST_VALUE_WORDS,
    MENTIONS_A_TIME,
    STORE,
    EntryBuilder,
    property_term,
    slot,
    value_term,
    words_of,
)
from tagwell.store.index.writer import IndexWriter
from tagwell.store.records import Live
from tagwell.store.tables import Tables


class Indexer:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.postings = EntryBuilder()
        self.cells: dict[int, Cell] = {}
        self.intervals: list[tuple[object, ...]] = []
        self._tombstones: list[int] = []
        self._had_intervals: list[tuple[int, int]] = []
        self._reordered: list[Live] = []
        self._linked: list[tuple[int, int]] = []
        self._property_terms: dict[str, dict[str, int]] = {}

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        if not (old and new and old.row.properties == new.row.properties):
            if old:
                self._tombstones.append(slot(old.doc, STORE))
                self.cells[old.doc] = NO_RECORD
            if new:
                self.postings.add(new.doc, STORE, self._terms_of_properties(new))
        if new:
            self.cells[new.doc] = cell_of(new)
            if old and old.position[1:] != new.position[1:]:
                self._reordered.append(new)

    def replace_tags(self, live: Live, plugin: int, old: bytes, new: bytes) -> None:
        if old == new:
            return
        if old != NO_TAGS:
            self._remove(live.doc, plugin, Tags.unpack(old))
        if new != NO_TAGS:
            self._add(live, plugin, Tags.unpack(new))

    def save(self, *, purge: bool = False) -> None:
        tables = self._tables
        tables.namespace.stamp += 1
        write_cells(tables.session, tables.namespace, self.cells)
        IndexWriter(tables.session, tables.namespace).write(
            self.postings.build(), np.array(self._tombstones, INT), purge=purge
        )
        tables.intervals.replace(self._had_intervals, self.intervals)
        tables.intervals.reorder(self._reordered)
        if self._linked:
            note_linking(tables, {plugin for _, plugin in self._linked})
            link(tables, [doc for doc, _ in self._linked])

    def _add(self, live: Live, plugin: int, tags: Tags) -> None:
        if tags.links:
            self._linked.append((live.doc, plugin))
        if tags.terms:
            self.postings.add(live.doc, plugin, tags.terms)
        if tags.property_terms:
            self.postings.add(live.doc, plugin, tags.property_terms, True)
        if tags.intervals or tags.property_intervals:
            self.postings.add(live.doc, plugin, {MENTIONS_A_TIME: 1})
            for starts, ends in {
                (span.start, span.end) for span in tags.intervals + tags.property_intervals
            }:
                self.intervals.append(self._tables.intervals.row(live, plugin, starts, ends))

    def _remove(self, doc: int, plugin: int, tags: Tags) -> None:
        if tags.links:
            self._linked.append((doc, plugin))
        has_intervals = tags.intervals or tags.property_intervals
        if tags.terms or tags.property_terms or has_intervals:
            self._tombstones.append(slot(doc, plugin))
        if has_intervals:
            self._had_intervals.append((doc, plugin))

    def _terms_of_properties(self, live: Live) -> dict[str, int]:
        packed = live.row.properties
        if packed not in self._property_terms:
            terms = []
            for text in live.row.property_list():
                terms.append(property_term(text))
                if 0 < len(words := words_of(text.partition(":")[2])) <= LONGEST_VALUE_WORDS:
                    terms.append(value_term(words))
            self._property_terms[packed] = dict.fromkeys(terms, 1)
        return self._property_terms[packed]
