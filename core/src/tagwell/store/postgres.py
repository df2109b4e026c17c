"""PostgreSQL, through a pool of connections that outlives a restart of the server."""

import itertools
import logging
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Any, ClassVar
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from tagwell.contracts.errors import StoreError
from tagwell.store.database import Database, Session

Connection = psycopg.Connection[Any]

WAIT_SECONDS = 15
ROWS_WORTH_A_COPY = 16
TABLES_WITH_TEXT = ["tw_records", "tw_history", "tw_derivations", "tw_failures", "tw_links"]
PASSWORD = re.compile(r"://[^:/@]*:(.*)@", re.DOTALL)
PORTS = re.compile(r"[0-9,]*")
# Every query is written for an index, whatever the statistics of a table that was lately small.
SETTINGS = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off"
BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
BEGIN_WRITING = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    "SELECT pg_advisory_xact_lock(hashtext('tagwell'), hashtext(current_schema()))"
)

# The pool logs each dead connection that it replaces; a call that cannot recover raises anyway.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


@lru_cache(maxsize=512)
def _translated(sql: str) -> bytes:
    return sql.replace("IN (?*)", "= ANY(?)").replace("?", "%s").encode()


class PostgresSession(Session):
    types: ClassVar = {"text": 'TEXT COLLATE "C"', "blob": "BYTEA"}

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._cursors = itertools.count()

    def execute(self, sql: str, *values: Any) -> Iterable[Any]:
        cursor = self._connection.execute(_translated(sql), values, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        with self._connection.cursor(f"stream{next(self._cursors)}", binary=True) as cursor:
            yield from cursor.execute(_translated(sql), values)

    def execute_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if len(rows) == 1:
            self.execute(sql, *rows[0])
        elif rows:
            self._connection.cursor().executemany(_translated(sql), rows)

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        if len(rows) < ROWS_WORTH_A_COPY:
            super().insert(table, rows)
            return
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def tables(self) -> list[str]:
        return self.column(
            "SELECT tablename::text FROM pg_tables "
            "WHERE schemaname = current_schema() AND starts_with(tablename, 'tw_')"
        )

    def note_growth(self) -> None:
        self.execute("ANALYZE (SKIP_LOCKED) tw_records, tw_derivations, tw_intervals")


class Postgres(Database):
    def __init__(self, url: str) -> None:
        options = _parse(url)
        host = ":".join(options[key] for key in ("host", "port") if key in options)
        self.label = f"postgresql://{host}/{options.get('dbname', '')}"
        self._passwords = [options[key] for key in ("password", "sslpassword") if options.get(key)]
        arguments: dict[str, Any] = {"connect_timeout": 10, **options, "client_encoding": "utf8"}
        with self._errors():
            # The pool would only time out, without the reason.
            psycopg.connect(**arguments).close()
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            kwargs={**arguments, "autocommit": True},
            configure=_configure,
            min_size=1,
            max_size=16,
            timeout=WAIT_SECONDS,
            reconnect_timeout=WAIT_SECONDS,
            open=True,
        )
        self._writer = threading.Lock()

    def reading(self) -> AbstractContextManager[Session]:
        return self._transaction(BEGIN_READING)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        # Threads wait here, or each would hold a connection while it waits and leave none to read.
        with self._writer, self._transaction(BEGIN_WRITING) as session:
            yield session

    def claim(self) -> None:
        """The server's settings are its administrator's."""

    def scrub(self) -> None:
        """The planner's statistics quote rows. Dead rows are the server's to vacuum."""
        with self._transaction("BEGIN") as session:
            sampled = session.column(
                "SELECT DISTINCT tablename::text FROM pg_stats "
                "WHERE schemaname = current_schema() AND tablename IN (?*) ORDER BY 1",
                TABLES_WITH_TEXT,
            )
            for table in sampled:
                session.execute(f"ANALYZE {table}")

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        if self._pool.closed:
            raise StoreError(f"the store at {self.label} is closed")
        with self._errors():
            try:
                connection = self._begin(begin)
            except psycopg.OperationalError:
                # A restart has cut every idle connection. Nothing was done yet, so begin again.
                self._pool.check()
                connection = self._begin(begin)
            try:
                yield PostgresSession(connection)
                connection.commit()
            finally:
                self._release(connection)

    def _begin(self, begin: str) -> Connection:
        try:
            connection = self._pool.getconn()
        except PoolTimeout:
            raise StoreError(
                f"the store at {self.label} gave no connection in {WAIT_SECONDS} s; "
                "its server may be down"
            ) from None
        try:
            connection.execute(begin.encode(), prepare=False)
        except BaseException:
            self._release(connection)
            raise
        return connection

    def _release(self, connection: Connection) -> None:
        with suppress(psycopg.Error):
            connection.rollback()
        self._pool.putconn(connection)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            reason = " ".join((error.diag.message_primary or str(error)).split())
            for password in self._passwords:
                reason = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", reason)
            raise StoreError(f"the store at {self.label} failed: {reason}") from None


def _configure(connection: Connection) -> None:
    connection.execute(SETTINGS)


def _parse(url: str) -> dict[str, str]:
    """libpq's complaints about a URL quote it, so they are not passed on."""
    password = PASSWORD.search(url)
    # With a bare @ or / in the password, part of it would be taken, and shown, as the host.
    if not (password and re.search("[@/]", password[1])) and "\0" not in unquote(url):
        with suppress(psycopg.Error, ValueError):
            options = {key: str(value) for key, value in conninfo_to_dict(url).items()}
            # With no @ at all, the password would be taken for the port.
            if PORTS.fullmatch(options.get("port", "")):
                return options
    raise StoreError(
        "the PostgreSQL URL is not valid; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % inside those parts percent-encoded"
    )
