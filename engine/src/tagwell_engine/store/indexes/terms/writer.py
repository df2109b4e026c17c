"""What a record and its terms put into the term index and the columns."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import StoreError
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.indexes.terms.columns import CELL_WIDTH, DTYPES, Cell, cell_of, empty_cell
from tagwell_engine.store.indexes.terms.merging import Merger
from tagwell_engine.store.indexes.terms.postings import (
    CONTENT,
    DOC_SHIFT,
    FIELD_SHIFT,
    INT,
    MAX_COUNT,
    MAX_DOC,
    MAX_PLUGIN,
    PROPERTY,
    STORE,
    TITLE,
    Ints,
    PostingLists,
    slot,
)
from tagwell_engine.store.indexes.terms.segments import Segments
from tagwell_engine.store.indexes.terms.state import IndexState, load_state
from tagwell_engine.store.indexes.terms.tail import Write
from tagwell_engine.store.indexes.terms.terms import (
    MENTIONS_A_TIME,
    feature_term,
    terms_of_property,
)
from tagwell_engine.store.records.current import Live

if TYPE_CHECKING:
    from tagwell_engine.store.tables import Tables

_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Short lists of properties recur on many records, so their terms are cached.
_CACHED_LENGTH = 200
_IN_CONTENT, _IN_PROPERTY, _IN_TITLE = (each << FIELD_SHIFT for each in (CONTENT, PROPERTY, TITLE))
_feature_term = lru_cache(maxsize=256)(feature_term)


class TermWriter(IndexWriter):
    TABLES = ("tw_tail", "tw_segments", "tw_blocks", "tw_tombstones", "tw_columns")
    FIELDS = ("terms", "property_terms", "features", "intervals", "property_intervals")

    def __init__(self, tables: "Tables") -> None:
        super().__init__(tables)
        # Each field is its postings' high bits, and its terms with their counts.
        self._heads: list[int] = []
        self._fields: list[dict[str, int]] = []
        self._tombstones: list[int] = []
        self._cells: dict[int, Cell] = {}
        self._postings_sum = self._cells_sum = 0

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        before = _own_terms(old) if old else {}
        after = _own_terms(new) if new else {}
        if old and before and before != after:
            self._tombstones.append(slot(old.doc, STORE))
        if new and after and before != after:
            self._heads.append(slot(new.doc, STORE) | _IN_PROPERTY)
            self._fields.append(after)
        if new:
            self._cells[new.doc] = cell_of(new)
        elif old:
            self._cells[old.doc] = empty_cell(old.doc)

    def add_records(self, lives: Sequence[Live]) -> None:
        self._heads += [slot(live.doc, STORE) | _IN_PROPERTY for live in lives]
        self._fields += map(_own_terms, lives)
        self._cells.update({live.doc: cell_of(live) for live in lives})

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        if old and any(getattr(old, name) for name in self.FIELDS):
            self._tombstones.append(slot(live.doc, plugin))
        if new:
            self.add_tags((live,), plugin, (new,))

    def add_tags(self, lives: Sequence[Live], plugin: int, tags: Sequence[Tags]) -> None:
        if plugin > MAX_PLUGIN:
            raise StoreError(f"a store can be tagged by at most {MAX_PLUGIN:,} plugins in its life")
        heads, fields, own = self._heads, self._fields, slot(0, plugin)
        for live, new in zip(lives, tags, strict=True):
            head = live.doc << DOC_SHIFT | own
            if new.terms:
                heads.append(head | _IN_CONTENT)
                fields.append(new.terms)
            if new.property_terms:
                heads.append(head | _IN_PROPERTY)
                fields.append(new.property_terms)
            if new.title_terms:
                heads.append(head | _IN_TITLE)
                fields.append(new.title_terms)
            if new.features:
                heads.append(head | _IN_CONTENT)
                fields.append({_feature_term(name): n for name, n in new.features.items()})
            if new.intervals or new.property_intervals:
                heads.append(head | _IN_CONTENT)
                fields.append({MENTIONS_A_TIME: 1})

    def save(self, *, purge: bool) -> None:
        namespace = self.tables.namespace
        if namespace.next_doc > MAX_DOC:
            raise StoreError(f"a namespace can be given at most {MAX_DOC:,} records in its life")
        terms, postings, cells = self._take()
        tombstones = np.array(self._tombstones, INT).tobytes()
        write = Write(namespace.stamp, terms, postings.tobytes(), tombstones, cells.tobytes())
        size = len(terms) + len(self._tombstones) + len(cells)
        Merger(self.tables.session, namespace).append(write, size, purge=purge)

    def tally(self) -> None:
        terms, postings, cells = self._take()
        self._postings_sum += _checksum_of(PostingLists.of(terms, postings))
        self._cells_sum += _checksum(*cells.T)

    def problems(self) -> Iterator[str]:
        try:
            state = load_state(self.tables.session, self.tables.namespace, [])
            stored = sum(map(_checksum_of, self._stored_postings(state)))
        except (ValueError, IndexError, TypeError, msgspec.DecodeError):
            yield "the term index cannot be read"
            return
        if (stored - self._postings_sum) % 2**64:
            yield "the term index does not match the records' tags"
        docs = np.flatnonzero(state.columns.length)
        stored = _checksum(docs, *(getattr(state.columns, name)[docs] for name in DTYPES))
        if (stored - self._cells_sum) % 2**64:
            yield "the ranking columns do not match the records"

    def _take(self) -> tuple[list[str], Ints, Ints]:
        """Each posting's term, the postings, and the cells."""
        heads, fields, cells = self._heads, self._fields, self._cells.values()
        self._heads, self._fields, self._cells = [], [], {}
        terms = list(chain.from_iterable(fields))
        counts = np.fromiter(chain.from_iterable(map(dict.values, fields)), INT, len(terms))
        postings = np.array(heads, INT).repeat(np.fromiter(map(len, fields), INT, len(fields)))
        postings |= np.minimum(counts, MAX_COUNT)
        return terms, postings, np.fromiter(chain.from_iterable(cells), INT).reshape(-1, CELL_WIDTH)

    def _stored_postings(self, state: IndexState) -> Iterator[PostingLists]:
        tail = state.tail
        for segment in state.segments:
            lists = Segments(self.tables.session, self.tables.namespace).read(segment)
            alive = state.tombstones.alive(lists.postings, segment.stamp)
            yield lists.where(alive & tail.tombstones.alive(lists.postings, segment.stamp))
        for term in tail.terms:
            postings = tail.postings([term])
            yield PostingLists([term], np.array([len(postings)]), postings)


def _own_terms(live: Live) -> dict[str, int]:
    """The terms that the store itself makes of a record's properties. Do not change them."""
    packed = live.row.properties
    return _cached_terms(packed) if len(packed) <= _CACHED_LENGTH else _terms_of_properties(packed)


def _terms_of_properties(packed: str) -> dict[str, int]:
    return {term: 1 for text in msgspec.json.decode(packed) for term in terms_of_property(text)}


_cached_terms = lru_cache(maxsize=4096)(_terms_of_properties)


def _checksum_of(lists: PostingLists) -> int:
    hashes = np.fromiter(map(hash, lists.terms), INT, len(lists.terms))
    return _checksum(hashes.repeat(lists.sizes), lists.postings)


def _checksum(*columns: Ints) -> int:
    """The sum of a hash of each row, so that the order of the rows does not matter."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed ^ column.astype(np.uint64)) * _MIXER
        mixed ^= mixed >> np.uint64(29)
    return int((mixed * _MIXER).sum())
