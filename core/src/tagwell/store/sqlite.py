"""SQLite: one private file in WAL mode, with a connection for each transaction in flight."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import orjson

from tagwell.contracts.errors import NoStoreError, StoreError
from tagwell.contracts.paths import expanded
from tagwell.store.database import Database, Session

LOCK_WAIT_SECONDS = 600
ROWS_PER_INSERT = 50
SETTINGS = (
    "PRAGMA synchronous = FULL",
    "PRAGMA fullfsync = ON",
    # Freed pages are zeroed, so that a purge leaves no earlier copy of the text in the file.
    "PRAGMA secure_delete = ON",
    "PRAGMA cache_size = -6000",
    "PRAGMA wal_autocheckpoint = 8000",
    "PRAGMA journal_size_limit = 67108864",
)


class SqliteSession(Session):
    types: ClassVar = {"text": "TEXT", "blob": "BLOB"}

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        if "?*" in sql:
            sql = sql.replace("?*", "SELECT value FROM json_each(?)")
            values = tuple(orjson.dumps(v).decode() if isinstance(v, list) else v for v in values)
        return self._connection.execute(sql, values)

    stream = execute

    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        self._connection.executemany(sql, rows)

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Many rows to a statement, which takes half the time of one each."""
        whole = len(rows) - len(rows) % ROWS_PER_INSERT
        if whole:
            marks = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * ROWS_PER_INSERT)
            groups = (rows[at : at + ROWS_PER_INSERT] for at in range(0, whole, ROWS_PER_INSERT))
            values = (list(chain.from_iterable(group)) for group in groups)
            self._connection.executemany(f"INSERT INTO {table} VALUES {marks}", values)
        super().insert(table, rows[whole:])

    def tables(self) -> list[str]:
        return self.column("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")

    def note_growth(self) -> None:
        """SQLite plans these queries well without statistics."""


class Sqlite(Database):
    def __init__(self, location: str, *, read_only: bool, create: bool) -> None:
        if location == ":memory:":
            raise StoreError("a store is a file; for a throwaway one, use a temporary folder")
        path = expanded(location)
        self.label = str(path)
        self._uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rw'}"
        self._log = Path(f"{os.path.realpath(path)}-wal")
        self._idle: list[sqlite3.Connection] = []
        self._writer = threading.Lock()
        self._closed = False
        try:
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                with suppress(FileExistsError):
                    path.touch(mode=0o600, exist_ok=False)
            size = path.stat().st_size
        except FileNotFoundError:
            raise NoStoreError(self.label) from None
        except OSError as error:
            raise StoreError(f"cannot open the store at {path}: {error.strerror}") from None
        # SQLite would take a one-byte file for an empty database, and overwrite it.
        if size == 1 or not path.is_file():
            raise StoreError(f"{path} is not a Tagwell store")
        self._in_read_only_folder = not os.access(self._log.parent, os.W_OK)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield SqliteSession(connection)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._writer, self._connection() as connection:
            # Only a writer gains from a large cache, and a reader that starts cold pays for it.
            connection.execute("PRAGMA cache_size = -32000")
            # A plain BEGIN that later writes fails at once under contention, without waiting.
            self._when_free(connection, "BEGIN IMMEDIATE")
            yield SqliteSession(connection)
            connection.commit()

    def claim(self) -> None:
        with self._connection() as connection:
            self._when_free(connection, "PRAGMA journal_mode = WAL")

    def scrub(self) -> None:
        with self._writer, self._connection() as connection:
            self._when_free(connection, "PRAGMA wal_checkpoint(TRUNCATE)", patience_ms=2000)

    def close(self) -> None:
        self._closed = True
        self._close_idle()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
                if self._closed or self._in_read_only_folder:
                    self._close_idle()
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise StoreError(f"{self.label} is not a Tagwell store") from None
            raise StoreError(f"the store at {self.label} failed: {error}") from error

    def _take(self) -> sqlite3.Connection:
        if self._closed:
            raise StoreError(f"the store at {self.label} is closed")
        with suppress(IndexError):
            return self._idle.pop()
        # SQLite cannot make its log in a read-only folder. With no log there is no writer, so the
        # file is read as it stands, by a connection that lasts for one transaction.
        at_rest = self._in_read_only_folder and not self._log.exists()
        uri = f"{self._uri}&immutable=1" if at_rest else self._uri
        connection = sqlite3.connect(
            uri, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            for setting in SETTINGS:
                connection.execute(setting)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _when_free(self, connection: sqlite3.Connection, sql: str, patience_ms: int = 3) -> None:
        """SQLite's own wait backs off until busy writers starve it, and cannot be interrupted."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        connection.execute(f"PRAGMA busy_timeout = {patience_ms}")
        try:
            while time.monotonic() < deadline:
                try:
                    connection.execute(sql).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                        raise
                time.sleep(0.001)
            raise StoreError(f"another process has held {self.label} for {LOCK_WAIT_SECONDS} s")
        finally:
            connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
