"""Writing, reading and checking the rows of `tw_vectors`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagwell.contracts.derivations import Tags
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

START = np.dtype("<i4")


class VectorRow(NamedTuple):
    doc: int
    plugin: int
    model: str = ""
    starts: bytes = b""
    vectors: bytes = b""

    @property
    def passages(self) -> int:
        return len(self.starts) // START.itemsize


def read_vectors(session: Session, ns: int, since: int = -1) -> Iterator[VectorRow]:
    """The rows written after the stamp `since`, emptied ones included."""
    sql = f"SELECT {', '.join(VectorRow._fields)} FROM tw_vectors WHERE ns = ? AND stamp > ?"
    return map(VectorRow._make, session.stream(sql, ns, since))


class VectorWriter(IndexWriter):
    TABLES = ("tw_vectors",)
    FIELDS = ("vectors",)

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._rows: list[VectorRow] = []
        self._checksum = 0

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        """A row holds nothing of a record but its doc."""

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        if new and new.vectors:
            starts = np.array([each.start for each in new.vectors], START).tobytes()
            values = b"".join(each.values for each in new.vectors)
            self._rows.append(VectorRow(live.doc, plugin, new.vectors[0].model, starts, values))
        elif old and old.vectors:
            self._rows.append(VectorRow(live.doc, plugin))

    def save(self, *, purge: bool) -> None:
        if self._rows:
            namespace = self.tables.namespace
            self.tables.session.execute_many(
                "INSERT INTO tw_vectors VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (ns, doc, plugin) "
                "DO UPDATE SET stamp = excluded.stamp, model = excluded.model, "
                "starts = excluded.starts, vectors = excluded.vectors",
                [(namespace.ns, namespace.stamp, *row) for row in self._rows],
            )

    def tally(self) -> None:
        self._checksum += _checksum(self._rows)
        self._rows = []

    def problems(self) -> Iterator[str]:
        if _checksum(read_vectors(self.tables.session, self.tables.namespace.ns)) != self._checksum:
            yield "the vector index does not match the records' tags"


def _checksum(rows: Iterable[VectorRow]) -> int:
    return sum(hash(row) for row in rows if row.vectors)
