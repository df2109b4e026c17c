"""Adding to the term index, and keeping its segments few and clean."""

import numpy as np

from tagwell.store.database import Session
from tagwell.store.index.postings import INT, Entries, Ints
from tagwell.store.index.segments import Segment, Segments
from tagwell.store.index.tail import Write, append_to_tail, clear_tail, read_tail, stamps_of
from tagwell.store.index.tombstones import Tombstones
from tagwell.store.namespaces import Namespace

# About 1,000 records. A reader that starts cold pays for each row of the tail as for 32 postings.
TAIL_SIZE = 32_000
TAIL_ROW_COST = 32
MERGE_WIDTH = 8
# No merge grows a segment much past this, which bounds a write's pause and its memory.
FULL_SEGMENT = 2_000_000
TOLERATED_TOMBSTONES = 1000


class IndexWriter:
    def __init__(self, session: Session, namespace: Namespace) -> None:
        self._session = session
        self._namespace = namespace
        self._ns = namespace.ns
        self._segments = Segments(session, namespace)

    def write(self, entries: Entries, tombstones: Ints, *, purge: bool = False) -> None:
        """Record one write under the namespace's stamp. With `purge`, no dead posting is left."""
        write = Write(self._namespace.stamp, entries, tombstones)
        if size := len(entries.keys) + len(tombstones):
            self._namespace.tail_size += size + TAIL_ROW_COST
        if self._namespace.tail_size >= TAIL_SIZE or purge:
            self._flush([*read_tail(self._session, self._ns), write])
            self._merge()
            self._sweep()
        elif size:
            append_to_tail(self._session, self._ns, write)
        if purge:
            self._erase_the_dead()

    def _flush(self, writes: list[Write]) -> None:
        entries = Entries.joined(write.entries for write in writes)
        tombstones = Tombstones()
        for write in writes:
            tombstones.add(write.tombstones, write.stamp)
        if tombstones:
            entries = entries.where(tombstones.spares(entries.postings, stamps_of(writes)))
            slots = np.unique(np.concatenate([write.tombstones for write in writes])).astype(INT)
            row = (self._ns, self._namespace.stamp, len(slots), slots.tobytes())
            self._session.insert("tw_tombstones", [row])
        self._segments.write(entries, in_runs=False)
        clear_tail(self._session, self._ns)
        self._namespace.tail_size = 0

    def _merge(self) -> None:
        while chosen := _ready_to_merge(self._segments.all()):
            self._rewrite(chosen)

    def _sweep(self) -> None:
        """Once tombstones are many, clean one segment per flush, so that no write pays for all."""
        sql = "SELECT coalesce(sum(size), 0) FROM tw_tombstones WHERE ns = ?"
        count = self._session.value(sql, self._ns)
        if not count:
            return
        segments = self._segments.all()
        if segments and count > max(TOLERATED_TOMBSTONES, self._namespace.records // 2):
            self._rewrite([min(segments, key=lambda segment: segment.stamp)])
            segments = self._segments.all()
        applied = min((segment.stamp for segment in segments), default=self._namespace.stamp)
        sql = "DELETE FROM tw_tombstones WHERE ns = ? AND stamp <= ?"
        self._session.execute(sql, self._ns, applied)

    def _rewrite(self, segments: list[Segment]) -> None:
        tombstones = Tombstones()
        tombstones.load(self._session, self._ns, min(segment.stamp for segment in segments))
        merged = Entries.joined(self._take_alive(segment, tombstones) for segment in segments)
        self._segments.write(merged, in_runs=True)

    def _take_alive(self, segment: Segment, tombstones: Tombstones) -> Entries:
        entries = self._segments.read(segment)
        self._segments.delete(segment)
        if not tombstones:
            return entries
        return entries.where(tombstones.spares(entries.postings, segment.stamp))

    def _erase_the_dead(self) -> None:
        """A purged record may have had other docs before, so every dead posting goes."""
        tombstones = Tombstones()
        tombstones.load(self._session, self._ns, -1)
        for segment in self._segments.all() if tombstones else ():
            if not tombstones.spares(self._segments.read(segment).postings, segment.stamp).all():
                self._segments.write(self._take_alive(segment, tombstones), in_runs=True)
        self._session.execute("DELETE FROM tw_tombstones WHERE ns = ?", self._ns)


def _ready_to_merge(segments: list[Segment]) -> list[Segment]:
    """The oldest segments of one size class, if they are a merge's worth."""
    classes: dict[int, list[Segment]] = {}
    for segment in segments:
        if segment.size < FULL_SEGMENT:
            level = 0
            while segment.size >= TAIL_SIZE * MERGE_WIDTH ** (level + 1):
                level += 1
            peers = classes.setdefault(level, [])
            peers.append(segment)
            if len(peers) == MERGE_WIDTH or sum(peer.size for peer in peers) >= FULL_SEGMENT:
                return peers
    return []
