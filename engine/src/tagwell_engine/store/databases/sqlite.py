"""SQLite: one private file in WAL mode, with one writer at a time."""

import os
import platform
import shutil
import sqlite3
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from tagwell.contracts.errors import DamagedStoreError, NoStoreError, StoreError, TagwellWarning
from tagwell.contracts.paths import expanded
from tagwell_engine.store.databases.database import SCRUB_DUE, Database, Session
from tagwell_engine.store.databases.pool import Pool
from tagwell_engine.store.databases.sqlite_file import (
    MOST_PAGES_TO_WIPE,
    StoreFile,
    flush_to_disk,
    inode_of,
)
from tagwell_engine.store.databases.sqlite_session import (
    READ_WAIT_SECONDS,
    Connection,
    SqliteSession,
)
from tagwell_engine.store.databases.turns import LockTimeout, Turns

LOCK_TIMEOUT = 600
LONGEST_PAUSE_SECONDS = 0.01
SCRUB_WAIT_SECONDS = 5
CHECKPOINT_WAIT_SECONDS = 0.1
PAGES_PER_SLICE = 8192
_SCRUB_NOTE = f"FROM tw_meta WHERE name = '{SCRUB_DUE}'"
NEARLY_FULL_BYTES = 1 << 20
CANNOT_GROW = sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE


class Sqlite(Database):
    def __init__(
        self, location: str, lock_timeout: float | None, *, read_only: bool, create: bool
    ) -> None:
        if location == ":memory:":
            raise StoreError("a store is a file; for a throwaway one, use a temporary folder")
        path = expanded(location)
        self.label = str(path)
        self._read_only = read_only
        self._lock_timeout = LOCK_TIMEOUT if lock_timeout is None else lock_timeout
        try:
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                with suppress(FileExistsError):
                    path.touch(mode=0o600, exist_ok=False)
            size = path.stat().st_size
            self._file = StoreFile(path)
        except FileNotFoundError:
            raise NoStoreError(self.label) from None
        except OSError as error:
            raise StoreError(f"cannot open the store at {path}: {error.strerror}") from None
        # SQLite would take a one-byte file for an empty database, and overwrite it.
        if size == 1 or not path.is_file():
            raise StoreError(f"{path} is not a Tagwell store")
        self._turns = Turns()
        self._pool: Pool[Connection] = Pool(self.label)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._connection() as connection, closing(SqliteSession(connection)) as session:
            connection.execute("BEGIN")
            yield session

    @contextmanager
    def writing(self, namespace: str | None = None) -> Iterator[Session]:
        with self._sole_writer() as (connection, deadline):
            connection.enlarge_cache()
            # A plain BEGIN that later writes fails at once under contention, without waiting.
            _when_free(connection, "BEGIN IMMEDIATE", deadline)
            changes = connection.total_changes
            with closing(SqliteSession(connection)) as session:
                yield session
            self._file.verify()
            if connection.total_changes != changes:
                connection.count_commit()
            connection.commit()

    def identity(self) -> str:
        return xxh3_64_hexdigest(f"{platform.node()} {self._file.inode}".encode())

    def claim(self) -> None:
        with self._connection() as connection:
            if connection.pragma("journal_mode") == "wal":
                return
            deadline = time.monotonic() + self._lock_timeout
            # The mark and the count start in the file itself, where an overwrite would show.
            if not connection.pragma("page_count"):
                _when_free(connection, "BEGIN EXCLUSIVE", deadline)
                connection.count_commit()
                connection.commit()
            _when_free(connection, "PRAGMA journal_mode = WAL", deadline)

    def scrub(self) -> None:
        """A slice of the file at a time, so that other writers get their turns."""
        with self._sole_writer() as (connection, deadline):
            due = connection.execute(f"SELECT value {_SCRUB_NOTE}").fetchone()
            pages = connection.pragma("page_count")
            if pages >= MOST_PAGES_TO_WIPE or connection.pragma("auto_vacuum"):
                _when_free(connection, "VACUUM", deadline)
                pages = 0
        # The first page holds only the schema.
        for first in range(1, max(2, pages), PAGES_PER_SLICE):
            wipe = partial(self._wipe, range(first, min(first + PAGES_PER_SLICE, pages)))
            try:
                _poll(wipe, time.monotonic() + SCRUB_WAIT_SECONDS)
            except LockTimeout:
                warnings.warn(
                    f"a long read of {self.label} is keeping deleted text in the file; "
                    "once it has ended, the next purge, compact or opening erases the text",
                    TagwellWarning,
                    stacklevel=2,
                )
                return
        if due:  # A purge that has come since has left another value.
            with self.writing() as session:
                session.execute(f"DELETE {_SCRUB_NOTE} AND value = ?", *due)

    def compact(self) -> None:
        with self._sole_writer() as (connection, deadline):
            _when_free(connection, "VACUUM", deadline)
        self.scrub()

    def size(self) -> int:
        with self._connection() as connection:
            return int(connection.pragma("page_count") * connection.pragma("page_size"))

    def close(self) -> None:
        self._pool.close()

    def _wipe(self, pages: range) -> bool:
        """Move the log into the file, and wipe. False if an earlier read still needs the log."""
        with self._sole_writer() as (connection, deadline):
            try:
                brief = time.monotonic() + CHECKPOINT_WAIT_SECONDS
                _when_free(connection, "PRAGMA wal_checkpoint(TRUNCATE)", brief)
            except LockTimeout:
                return False
            _when_free(connection, "BEGIN IMMEDIATE", deadline)
            # A program other than Tagwell may have written in between.
            if Path(self._file.log).stat().st_size:
                return False
            self._file.wipe_unused_space(pages, connection.pragma("page_size"))
            # Cached pages still hold the old bytes. A commit empties the others' caches.
            connection.execute("PRAGMA shrink_memory")
            connection.count_commit()
            connection.commit()
            return True

    @contextmanager
    def _sole_writer(self) -> Iterator[tuple[Connection, float]]:
        """Every commit and checkpoint runs in here. Gives a connection, and the wait's deadline."""
        deadline = time.monotonic() + self._lock_timeout
        with (
            self._errors(OSError),
            ExitStack() as afterwards,
            self._turns.take(None, deadline),
            self._connection() as connection,
            _locked_log(self._file.log, deadline, afterwards),
        ):
            yield connection, deadline
            # Checked after the commit too, so that no lost write is acknowledged.
            self._verify(connection)
            self._file.log_as_left = self._file.log_state()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._errors(), self._pool.lend(self._connect) as connection:
            self._verify(connection)
            yield connection

    def _verify(self, connection: Connection) -> None:
        self._file.verify()
        connection.verify_side_files()

    def _connect(self) -> Connection:
        self._file.verify()
        return Connection(self._file, read_only=self._read_only)

    @contextmanager
    def _errors(self, *others: type[Exception]) -> Iterator[None]:
        try:
            yield
        except LockTimeout:
            raise StoreError(
                f"another writer has held {self.label} for {self._lock_timeout:g} s (lock_timeout)"
            ) from None
        except sqlite3.Error as error:
            raise self._explain(error) from error
        except others as error:
            raise StoreError(f"the store at {self.label} failed: {error}") from error

    def _explain(self, error: sqlite3.Error) -> StoreError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_OK)
        cause = str(error)
        if code == sqlite3.SQLITE_NOTADB:
            return StoreError(f"{self.label} is not a Tagwell store")
        if code & 0xFF == sqlite3.SQLITE_CORRUPT or cause.startswith("no such "):
            return DamagedStoreError(self.label, cause)
        # Python's own message for this quotes the text.
        if cause.startswith("Could not decode to UTF-8"):
            return DamagedStoreError(self.label, "it holds text that is not UTF-8")
        if code & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            folder = self._file.path.parent
            if inode_of(str(folder)) and shutil.disk_usage(folder).free < NEARLY_FULL_BYTES:
                cause = "its disk is full, and SQLite needs some room even to read"
            elif code in CANNOT_GROW:
                cause = "a file cannot grow: the disk is full, or a quota or size limit is reached"
        return StoreError(f"the store at {self.label} failed: {cause}")


@contextmanager
def _locked_log(log: str, deadline: float, afterwards: ExitStack) -> Iterator[None]:
    """Keep one process's checkpoint apart from another's commit, and sync the log `afterwards`.

    Before SQLite 3.51.3 the two can race and corrupt the file: sqlite.org/wal.html#walresetbug.
    SQLite's own write lock does not cover checkpoints, and it takes no lock on the log itself.
    The sync is most of a small write's time, and outside the lock writers can share it.
    """
    with ExitStack() as held:
        if sys.platform != "win32" and inode_of(log):
            import fcntl

            descriptor = os.open(log, os.O_RDONLY)
            afterwards.callback(os.close, descriptor)
            held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)

            def lock() -> bool:
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    return True
                return False

            _poll(lock, deadline)
            afterwards.callback(flush_to_disk, descriptor)
        yield


def _when_free(connection: Connection, sql: str, deadline: float) -> None:
    """SQLite's own wait backs off until busy writers starve it, and cannot be interrupted."""

    def attempt() -> bool:
        try:
            # A checkpoint reports that it was blocked in its first column.
            return not any(row[0] == 1 for row in connection.execute(sql).fetchall())
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return False

    connection.execute("PRAGMA busy_timeout = 3")
    try:
        _poll(attempt, deadline)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {READ_WAIT_SECONDS * 1000}")


def _poll(attempt: Callable[[], bool], deadline: float) -> None:
    """The pause grows, or many waiters would take the processor from the one that has the lock."""
    pause = 0.001
    while not attempt():
        if time.monotonic() >= deadline:
            raise LockTimeout
        time.sleep(pause)
        pause = min(pause * 1.2, LONGEST_PAUSE_SECONDS)
