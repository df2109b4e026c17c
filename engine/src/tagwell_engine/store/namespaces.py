"""A namespace's row: its counters, read at the start of a transaction and saved at its end."""

from dataclasses import dataclass, field
from itertools import starmap, takewhile
from random import SystemRandom

from tagwell_engine.store.databases.database import Session

NOT_YET_STORED = -1
# The `ns` of state that belongs to no namespace.
WHOLE_STORE = 0


def new_epoch() -> int:
    return SystemRandom().getrandbits(62)


@dataclass
class Namespace:
    ns: int
    name: str
    records: int = 0
    last_sequence: int = 0
    next_doc: int = 0
    last_thread: int = 0
    next_block: int = 0
    tail_size: int = 0
    stamp: int = 0
    """Counts the index's changes, so that a reader loads only what is new to it."""
    epoch: int = field(default_factory=new_epoch)
    """Changes when the index is rebuilt, so that a reader starts again."""
    # By these three counts, `check` notices rows that have been lost.
    versions: int = 0
    purges: int = 0
    state_entries: int = 0


def find_namespace(session: Session, name: str) -> Namespace:
    rows = session.rows("SELECT * FROM tw_namespaces WHERE name = ?", name)
    return Namespace(*rows[0]) if rows else Namespace(NOT_YET_STORED, name, epoch=0)


def all_namespaces(session: Session, prefix: str = "") -> list[Namespace]:
    """In order of name."""
    # Both databases sort by code point, so the names that start alike come together.
    rows = session.stream("SELECT * FROM tw_namespaces WHERE name >= ? ORDER BY name", prefix)
    return list(takewhile(lambda each: each.name.startswith(prefix), starmap(Namespace, rows)))


def ensure_namespace(session: Session, name: str) -> Namespace:
    namespace = find_namespace(session, name)
    if namespace.ns == NOT_YET_STORED:
        namespace = Namespace(_new_number(session), name)
        session.insert("tw_namespaces", [tuple(vars(namespace).values())])
    return namespace


def save_namespace(session: Session, namespace: Namespace) -> None:
    counters = {key: value for key, value in vars(namespace).items() if key not in ("ns", "name")}
    assignments = ", ".join(f"{key} = ?" for key in counters)
    session.execute(
        f"UPDATE tw_namespaces SET {assignments} WHERE ns = ?", *counters.values(), namespace.ns
    )


def _new_number(session: Session) -> int:
    """Small numbers take less room in SQLite. Concurrent writers would pick the same one."""
    if session.concurrent_writers:
        return SystemRandom().getrandbits(62)
    return int(session.value("SELECT coalesce(max(ns), 0) + 1 FROM tw_namespaces"))
