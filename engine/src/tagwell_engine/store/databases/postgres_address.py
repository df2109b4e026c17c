"""A PostgreSQL URL or connection string, read so that its password reaches no message."""

import re
from contextlib import suppress
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from tagwell.contracts.errors import StoreError
from tagwell_engine.store.databases.database import URL_SCHEME

# With a bare @ or / in a URL's password, libpq would take part of it for the host, and show it.
AMBIGUOUS_PASSWORD = re.compile(r"\w+://[^:/@?]*:[^?@/]*[@/][^?]*@")
PORTS = re.compile(r"[0-9,]*")


class Address:
    def __init__(self, text: str) -> None:
        self.options = _parse(text)
        host = self.options.get("host") or self.options.get("hostaddr", "")
        port = f":{self.options['port']}" if "port" in self.options else ""
        self.label = f"postgresql://{host}{port}/{self.options.get('dbname', '')}"

    def failure(self, error: psycopg.Error) -> StoreError:
        reason = " ".join((error.diag.message_primary or str(error)).split())
        for key in ("password", "sslpassword"):
            if password := self.options.get(key):
                reason = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", reason)
        return StoreError(f"the store at {self.label} failed: {reason}")


def _parse(text: str) -> dict[str, str]:
    """libpq's complaints quote the text, so they are not passed on."""
    is_url = URL_SCHEME.match(text)
    if not AMBIGUOUS_PASSWORD.match(text) and "\0" not in (unquote(text) if is_url else text):
        with suppress(psycopg.Error, ValueError):
            options = {key: str(value) for key, value in conninfo_to_dict(text).items()}
            # With no @ at all, a URL's password would be taken for the port.
            if PORTS.fullmatch(options.get("port", "")):
                return options
    if is_url:
        raise StoreError(
            "the PostgreSQL URL is not valid; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any @, / or % inside those parts percent-encoded, and only libpq's parameters"
        )
    raise StoreError(
        "the PostgreSQL connection string is not valid; write libpq's keywords, as in "
        "host=HOST dbname=DATABASE user=USER, with single quotes around a value that has spaces"
    )
