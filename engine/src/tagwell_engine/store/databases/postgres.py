"""PostgreSQL: one writer for each namespace, and no state that outlasts a transaction."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg.errors import LockNotAvailable
from xxhash import xxh3_64_intdigest

from tagwell.contracts.errors import StoreError
from tagwell_engine.store.databases.database import Database, Session
from tagwell_engine.store.databases.pool import Pool
from tagwell_engine.store.databases.postgres_address import Address
from tagwell_engine.store.databases.postgres_session import Connection, PostgresSession
from tagwell_engine.store.databases.turns import LockTimeout, Turns

LOCK_TIMEOUT = 30
STORE_LOCK_ATTEMPT_SECONDS = 2
BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
BEGIN_WRITING = "BEGIN ISOLATION LEVEL READ COMMITTED"
# Every query is written for an index, whatever the statistics of a table that was lately small.
LOCAL_SETTINGS = (
    "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true), "
    "set_config('enable_bitmapscan', 'off', true), set_config('search_path', ?, true), "
    "set_config('lock_timeout', ?, true), set_config('application_name', ?, true)"
)
# A namespace's writer shares the store's lock, and has the namespace's to itself.
STORE_KEY = "hashtext('tagwell'), hashtext(current_schema())"
# The default search path starts with a schema named after the role, if one exists. A new one
# must not hide the store that is later on the path.
FIND_SCHEMA = """
    SELECT quote_ident(CASE WHEN current_schema() = current_user
                       THEN coalesce(nspname, current_schema()) ELSE current_schema() END),
           nspname IS NOT NULL, current_setting('server_encoding')
    FROM (SELECT to_regclass('tw_meta') AS meta) found
    LEFT JOIN pg_class c ON c.oid = meta LEFT JOIN pg_namespace n ON n.oid = relnamespace
"""
FIND_HOLDER = """
    SELECT pid, concat_ws(', ', nullif(application_name, ''), 'role ' || usename,
           'from ' || host(client_addr), state || ' for ' ||
           round(extract(epoch FROM clock_timestamp() - state_change)) || ' s')
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND database = datid AND datname = current_database()
    AND (objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ?
         OR objsubid = 2 AND classid = hashtext('tagwell')::oid
            AND objid = hashtext(current_schema())::oid AND (? OR mode = 'ExclusiveLock'))
    ORDER BY xact_start LIMIT 1
"""


class Postgres(Database):
    def __init__(self, location: str, lock_timeout: float | None) -> None:
        self._address = Address(location)
        self.label = self._address.label
        self._lock_timeout = LOCK_TIMEOUT if lock_timeout is None else lock_timeout
        self._turns = Turns()
        self._pool: Pool[Connection] = Pool(self.label)
        # A wrong address is reported at once. Only a server that has answered is waited for.
        with self._errors(), self._pool.lend(self._connect_at_once) as connection:
            ((schema, has_store, encoding),) = PostgresSession(connection).rows(FIND_SCHEMA)
        self._schema: str = schema or ""
        if encoding not in ("UTF8", "SQL_ASCII") and not has_store:
            self.close()
            raise StoreError(
                f"the database at {self.label} has the encoding {encoding}, which cannot hold all "
                "text; use one made with CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0"
            )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._errors(), self._transaction(BEGIN_READING, self._lock_timeout) as session:
            yield session

    @contextmanager
    def writing(self, namespace: str | None = None) -> Iterator[Session]:
        deadline = time.monotonic() + self._lock_timeout
        with self._errors():
            try:
                with (
                    self._turns.take(namespace, deadline),
                    self._transaction(BEGIN_WRITING, deadline - time.monotonic()) as session,
                ):
                    if namespace is None:
                        self._lock_store(session, deadline)
                    else:
                        session.execute(f"SELECT pg_advisory_xact_lock_shared({STORE_KEY})")
                        session.execute("SELECT pg_advisory_xact_lock(?)", self._key(namespace))
                    yield session
            except (LockTimeout, LockNotAvailable):
                raise self._timed_out(namespace) from None

    def identity(self) -> str:
        with self.reading() as session:
            session.end_with_next_read()
            identity: str = session.value(
                "SELECT concat_ws(' ', inet_server_addr(), inet_server_port(), oid, "
                "to_regclass('tw_meta')::oid) FROM pg_database WHERE datname = current_database()"
            )
        return identity

    def scrub(self) -> None:
        """The planner's statistics quote rows. Dead rows stay until a vacuum or `compact`."""
        with self._errors(), self._transaction(BEGIN_WRITING, self._lock_timeout) as session:
            if sampled := session.column(
                "SELECT DISTINCT tablename::text FROM pg_stats "
                "WHERE schemaname = current_schema() AND starts_with(tablename, 'tw_')"
            ):
                session.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(sampled)}")

    def compact(self) -> None:
        """CLUSTER does what VACUUM FULL does, but in a transaction, where its wait is bounded."""
        with self.reading() as session:
            keys = session.rows(
                "SELECT DISTINCT ON (indrelid) indrelid::regclass::text, "
                "indexrelid::regclass::text FROM pg_index WHERE indpred IS NULL "
                "AND indrelid::regclass::text IN (?*) ORDER BY indrelid, indisprimary DESC",
                session.tables(),
            )
        for table, key in keys:
            with self._errors(), self._transaction(BEGIN_WRITING, self._lock_timeout) as session:
                session.execute(f"CLUSTER {table} USING {key}")
        self.scrub()

    def size(self) -> int:
        with self.reading() as session:
            sql = "SELECT sum(pg_total_relation_size(name::regclass)) FROM unnest(?::text[]) name"
            return int(session.value(sql, session.tables()))

    def close(self) -> None:
        self._pool.close()

    def _connect_at_once(self) -> Connection:
        return Connection(self._address, patient=False)

    @contextmanager
    def _transaction(self, begin: str, lock_timeout: float) -> Iterator[PostgresSession]:
        with self._pool.lend(lambda: Connection(self._address, patient=True)) as connection:
            session = PostgresSession(connection)
            client = self._address.options.get("application_name", "tagwell")
            client += f" (process {os.getpid()} on {platform.node()})"
            session.execute(begin)
            session.execute(LOCAL_SETTINGS, self._schema, _milliseconds(lock_timeout), client)
            yield session
            session.commit()

    def _lock_store(self, session: PostgresSession, deadline: float) -> None:
        """Every namespace's writers queue behind a request for this lock, so it waits in spells."""
        set_timeout = "SELECT set_config('lock_timeout', ?, true)"
        session.execute("SAVEPOINT waiting")
        while True:
            spell = min(STORE_LOCK_ATTEMPT_SECONDS, deadline - time.monotonic())
            session.execute(set_timeout, _milliseconds(spell))
            with suppress(LockNotAvailable):
                session.rows(f"SELECT pg_advisory_xact_lock({STORE_KEY})")
                break
            if time.monotonic() >= deadline:
                raise LockTimeout
            session.rows("ROLLBACK TO waiting")
            time.sleep(max(0, min(spell, deadline - time.monotonic()) / 2))
        session.execute("RELEASE waiting")
        session.execute(set_timeout, _milliseconds(self._lock_timeout))

    def _key(self, namespace: str | None) -> int:
        return xxh3_64_intdigest(f"tagwell\0{self._schema}\0{namespace}".encode()) >> 1

    def _timed_out(self, namespace: str | None) -> StoreError:
        with self.reading() as session:
            holders = session.rows(FIND_HOLDER, self._key(namespace), namespace is None)
        what = self.label if namespace is None else f"the namespace {namespace!r} of {self.label}"
        message = f"waited {self._lock_timeout:g} s (lock_timeout) to write to {what}"
        for backend, client in holders:
            message += (
                f", which is locked by {client}; "
                f"if that client is stuck, SELECT pg_terminate_backend({backend}) ends its session"
            )
        return StoreError(message)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._address.failure(error) from None


def _milliseconds(seconds: float) -> str:
    """At least 1, because PostgreSQL takes 0 for no limit."""
    return str(max(1, round(seconds * 1000)))
