"""What a reader keeps of one namespace's index between searches.

A state never changes, so threads share it without a lock. After a write, the next state is made
from the last one and the new rows of the tail.
"""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.indexes.terms.columns import Columns
from tagwell_engine.store.indexes.terms.segments import Segment, Segments
from tagwell_engine.store.indexes.terms.tail import Tail, Write, cells_in, decode_write, read_tail
from tagwell_engine.store.indexes.terms.threads import Threads
from tagwell_engine.store.indexes.terms.tombstones import Tombstones
from tagwell_engine.store.namespaces import Namespace, find_namespace

BYTES_PER_STATE = 3000
BYTES_PER_BLOCK = 80


class IndexState(msgspec.Struct, frozen=True):
    epoch: int
    stamp: int
    flushed_at: int
    """The stamp of the last flush. Segments and their tombstones change only then."""
    edited_at: int
    """Since this stamp, records and tags have only been added."""
    plugins: tuple[int, ...]
    """The numbers of the reader's plugins. Other plugins' postings are not seen."""
    has_other_plugins: bool
    """Whether the segments may hold such postings."""
    segments: list[Segment]
    tombstones: Tombstones
    tail: Tail
    columns: Columns
    threads: Threads

    @property
    def nbytes(self) -> int:
        blocks = sum(len(segment.directory) for segment in self.segments)
        arrays = self.columns.nbytes + self.threads.nbytes + 2 * self.tombstones.slots.nbytes
        return BYTES_PER_STATE + BYTES_PER_BLOCK * blocks + self.tail.nbytes + arrays


def current_state(
    session: Session, name: str, plugin_names: Sequence[str], known: IndexState | None
) -> tuple[Namespace, IndexState]:
    """The namespace and its index in the session's snapshot, which must not predate `known`."""
    # One statement tells whether `known` is current and, usually, brings all that it lacks.
    rows = known and session.rows(
        "SELECT n.*, t.data FROM tw_namespaces n "
        "LEFT JOIN tw_tail t ON t.ns = n.ns AND t.stamp > ? WHERE n.name = ? ORDER BY t.stamp",
        *(known.stamp, name),
    )
    namespace = Namespace(*rows[0][:-1]) if rows else find_namespace(session, name)
    if not (known and rows) or known.epoch != namespace.epoch or known.stamp > namespace.stamp:
        return namespace, load_state(session, namespace, plugin_names)
    if known.stamp == namespace.stamp:
        return namespace, known
    writes = [decode_write(row[-1]) for row in rows if row[-1]]
    if len(writes) < namespace.stamp - known.stamp:  # The others have been flushed.
        return namespace, load_state(session, namespace, plugin_names, known)
    if len(known.plugins) < len(plugin_names):
        known = replace(known, plugins=tuple(Registry(session).numbers(plugin_names)))
    return namespace, _advanced(known, namespace, writes)


def load_state(
    session: Session,
    namespace: Namespace,
    plugin_names: Sequence[str],
    known: IndexState | None = None,
) -> IndexState:
    """Read it afresh. `known` lends its columns if no page has changed, as during re-tagging."""
    writes = read_tail(session, namespace.ns)
    sql = "SELECT count(*) FROM tw_columns WHERE ns = ? AND stamp > ?"
    if known and not session.value(sql, namespace.ns, known.stamp):
        columns, threads = known.columns, known.threads
    else:
        columns = Columns.load(session, namespace)
        threads = Threads.of(columns, namespace.last_thread, namespace.records)
    registry = Registry(session)
    plugins = tuple(registry.numbers(plugin_names))
    flushed = IndexState(
        epoch=namespace.epoch,
        stamp=namespace.stamp,
        flushed_at=namespace.stamp - len(writes),
        edited_at=namespace.stamp,
        plugins=plugins,
        has_other_plugins=len(plugins) < len(registry.leads),
        segments=Segments(session, namespace).all(),
        tombstones=Tombstones.load(session, namespace.ns),
        tail=Tail(),
        columns=columns,
        threads=threads,
    )
    return _advanced(flushed, namespace, writes)


def _advanced(state: IndexState, namespace: Namespace, writes: list[Write]) -> IndexState:
    cells = cells_in(writes)
    docs = cells[:, 0]
    existing = docs[docs < len(state.columns)]
    columns = state.columns.plus(cells, namespace.next_doc)
    edited = len(existing) or any(write.tombstones for write in writes)
    return replace(
        state,
        stamp=namespace.stamp,
        edited_at=namespace.stamp if edited else state.edited_at,
        tail=state.tail.plus(writes),
        columns=columns,
        threads=state.threads.after(columns, docs, namespace.last_thread, namespace.records),
    )
