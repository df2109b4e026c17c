"""Segments: postings sorted by term and packed, many terms to a block of about 6 KB.

A block is int64s: the number of its terms, their keys, where each one's postings end, and the
postings. A segment's directory is the first key of each of its blocks.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagwell.store.database import Session
from tagwell.store.index.postings import INT, KEY, Entries, Ints, Keys
from tagwell.store.namespaces import Namespace

BLOCK_WORDS = 750


class Segment(NamedTuple):
    first_block: int
    stamp: int
    """Every tombstone up to this stamp has been applied to it."""
    size: int
    directory: Keys


def postings_in(block: bytes, key: np.uint64) -> Ints | None:
    words = np.frombuffer(block, INT)
    terms = int(words[0])
    keys = words[1 : terms + 1].view(KEY)
    place = int(keys.searchsorted(key))
    if place == terms or keys[place] != key:
        return None
    start = int(words[terms + place]) if place else 0
    return words[2 * terms + 1 + start : 2 * terms + 1 + int(words[terms + place + 1])]


def _entries_in(block: bytes) -> Entries:
    words = np.frombuffer(block, INT)
    terms = int(words[0])
    sizes = words[terms + 1 : 2 * terms + 1].copy()
    sizes[1:] -= words[terms + 1 : 2 * terms]
    if sizes.min() < 1 or sizes.sum() != len(words) - 2 * terms - 1:
        raise ValueError("a block's postings do not add up")
    return Entries(words[1 : terms + 1].view(KEY).repeat(sizes), words[2 * terms + 1 :])


def _pack(entries: Entries) -> tuple[Keys, list[bytes]]:
    """Split entries, sorted by key, into blocks. A common term gets a block to itself."""
    starts = np.flatnonzero(np.append(True, entries.keys[1:] != entries.keys[:-1]))
    keys = entries.keys[starts]
    ends = np.append(starts[1:], len(entries.keys))
    common = ends - starts > BLOCK_WORDS // 2
    bucket = (starts + 2 * np.arange(len(starts))) // BLOCK_WORDS
    firsts = np.flatnonzero(np.append(True, (bucket[1:] != bucket[:-1]) | common[1:] | common[:-1]))
    blocks = [
        b"".join(
            (
                (stop - first).to_bytes(8, "little"),
                keys[first:stop].tobytes(),
                (ends[first:stop] - starts[first]).astype(INT).tobytes(),
                entries.postings[starts[first] : ends[stop - 1]].tobytes(),
            )
        )
        for first, stop in pairwise([*firsts.tolist(), len(keys)])
    ]
    return keys[firsts], blocks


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
            Segment(first, stamp, size, np.frombuffer(keys, KEY))
            for first, stamp, size, keys in rows
        ]

    def blocks(self, numbers: list[int]) -> dict[int, bytes]:
        sql = "SELECT block, data FROM tw_blocks WHERE ns = ? AND block IN (?*)"
        return dict(self._session.execute(sql, self._ns, numbers))

    def read(self, segment: Segment) -> Entries:
        blocks = self._session.column(
            "SELECT data FROM tw_blocks WHERE ns = ? AND block >= ? AND block < ? ORDER BY block",
            *self._extent(segment),
        )
        parts = [_entries_in(block) for block in blocks]
        if [part.keys[0] for part in parts] != list(segment.directory):
            raise ValueError("a segment's blocks do not match its directory")
        return Entries.joined(parts)

    def write(self, entries: Entries, *, in_runs: bool) -> None:
        """`in_runs` says that the entries are a few sorted runs, which a stable sort exploits."""
        if not len(entries.keys):
            return
        order = np.argsort(entries.keys, kind="stable" if in_runs else "quicksort")
        directory, blocks = _pack(entries.where(order))
        first = self._namespace.next_block
        self._namespace.next_block += len(blocks)
        self._session.insert("tw_blocks", [(self._ns, *pair) for pair in enumerate(blocks, first)])
        row = (self._ns, first, self._namespace.stamp, len(order), directory.tobytes())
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
