"""Requests to an OpenAI-compatible server, within bounds on time, size and concurrency."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

import pydantic

import tagwell
from tagwell_llm import errors
from tagwell_llm.connection import Connection, connect
from tagwell_llm.errors import AccountError, PausedError, TransientError

if TYPE_CHECKING:
    import openai

MIB = 2**20
DEFAULT_PAUSE = 1.0
LONGEST_PAUSE = 3600.0
ACCOUNT_PAUSE = 60.0

# Picks one of the client's APIs, such as `client.embeddings`.
Api = Callable[["openai.OpenAI"], Any]


def pause_asked(headers: Mapping[str, str]) -> float | None:
    """Read retry-after-ms, or else Retry-After, which holds seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if headers.get(name, "").replace(".", "", 1).isdecimal():
            return min(float(headers[name]) * unit, LONGEST_PAUSE)
    if date := parsedate_tz(headers.get("retry-after", "")):
        return min(mktime_tz(date) - time.time(), LONGEST_PAUSE)
    return None


class Endpoint:
    """The server that the environment names. All of a plugin's threads share one.

    Args:
        concurrency: The most requests open at once.
        timeout: Seconds for one request, and the longest wait for a rate limit to end.
        key: Replaces the environment's key.
    """

    def __init__(self, concurrency: int, timeout: float, key: pydantic.SecretStr | None) -> None:
        self._timeout = timeout
        self._key = key
        self._slots = threading.Semaphore(concurrency)
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._paused_until = -math.inf
        self._account_problem = ""
        self._account_problem_until = -math.inf

    def post(self, api: Api, request: dict[str, Any], most_mib: int, *, wait: bool = True) -> bytes:
        """Send one request, and return the reply's body. Without `wait`, a rate limit fails it."""
        connection = self._connect()
        with self._slots:
            self._wait_out_pause(self._timeout if wait else 0)
            return self._post(connection, api, request, most_mib)

    def detail(self, said: str | bytes) -> str:
        """The start of what the server said, without the key."""
        text = said if isinstance(said, str) else said.decode(errors="replace")
        return errors.detail(text, self._connect())

    def _connect(self) -> Connection:
        with self._lock:
            self._connection = self._connection or connect(self._key)
            return self._connection

    def _wait_out_pause(self, longest: float) -> None:
        if time.monotonic() < self._account_problem_until:
            raise AccountError(self._account_problem)
        pause = self._paused_until - time.monotonic()
        if pause > longest:
            raise PausedError(f"the endpoint is rate-limited for another {pause:.0f} s")
        time.sleep(max(pause, 0))

    def _post(
        self, connection: Connection, api: Api, request: dict[str, Any], most_mib: int
    ) -> bytes:
        import openai

        # The client's own timeout is for each read, so a reply that trickles would never meet it.
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with api(connection.client).with_streaming_response.create(
                **request, timeout=self._timeout
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > most_mib * MIB:
                        raise tagwell.PluginError(
                            f"the endpoint's reply is larger than {most_mib} MiB"
                        )
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except openai.APIStatusError as error:
            failure = errors.from_status(error.status_code, error.response.text, connection)
            self._hold_back(failure, error.status_code, error.response.headers)
            raise failure from None
        except tagwell.PluginError:
            raise
        except Exception as error:
            if time.monotonic() > deadline:
                raise TransientError(
                    f"the endpoint gave no full reply in {self._timeout:g} s"
                ) from None
            raise errors.from_transport(error, connection) from None
        return bytes(body)

    def _hold_back(self, failure: Exception, status: int, headers: Mapping[str, str]) -> None:
        """Keep every thread from sending requests that would fail in the same way."""
        now, pause = time.monotonic(), pause_asked(headers)
        with self._lock:
            if isinstance(failure, AccountError):
                self._account_problem = str(failure)
                self._account_problem_until = now + ACCOUNT_PAUSE
            elif status == 429 or (status == 503 and pause is not None):
                until = now + (DEFAULT_PAUSE if pause is None else pause)
                self._paused_until = max(self._paused_until, until)
