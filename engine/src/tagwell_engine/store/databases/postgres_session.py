"""PostgreSQL's connections and transactions. Statements are pipelined, to save round trips."""

import itertools
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any, ClassVar

import psycopg
from psycopg.pq import TransactionStatus

from tagwell.contracts.errors import StoreError
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.databases.postgres_address import Address

RECONNECT_SECONDS = 15
ROWS_WORTH_A_COPY = 200
ROWS_PER_FETCH = 100
MOST_ROWS_QUEUED = 1000


class Connection:
    """A connection that can be made again, after a restart or an idle server's sleep.

    It stays in pipeline mode. Leaving that mode sends a message after the transaction's end,
    for which PgBouncer would hold a server connection.
    """

    def __init__(self, address: Address, *, patient: bool) -> None:
        self._address = address
        self._pipelining = ExitStack()
        self.process = os.getpid()
        if patient:
            self._connect_patiently()
        else:
            self._connect()

    def reconnect(self) -> None:
        self.close()
        self._connect_patiently()

    def run(self, statements: Sequence["Statement"]) -> None:
        """One round trip."""
        try:
            for statement in statements:
                statement.cursor = cursor = self.driver.cursor(binary=True)
                if len(statement.parameters) == 1:
                    cursor.execute(statement.sql, statement.parameters[0])
                else:
                    cursor.executemany(statement.sql, statement.parameters)
        except psycopg.Error:
            with suppress(psycopg.Error):
                self._pipeline.sync()
            raise
        except BaseException:
            # After Ctrl-C, say, nobody knows how much of the queue was sent.
            self.close()
            raise
        self._pipeline.sync()

    def copy(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        self._pipelining.close()
        try:
            with self.driver.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
                for row in rows:
                    copy.write_row(row)
        finally:
            with suppress(psycopg.Error):
                self._start_pipeline()

    def recycle(self) -> bool:
        status = self.driver.info.transaction_status
        if status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            with suppress(psycopg.Error):
                self.driver.rollback()
        return self.driver.info.transaction_status == TransactionStatus.IDLE

    def close(self) -> None:
        self.driver.close()
        with suppress(psycopg.Error):
            self._pipelining.close()

    def _start_pipeline(self) -> None:
        self._pipeline = self._pipelining.enter_context(self.driver.pipeline())

    def _connect(self) -> None:
        defaults = {} if "PGCONNECT_TIMEOUT" in os.environ else {"connect_timeout": 10}
        options: dict[str, Any] = {**defaults, **self._address.options, "client_encoding": "UTF8"}
        self.driver = driver = psycopg.connect(**options, autocommit=True)
        try:
            # A pooler such as PgBouncer announces a process id of its own. Behind one, the next
            # transaction may get another session, which would lack our prepared statements.
            if driver.execute("SELECT pg_backend_pid()").fetchone() != (driver.info.backend_pid,):
                driver.prepare_threshold = None
            self._start_pipeline()
        except BaseException:
            self.close()
            raise

    def _connect_patiently(self) -> None:
        deadline = time.monotonic() + RECONNECT_SECONDS
        while True:
            try:
                self._connect()
                return
            except psycopg.OperationalError as error:
                if time.monotonic() >= deadline:
                    failure = self._address.failure(error)
                    raise StoreError(f"no connection in {RECONNECT_SECONDS} s: {failure}") from None
            time.sleep(0.25)


class Statement:
    """A queued statement. Iterating it sends the queue, and gives its rows."""

    def __init__(self, session: "PostgresSession", sql: str, rows: Sequence[Sequence[Any]]) -> None:
        self._session = session
        self.sql = _translated(sql)
        self.parameters = rows
        self.cursor: psycopg.Cursor[Any] | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.cursor is None:
            self._session.send()
        assert self.cursor is not None, "the result was read after its transaction failed"
        return iter(self.cursor.fetchall() if self.cursor.rownumber is not None else ())


class PostgresSession(Session):
    types: ClassVar = {"text": 'TEXT COLLATE "C"', "blob": "BYTEA", "clustered": ""}
    concurrent_writers = True

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._queue: list[Statement] = []
        self._queued_rows = 0
        self._cursors = itertools.count()
        self._begun = self._ending = self._ended = False

    def execute(self, sql: str, *values: Any) -> Statement:
        return self._enqueue(sql, [values])

    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self._enqueue(sql, list(rows))

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        cursor = f"stream{next(self._cursors)}"
        self.execute(f"DECLARE {cursor} NO SCROLL CURSOR FOR {sql}", *values)
        while len(rows := self.rows(f"FETCH {ROWS_PER_FETCH} FROM {cursor}")) == ROWS_PER_FETCH:
            yield from rows
        self.execute(f"CLOSE {cursor}")
        yield from rows

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        if len(rows) < ROWS_WORTH_A_COPY:
            super().insert(table, rows)
            return
        self.send()
        self._connection.copy(table, rows)

    def tables(self) -> list[str]:
        return self.column(
            "SELECT tablename::text FROM pg_tables "
            "WHERE schemaname = current_schema() AND starts_with(tablename, 'tw_')"
        )

    def namespaced_tables(self) -> list[str]:
        return self.column(
            "SELECT attrelid::regclass::text FROM pg_attribute "
            "WHERE attrelid = ANY(?::text[]::regclass[]) AND attname = 'ns'",
            self.tables(),
        )

    def note_growth(self) -> None:
        self.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(self.tables())}")

    def end_with_next_read(self) -> None:
        self._ending = True

    def commit(self) -> None:
        if not self._ended:
            # Alone, the first round trip can be repeated if the connection turns out to be dead.
            if not self._begun:
                self.send()
            self._ending = True
            self.send()

    def send(self) -> None:
        """Run the queue, in one round trip."""
        if self._connection.process != os.getpid():
            raise StoreError(
                "this transaction belongs to the process that this one was forked from"
            )
        if self._ending and not self._ended:
            self._queue.append(Statement(self, "COMMIT", [()]))
            self._ended = True
        queue, self._queue, self._queued_rows = self._queue, [], 0
        first, self._begun = not self._begun, True
        try:
            self._connection.run(queue)
        except psycopg.Error:
            if not (first and self._connection.driver.broken):
                raise
            self._connection.reconnect()
            self._connection.run(queue)

    def _enqueue(self, sql: str, rows: Sequence[Sequence[Any]]) -> Statement:
        assert not self._ended, "a statement came after end_with_next_read() and its read"
        self._queue.append(statement := Statement(self, sql, rows))
        self._queued_rows += len(rows)
        if self._queued_rows >= MOST_ROWS_QUEUED and not self._ending:
            self.send()
        return statement


@lru_cache(maxsize=512)
def _translated(sql: str) -> bytes:
    return sql.replace("%", "%%").replace("IN (?*)", "= ANY(?)").replace("?", "%s").encode()
