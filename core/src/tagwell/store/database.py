"""The little that the store needs of a database. One body of SQL serves both dialects."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

from tagwell.contracts.errors import StoreError

Location = str | os.PathLike[str]

URL_SCHEME = re.compile(r"\s*([A-Za-z][\w+.-]+)://")
CONNECTION_STRING = re.compile(r"(?:^|\s)password\s*=")


class Session(ABC):
    """One transaction. In SQL, `?` takes a value and `IN (?*)` takes a list."""

    types: ClassVar[Mapping[str, str]]
    """This dialect's names for the schema's column types."""

    @abstractmethod
    def execute(self, sql: str, *values: Any) -> Iterable[Any]: ...

    @abstractmethod
    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        """Rows a few at a time, for results that need not fit in memory at once."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None: ...

    @abstractmethod
    def tables(self) -> list[str]:
        """The tables that decide whether this is a store, nothing yet, or somebody else's."""

    @abstractmethod
    def note_growth(self) -> None:
        """Tell the query planner that the tables are much larger than it last saw."""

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
    def writing(self) -> AbstractContextManager[Session]:
        """A transaction that is the store's only writer, and is durable once it has ended."""

    @abstractmethod
    def claim(self) -> None:
        """Make the settings that a store needs, now that this is known to be one."""

    @abstractmethod
    def scrub(self) -> None:
        """Drop the copies of deleted rows that the database lets a client drop."""

    @abstractmethod
    def close(self) -> None: ...


def connect(location: Location, *, read_only: bool, create: bool) -> Database:
    text = os.fspath(location)
    scheme = URL_SCHEME.match(text)
    if scheme and scheme[1] in ("postgresql", "postgres"):
        try:
            from tagwell.store.postgres import Postgres
        except ImportError:
            raise StoreError(
                "psycopg is not installed; install Tagwell's 'postgres' extra"
            ) from None
        return Postgres(text.strip())
    if scheme or CONNECTION_STRING.search(text) or not text.strip():
        given = f"a {scheme[1]}:// URL" if scheme else "a connection string" if text else "empty"
        raise StoreError(f"a store is a file's path or a postgresql:// URL, not {given}")
    from tagwell.store.sqlite import Sqlite

    return Sqlite(text, read_only=read_only, create=create)
