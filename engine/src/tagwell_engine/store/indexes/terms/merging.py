"""Flushing the tail into a segment, and keeping segments few and free of dead postings."""

from msgspec.msgpack import encode

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.columns import write_cells
from tagwell_engine.store.indexes.terms.postings import PostingLists
from tagwell_engine.store.indexes.terms.segments import Segment, Segments
from tagwell_engine.store.indexes.terms.tail import Write, cells_in, postings_in, read_tail
from tagwell_engine.store.indexes.terms.tombstones import Tombstones
from tagwell_engine.store.namespaces import Namespace

# In postings: about 700 records. A reader that starts cold pays for each row as for 16 postings.
TAIL_SIZE = 16_000
TAIL_ROW_COST = 16
MERGE_WIDTH = 8
# The smallest segments merge at once, so that a small namespace reads one block for a term.
FIRST_MERGE_WIDTH = 2
# No merge grows a segment much past this, which bounds a write's pause and its memory.
FULL_SEGMENT = 2_000_000
TOLERATED_TOMBSTONES = 1000


class Merger:
    def __init__(self, session: Session, namespace: Namespace) -> None:
        self._session = session
        self._namespace = namespace
        self._ns = namespace.ns
        self._segments = Segments(session, namespace)

    def append(self, write: Write, size: int, *, purge: bool) -> None:
        """Store a write of `size` entries. With `purge`, no dead posting or its term is left."""
        self._namespace.tail_size += size + TAIL_ROW_COST
        if self._namespace.tail_size < TAIL_SIZE and not purge:
            self._session.insert("tw_tail", [(self._ns, write.stamp, encode(write))])
            return
        self._flush([*read_tail(self._session, self._ns), write])
        while chosen := _ready_to_merge(self._segments.all()):
            self._rewrite(chosen)
        if purge:
            self._expunge()
        else:
            self._clean_oldest()

    def _flush(self, writes: list[Write]) -> None:
        lists, stamps = postings_in(writes)
        tombstones = Tombstones().plus((write.stamp, write.tombstones) for write in writes)
        if size := len(tombstones.slots):
            row = (self._ns, self._namespace.stamp, size, tombstones.slots.tobytes())
            self._session.insert("tw_tombstones", [row])
        self._segments.write(lists.where(tombstones.alive(lists.postings, stamps)))
        write_cells(self._session, self._namespace, cells_in(writes))
        self._session.execute("DELETE FROM tw_tail WHERE ns = ?", self._ns)
        self._namespace.tail_size = 0

    def _clean_oldest(self) -> None:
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
        tombstones = Tombstones.load(self._session, self._ns, min(each.stamp for each in segments))
        merged = PostingLists.merged(self._alive(segment, tombstones) for segment in segments)
        for segment in segments:
            self._segments.delete(segment)
        self._segments.write(merged)

    def _alive(self, segment: Segment, tombstones: Tombstones) -> PostingLists:
        lists = self._segments.read(segment)
        return lists.where(tombstones.alive(lists.postings, segment.stamp))

    def _expunge(self) -> None:
        """A purged record may have had other docs before, so every dead posting goes."""
        tombstones = Tombstones.load(self._session, self._ns)
        for segment in self._segments.all() if len(tombstones.slots) else ():
            if len((alive := self._alive(segment, tombstones)).postings) < segment.size:
                self._segments.delete(segment)
                self._segments.write(alive)
        self._session.execute("DELETE FROM tw_tombstones WHERE ns = ?", self._ns)


def _ready_to_merge(segments: list[Segment]) -> list[Segment]:
    """The oldest segments of one size class, if they are a merge's worth."""
    classes: dict[int, list[Segment]] = {}
    for segment in segments:
        if segment.size < FULL_SEGMENT // 2:  # Two larger ones would make more than a full one.
            level = 0
            while segment.size >= TAIL_SIZE * MERGE_WIDTH ** (level + 1):
                level += 1
            peers = classes.setdefault(level, [])
            peers.append(segment)
            width = MERGE_WIDTH if level else FIRST_MERGE_WIDTH
            if len(peers) == width or sum(peer.size for peer in peers) >= FULL_SEGMENT:
                return peers
    return []
