"""What the store needs of a database. One body of SQL serves both dialects."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

URL_SCHEME = re.compile(r"\s*([A-Za-z][\w+.-]+)://")
SCRUB_DUE = "scrub_due"


class Session(ABC):
    """One transaction. In SQL, `?` takes a value and `IN (?*)` takes a list.

    On PostgreSQL, statements are queued until a result is iterated or the transaction ends, and
    then sent together. To make several reads in one round trip, `execute` all before using any.
    """

    types: ClassVar[Mapping[str, str]]
    """This dialect's names for the schema's column types."""
    concurrent_writers: ClassVar[bool]
    """Whether other namespaces may be written during a namespace's write."""

    @abstractmethod
    def execute(self, sql: str, *values: Any) -> Iterable[Any]:
        """Iterate the rows once, and before any write that would change them."""

    @abstractmethod
    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        """Rows a few at a time, for results that need not fit in memory at once."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None: ...

    @abstractmethod
    def tables(self) -> list[str]:
        """The tables that decide whether this is a store, nothing yet, or somebody else's."""

    @abstractmethod
    def namespaced_tables(self) -> list[str]:
        """Tagwell's tables that have the column `ns`."""

    def end_with_next_read(self) -> None:  # noqa: B027
        """Promise that the next round trip is the last, so that it can carry the COMMIT."""

    def note_erasure(self) -> None:  # noqa: B027
        """Record that a `scrub` is due, so that one that is interrupted is done on opening."""

    def note_growth(self) -> None:  # noqa: B027
        """Tell the query planner that the tables are much larger than it last saw."""

    def damage(self) -> list[str]:
        """The faults that the database finds in its own pages and indexes."""
        return []

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Add whole rows, their values in the order of the table's columns."""
        if rows:
            self.execute_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return list(self.execute(sql, *values))

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run_script(self, path: Path) -> None:
        script = re.sub(r"--.*", "", path.read_text(encoding="utf-8")).format_map(self.types)
        for statement in filter(str.strip, script.split(";")):
            self.execute(statement)


class Database(ABC):
    label: str
    """How messages name it. Never holds a password."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Session]:
        """A transaction that sees one snapshot throughout."""

    @abstractmethod
    def writing(self, namespace: str | None = None) -> AbstractContextManager[Session]:
        """A durable transaction: the only writer of `namespace`, or with None of the store."""

    @abstractmethod
    def identity(self) -> str:
        """Text that differs between this database and any copy of it."""

    def claim(self) -> None:  # noqa: B027
        """Make the settings that a store needs, now that this is known to be one."""

    @abstractmethod
    def scrub(self) -> None:
        """Erase the leftovers of deleted rows, as far as the database lets a client."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the tables without their free space."""

    @abstractmethod
    def size(self) -> int:
        """The bytes that the store takes on disk, not counting the write-ahead log."""

    @abstractmethod
    def close(self) -> None: ...


def lazily(rows: Iterable[Any]) -> Iterator[Any]:
    """The rows of a queued query, which is not sent until the first is needed."""
    yield from rows
