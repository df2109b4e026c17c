"""A database in memory, for one thread's work on text that must not reach the disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from tagwell_engine.store.databases.database import Database, Session
from tagwell_engine.store.databases.sqlite_session import SqliteSession


class Scratch(Database):
    label = "a scratch store"

    def __init__(self) -> None:
        self._connection = sqlite3.connect(":memory:")
        self._connection.execute("PRAGMA temp_store = MEMORY")

    @contextmanager
    def reading(self) -> Iterator[Session]:
        yield SqliteSession(self._connection)

    @contextmanager
    def writing(self, namespace: str | None = None) -> Iterator[Session]:
        with self._connection:
            yield SqliteSession(self._connection)

    def identity(self) -> str:
        return self.label

    def scrub(self) -> None:
        """Nothing outlives `close`."""

    compact = scrub

    def size(self) -> int:
        return 0

    def close(self) -> None:
        self._connection.close()
