"""One model's vectors in memory. A scan compares sign bits, then rescores a shortlist as int8."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, Mask
from tagwell_engine.store.indexes.vectors.table import START, VectorRow, read_vectors
from tagwell_engine.store.namespaces import Namespace

SHORTLIST = 1000
SAMPLE = 1000
# Each block is at least this many times the size of the next, so a write copies few vectors.
BLOCK_RATIO = 8
ROWS_PER_STEP = 8192
THRESHOLD_STEP = 13


class Space(NamedTuple):
    """Only vectors that agree in all of this can be compared."""

    plugin: int
    model: str
    dimensions: int

    def holds(self, row: VectorRow) -> bool:
        return row.model == self.model and 0 < len(row.vectors) == row.passages * self.dimensions


class Match(NamedTuple):
    cosine: float
    start: int
    """Where the record's nearest passage starts."""


class _Block(Struct, frozen=True):
    docs: Ints
    starts: NDArray[np.int32]
    values: NDArray[np.int8]
    live: Mask
    lengths: Floats
    centre: Floats
    """Signs are taken around this, as some models put every vector in one narrow cone."""
    signs: NDArray[np.uint64]

    @classmethod
    def of(cls, docs: Ints, starts: NDArray[np.int32], values: NDArray[np.int8]) -> "_Block":
        sample = values[:: len(values) // SAMPLE + 1].astype(np.float32)
        centre = (sample / np.linalg.norm(sample, axis=1, keepdims=True)).mean(axis=0)
        lengths, signs = [], []
        for at in range(0, len(values), ROWS_PER_STEP):
            part = values[at : at + ROWS_PER_STEP].astype(np.float32)
            lengths.append(np.sqrt(np.einsum("ij,ij->i", part, part)))
            signs.append(_packed(part > np.outer(lengths[-1], centre)))
        live, by_word = np.ones(len(docs), bool), np.concatenate(signs).T.copy()
        return cls(docs, starts, values, live, np.concatenate(lengths), centre, by_word)

    def merged(self, other: "_Block") -> list["_Block"]:
        docs, starts, values = (
            np.concatenate([getattr(block, name)[block.live] for block in (self, other)])
            for name in ("docs", "starts", "values")
        )
        return [_Block.of(docs, starts, values)] if len(docs) else []

    def unit_vectors(self, rows: Ints) -> Floats:
        return self.values[rows].astype(np.float32) / self.lengths[rows, None]

    def cosines(self, rows: Ints, query: Floats) -> Floats:
        # einsum, because BLAS would start threads and make a row's result depend on its place.
        dots: Floats = np.einsum("ij,j->i", self.values[rows].astype(np.float32), query)
        return dots / self.lengths[rows]

    def shortlist(self, query: Floats, eligible: Mask, size: int) -> Mask:
        if np.count_nonzero(eligible) <= size:
            return eligible
        distances = np.zeros(len(self.docs), np.uint16)
        for words, word in zip(self.signs, _packed((query > self.centre)[None])[0], strict=True):
            distances += np.bitwise_count(words ^ word)
        distances[~eligible] = np.iinfo(np.uint16).max
        # In a large block, a sample gives nearly the same threshold in far less time.
        step = THRESHOLD_STEP if len(distances) > 4 * THRESHOLD_STEP * size else 1
        nearest: Mask = distances <= np.partition(distances[::step], size // step)[size // step]
        return nearest & eligible


class VectorIndex(Struct, frozen=True, dict=True):
    """Immutable, so that searches share it. `refreshed` reads only what has changed."""

    space: Space
    stamp: int = -1
    blocks: tuple[_Block, ...] = ()

    @property
    def nbytes(self) -> int:
        return sum(b.values.nbytes + b.signs.nbytes + 17 * len(b.docs) for b in self.blocks)

    def refreshed(self, session: Session, namespace: Namespace) -> "VectorIndex":
        changed, docs, starts, values = [], [], bytearray(), bytearray()
        for row in read_vectors(session, namespace.ns, self.stamp):
            if row.plugin == self.space.plugin:
                changed.append(row.doc)
                if self.space.holds(row):
                    docs += [row.doc] * row.passages
                    starts += row.starts
                    values += row.vectors
        blocks = [replace(b, live=b.live & ~np.isin(b.docs, changed)) for b in self.blocks]
        if docs:
            matrix = np.frombuffer(values, np.int8).reshape(len(docs), -1)
            blocks.append(_Block.of(np.array(docs, np.int64), np.frombuffer(starts, START), matrix))
        while len(blocks) > 1 and len(blocks[-2].docs) < BLOCK_RATIO * len(blocks[-1].docs):
            blocks[-2:] = blocks[-2].merged(blocks[-1])
        return VectorIndex(self.space, namespace.stamp, tuple(blocks))

    def nearest(self, query: Floats, allowed: Mask, count: int, also: Ints) -> dict[int, Match]:
        """The `count` allowed docs nearest to a unit vector, and the docs in `also`."""
        allowed = allowed if count else np.zeros_like(allowed)
        # Docs that are newer than `allowed` are clipped to the extra place at its end.
        allowed, asked = np.append(allowed, False), np.zeros(len(allowed) + 1, bool)
        asked[also] = True
        found = []
        for block in self.blocks:
            wanted, eligible = (
                m.take(block.docs, mode="clip") & block.live for m in (asked, allowed)
            )
            near = block.shortlist(query, eligible, SHORTLIST + 4 * count)
            rows = np.flatnonzero(near | wanted)
            found.append((block.cosines(rows, query), block.docs[rows], block.starts[rows]))
        if not found:
            return {}
        cosines, docs, starts = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(-cosines, kind="stable")
        order = order[np.sort(np.unique(docs[order], return_index=True)[1])]
        order = order[(np.arange(len(order)) < count) | asked[docs[order]]]
        matches = map(Match, cosines[order].tolist(), starts[order].tolist())
        return dict(zip(docs[order].tolist(), matches, strict=True))

    @cached_property
    def sample(self) -> Floats:
        """Unit vectors that show what an ordinary cosine is. Every reader picks the same."""
        # An odd step, since two speakers take turns.
        step = sum(int(block.live.sum()) for block in self.blocks) // SAMPLE | 1
        parts = [b.unit_vectors(np.flatnonzero(b.live & (b.docs % step == 0))) for b in self.blocks]
        return np.concatenate([np.empty((0, self.space.dimensions), np.float32), *parts])


def _packed(bits: Mask) -> NDArray[np.uint64]:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64)
