"""The tail: a row for each recent write, with its postings and its tombstones."""

from typing import NamedTuple

import numpy as np

from tagwell.store.database import Session
from tagwell.store.index.postings import INT, KEY, Entries, Ints


class Write(NamedTuple):
    stamp: int
    entries: Entries
    tombstones: Ints


def read_tail(session: Session, ns: int, after: int = -1) -> list[Write]:
    return [
        Write(
            stamp,
            Entries(np.frombuffer(keys, KEY), np.frombuffer(postings, INT)),
            np.frombuffer(tombstones, INT),
        )
        for stamp, keys, postings, tombstones in session.execute(
            "SELECT stamp, terms, postings, tombstones FROM tw_tail "
            "WHERE ns = ? AND stamp > ? ORDER BY stamp",
            *(ns, after),
        )
    ]


def append_to_tail(session: Session, ns: int, write: Write) -> None:
    arrays = (*write.entries, write.tombstones)
    session.insert("tw_tail", [(ns, write.stamp, *(array.tobytes() for array in arrays))])


def clear_tail(session: Session, ns: int) -> None:
    session.execute("DELETE FROM tw_tail WHERE ns = ?", ns)


def stamps_of(writes: list[Write]) -> Ints:
    """The stamp of each posting of `writes`, in order."""
    sizes = np.array([len(write.entries.keys) for write in writes], INT)
    return np.repeat(np.array([write.stamp for write in writes], INT), sizes)
