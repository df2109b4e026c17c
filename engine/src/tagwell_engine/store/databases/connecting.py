"""From the name of a store to its database."""

import os
import re

from tagwell.contracts.errors import InputError, StoreError
from tagwell.contracts.extras import install_advice
from tagwell.contracts.paths import checked_path
from tagwell_engine.store.databases.database import URL_SCHEME, Database

Location = str | os.PathLike[str]

CONNECTION_STRING = re.compile(
    r"(?=\s*\w+\s*=)(?:.*\s)?"
    r"(?:host|hostaddr|port|dbname|user|password|passfile|service|options|sslmode)\s*=",
    re.DOTALL,
)
# Such as user=42/memory.db.
PATH_IN_A_FOLDER = re.compile(r"[^\s/]+/\S*\.(?:db|sqlite3?)")
LONGEST_LOCK_TIMEOUT = 86_400


def is_server(text: str) -> bool:
    """Whether it is a URL or one of libpq's connection strings, and not a file's path."""
    if URL_SCHEME.match(text):
        return True
    if not CONNECTION_STRING.match(text) or PATH_IN_A_FOLDER.fullmatch(text):
        return False
    return not os.path.isfile(text)  # noqa: PTH113


def connect(
    location: Location, *, read_only: bool, create: bool, lock_timeout: float | None = None
) -> Database:
    """`lock_timeout` bounds each wait for another writer. None takes the database's default."""
    if lock_timeout is not None and not (
        isinstance(lock_timeout, int | float) and 0 <= lock_timeout <= LONGEST_LOCK_TIMEOUT
    ):
        raise InputError(f"lock_timeout must be from 0 to {LONGEST_LOCK_TIMEOUT:,} seconds")
    text = checked_path(location, "a store")
    scheme = URL_SCHEME.match(text)
    if (scheme and scheme[1] not in ("postgresql", "postgres")) or not text.strip():
        given = f"a {scheme[1]}:// URL" if scheme else "empty"
        raise StoreError(f"a store is a file's path or a postgresql:// URL, not {given}")
    if is_server(text):
        try:
            from tagwell_engine.store.databases.postgres import Postgres
        except ImportError:
            raise StoreError(f"psycopg is not installed; {install_advice('postgres')}") from None
        return Postgres(text.strip(), lock_timeout)
    from tagwell_engine.store.databases.sqlite import Sqlite

    return Sqlite(text, lock_timeout, read_only=read_only, create=create)
