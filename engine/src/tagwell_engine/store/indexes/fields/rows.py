"""What the indexes share that keep plain rows for each record and plugin."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from tagwell.contracts.derivations import Tags
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

Values = tuple[object, ...]


class RowWriter(IndexWriter):
    """Writes one table, whose key starts with the columns ns, doc and plugin."""

    NAME: ClassVar[str]
    """What messages call the index."""

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._removed: list[Values] = []
        self._added: list[Values] = []
        self._checksum = 0

    @abstractmethod
    def rows(self, live: Live, tags: Tags) -> Iterable[Values]:
        """Each row's other columns."""

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        pass

    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None:
        key = self.tables.namespace.ns, live.doc, plugin
        if old and any(getattr(old, name) for name in self.FIELDS):
            self._removed.append(key)
        if new:
            self._added += [key + row for row in self.rows(live, new)]

    def save(self, *, purge: bool) -> None:
        session, (table,) = self.tables.session, self.TABLES
        sql = f"DELETE FROM {table} WHERE ns = ? AND doc = ? AND plugin = ?"
        session.execute_many(sql, self._removed)
        session.insert(table, self._added)

    def tally(self) -> None:
        self._checksum += _checksum(self._added)
        self._added = []

    def problems(self) -> Iterator[str]:
        sql = f"SELECT * FROM {self.TABLES[0]} WHERE ns = ?"
        if _checksum(self.tables.session.stream(sql, self.tables.namespace.ns)) != self._checksum:
            yield f"the {self.NAME} index does not match the records' tags"


def _checksum(rows: Iterable[Values]) -> int:
    return sum(hash(repr(row)) for row in rows)
