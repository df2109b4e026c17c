"""Segments: immutable posting lists, sorted by term and cut into blocks of about 4 KB.

The blocks are also the term dictionary. A segment's directory holds the first term of each, so
a term is one block away, and a prefix or a range is a run of blocks.
"""

from bisect import bisect_left, bisect_right
from itertools import chain, pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.msgpack import Decoder, encode

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.postings import (
    INT,
    POSTING_BYTES,
    PostingLists,
    pack,
    unpack,
)
from tagwell_engine.store.indexes.terms.terms import TermRange
from tagwell_engine.store.namespaces import Namespace

BLOCK_BYTES = 4000
# What a term costs a block besides its postings, counted high because terms are slow to decode.
TERM_BYTES = 32


class Block(msgspec.Struct, array_like=True, gc=False):
    terms: list[str]
    offsets: list[int]
    """Where each term's postings start in `data`, and where the last one's end."""
    data: memoryview

    def postings(self, terms: TermRange) -> memoryview:
        first, stop = bisect_left(self.terms, terms.low), bisect_left(self.terms, terms.high)
        return self.data[self.offsets[first] : self.offsets[stop]]


class Segment(NamedTuple):
    first_block: int
    stamp: int
    """Every tombstone up to this stamp has been applied to it."""
    size: int
    directory: list[str]

    def blocks_for(self, terms: TermRange) -> range:
        first = max(bisect_right(self.directory, terms.low) - 1, 0)
        stop = bisect_left(self.directory, terms.high)
        return range(self.first_block + first, self.first_block + stop)


_decode_block = Decoder(Block).decode
_decode_terms = Decoder(list[str]).decode


class Segments:
    def __init__(self, session: Session, namespace: Namespace) -> None:
        self._session = session
        self._namespace = namespace
        self._ns = namespace.ns

    def all(self) -> list[Segment]:
        """Oldest first."""
        rows = self._session.execute(
            "SELECT first_block, stamp, size, directory FROM tw_segments "
            "WHERE ns = ? ORDER BY first_block",
            self._ns,
        )
        return [
            Segment(first, stamp, size, _decode_terms(terms)) for first, stamp, size, terms in rows
        ]

    def words(self) -> set[str]:
        """The terms that are all letters, among which a typo's near spellings are looked for."""
        packed = self._session.column("SELECT words FROM tw_segments WHERE ns = ?", self._ns)
        return set(chain.from_iterable(map(_decode_terms, packed)))

    def blocks(self, numbers: list[int]) -> dict[int, Block]:
        sql = "SELECT block, data FROM tw_blocks WHERE ns = ? AND block IN (?*)"
        rows = self._session.execute(sql, self._ns, numbers)
        return {number: _decode_block(data) for number, data in rows}

    def read(self, segment: Segment) -> PostingLists:
        sql = "SELECT data FROM tw_blocks WHERE ns = ? AND block >= ? AND block < ? ORDER BY block"
        blocks = list(map(_decode_block, self._session.column(sql, *self._extent(segment))))
        sizes = [stop - start for block in blocks for start, stop in pairwise(block.offsets)]
        lists = PostingLists(
            [term for block in blocks for term in block.terms],
            np.array(sizes, INT) // POSTING_BYTES,
            unpack(block.data for block in blocks),
        )
        if [block.terms[0] for block in blocks] != segment.directory or not (
            lists.sizes.sum() == len(lists.postings) == segment.size
        ):
            raise ValueError("a segment's blocks do not match its directory")
        return lists

    def write(self, lists: PostingLists) -> None:
        if not lists.terms:
            return
        blocks, first = _cut(lists), self._namespace.next_block
        self._namespace.next_block += len(blocks)
        rows = [(self._ns, number, encode(block)) for number, block in enumerate(blocks, first)]
        self._session.insert("tw_blocks", rows)
        directory = encode([block.terms[0] for block in blocks])
        words = encode(list(filter(str.isalpha, lists.terms)))
        row = (self._ns, first, self._namespace.stamp, len(lists.postings), directory, words)
        self._session.insert("tw_segments", [row])

    def delete(self, segment: Segment) -> None:
        self._session.execute(
            "DELETE FROM tw_blocks WHERE ns = ? AND block >= ? AND block < ?",
            *self._extent(segment),
        )
        self._session.execute(
            "DELETE FROM tw_segments WHERE ns = ? AND first_block = ?",
            self._ns,
            segment.first_block,
        )

    def _extent(self, segment: Segment) -> tuple[int, int, int]:
        return self._ns, segment.first_block, segment.first_block + len(segment.directory)


def _cut(lists: PostingLists) -> list[Block]:
    """A common term gets a block to itself, so that the rare ones beside it are cheap to read."""
    data, lengths = memoryview(pack(lists.postings)), lists.sizes * POSTING_BYTES
    offsets = np.append(0, lengths.cumsum())
    bucket = (lengths + TERM_BYTES).cumsum() // BLOCK_BYTES
    common = lengths > BLOCK_BYTES
    cuts = np.flatnonzero((bucket[1:] != bucket[:-1]) | common[:-1]) + 1
    return [
        Block(
            lists.terms[first:stop],
            (offsets[first : stop + 1] - offsets[first]).tolist(),
            data[offsets[first] : offsets[stop]],
        )
        for first, stop in pairwise([0, *cuts.tolist(), len(lists.terms)])
    ]
