"""SQLite's connections and transactions."""

import os
import re
import sqlite3
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from random import SystemRandom
from typing import Any, ClassVar

from msgspec import json

from tagwell.contracts.errors import DamagedStoreError, StoreError
from tagwell_engine.store.databases.database import SCRUB_DUE, Session
from tagwell_engine.store.databases.sqlite_file import COUNTER_RANGE, Inode, StoreFile, inode_of

ROWS_PER_INSERT = 64
INSERT = re.compile(r"(INSERT INTO \w+ VALUES )(\([^()]*\))(.*)", re.DOTALL)
# Reads wait only for a process that is recovering or removing the log.
READ_WAIT_SECONDS = 600
# The page size is left alone: 8 and 16 KiB pages saved under 1% of a store, and no time.
SETTINGS = (
    # Elsewhere than on Windows, `Sqlite` syncs the log itself, once the next writer is free to go.
    f"PRAGMA synchronous = {'FULL' if sys.platform == 'win32' else 'NORMAL'}",
    "PRAGMA fullfsync = ON",
    # Deleted rows and freed pages are zeroed, which a purge relies on.
    "PRAGMA secure_delete = ON",
    "PRAGMA cache_size = -6000",
    "PRAGMA wal_autocheckpoint = 8000",
    "PRAGMA journal_size_limit = 67108864",
)


class Connection(sqlite3.Connection):
    def __init__(self, file: StoreFile, *, read_only: bool) -> None:
        self._file = file
        self._is_marked = self._has_large_cache = False
        self._side_files: dict[str, Inode | None] = {}
        # SQLite cannot make its log in a read-only folder. With no log there is no writer, so the
        # file is read as it stands, by a connection that lasts for one transaction.
        self._reusable = file.folder_is_writable()
        at_rest = not self._reusable and not inode_of(file.log)
        uri = f"{file.uri}?mode={'ro' if read_only else 'rw'}&immutable={at_rest:d}"
        super().__init__(
            uri,
            timeout=READ_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=512,
            uri=True,
        )
        file.note_opened()
        try:
            for setting in SETTINGS:
                self.execute(setting)
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged schema.
            self.close()
            raise DamagedStoreError(file.label, "its schema cannot be read") from None
        except BaseException:
            self.close()
            raise

    def recycle(self) -> bool:
        self.rollback()
        return self._reusable

    def close(self) -> None:
        # SQLite would apply the old file's log to the file that has taken its place.
        with suppress(OSError, sqlite3.Error):
            if self._file.find_fate() and self._file.log_state() == self._file.log_as_left:
                if self._file.fate != "overwritten":
                    self.execute("PRAGMA busy_timeout = 0")
                    self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                else:
                    os.truncate(self._file.log, 0)
        super().close()
        self._file.note_closed()

    def pragma(self, name: str) -> Any:
        return self.execute(f"PRAGMA {name}").fetchone()[0]

    def enlarge_cache(self) -> None:
        """Only a writer gains from a large cache, and a reader that starts cold pays for it."""
        if not self._has_large_cache:
            self.execute("PRAGMA cache_size = -32000")
            self._has_large_cache = True

    def count_commit(self) -> None:
        if not self._is_marked and not self.pragma("application_id"):
            self.execute(f"PRAGMA application_id = {SystemRandom().randrange(1, 2**31)}")
        else:
            self._is_marked = True
        self.execute(f"PRAGMA user_version = {self.pragma('user_version') % COUNTER_RANGE + 1}")

    def verify_side_files(self) -> None:
        """Other processes would never see what is written to a log that has been deleted."""
        if not self._side_files:
            # A read opens them, and from then on SQLite itself will not remove them.
            self.pragma("user_version")
            if self.pragma("journal_mode") == "wal":
                paths = self._file.log, self._file.shared_memory
                self._side_files = {path: inode_of(path) for path in paths}
        for path, inode in self._side_files.items():
            if inode_of(path) != inode:
                raise StoreError(
                    f"{path} was deleted or replaced while the store was open; open the store again"
                )


class SqliteSession(Session):
    types: ClassVar = {"text": "TEXT", "blob": "BLOB", "clustered": "WITHOUT ROWID"}
    concurrent_writers = False

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._cursors: list[weakref.ref[sqlite3.Cursor]] = []

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        if "?*" in sql:
            sql = sql.replace("?*", "SELECT value FROM json_each(?)")
            values = tuple(json.encode(v).decode() if isinstance(v, list) else v for v in values)
        cursor = self._connection.execute(sql, values)
        self._cursors.append(weakref.ref(cursor))
        return cursor

    stream = execute

    def close(self) -> None:
        """A result that was not read to its end would pin its snapshot on the connection."""
        for reference in self._cursors:
            if cursor := reference():
                cursor.close()

    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        """An insert takes many rows to a statement, which takes half the time of one each."""
        if not (len(rows) > 1 and (insert := INSERT.fullmatch(sql))):
            if rows:
                self._connection.executemany(sql, rows)
            return
        head, marks, tail = insert.groups()
        values, width = chain.from_iterable(rows), len(rows[0])
        # Only powers of two, so that the statements are few enough to stay prepared.
        size, left = ROWS_PER_INSERT, len(rows)
        while left:
            statements, left = divmod(left, size)
            if statements:
                groups = islice(zip(*[values] * (size * width), strict=False), statements)
                self._connection.executemany(head + ", ".join([marks] * size) + tail, groups)
            size //= 2

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        if len(rows) < ROWS_PER_INSERT:
            super().insert(table, rows)
            return
        columns = list(zip(*rows, strict=True))
        # Python binds None slowly, and many columns hold nothing else.
        marks = ["NULL" if each.count(None) == len(rows) else "?" for each in columns]
        bound = [each for each, mark in zip(columns, marks, strict=True) if mark == "?"]
        sql = f"INSERT INTO {table} VALUES ({', '.join(marks)})"
        self.execute_many(sql, list(zip(*bound, strict=True)))

    def tables(self) -> list[str]:
        return self.column("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")

    def namespaced_tables(self) -> list[str]:
        return self.column(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND t.name GLOB 'tw_*' AND c.name = 'ns'"
        )

    def note_erasure(self) -> None:
        self.execute("INSERT OR REPLACE INTO tw_meta VALUES (?, ?)", SCRUB_DUE, os.urandom(8).hex())

    def damage(self) -> list[str]:
        return [fault for fault in self.column("PRAGMA integrity_check(5)") if fault != "ok"]
