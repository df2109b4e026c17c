"""One chat request, within bounds on time, size and concurrency."""

import math
import threading
import time
from collections import Counter
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

import pydantic

import tagwell
from tagwell_llm import errors
from tagwell_llm.connection import URL_VARIABLE, Connection, connect
from tagwell_llm.errors import AccountError, DeclinedError, TransientError

MAX_REPLY_BYTES = 1024 * 1024
DEFAULT_PAUSE = 1.0
LONGEST_PAUSE = 3600.0
ACCOUNT_PAUSE = 60.0
NOT_A_COMPLETION = f"the endpoint's reply is not a chat completion: check {URL_VARIABLE}"


class Answer(NamedTuple):
    text: str
    is_cut_short: bool
    """Whether the model was stopped by the limit on tokens."""


class _Message(pydantic.BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(pydantic.BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(pydantic.BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


def pause_asked(headers: Mapping[str, str]) -> float | None:
    """Read retry-after-ms, or else Retry-After, which holds seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if headers.get(name, "").replace(".", "", 1).isdecimal():
            return min(float(headers[name]) * unit, LONGEST_PAUSE)
    if date := parsedate_tz(headers.get("retry-after", "")):
        return min(mktime_tz(date) - time.time(), LONGEST_PAUSE)
    return None


class Endpoint:
    """The server that the environment names. All of a plugin's threads share one."""

    def __init__(self, concurrency: int, timeout: float, key: pydantic.SecretStr | None) -> None:
        self.usage: Counter[str] = Counter()
        self._timeout = timeout
        self._key = key
        self._slots = threading.Semaphore(concurrency)
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._paused_until = -math.inf
        self._account_problem = ""
        self._account_problem_until = -math.inf

    def complete(self, request: dict[str, Any]) -> Answer:
        """Send one chat completion request, and return the model's answer."""
        with self._lock:
            connection = self._connection = self._connection or connect(self._key)
        with self._slots:
            self._wait_out_pause()
            body = self._post(connection, request)
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            raise TransientError(NOT_A_COMPLETION) from None
        with self._lock:
            self.usage.update({name: count or 0 for name, count in completion.usage or ()})
        if completion.error:  # Some gateways send an error with the status 200.
            reason = errors.detail(body.decode(errors="replace"), connection)
            raise TransientError(f"the endpoint reported an error: {reason}")
        if not completion.choices:
            raise TransientError(NOT_A_COMPLETION)
        return _answer_of(completion.choices[0], connection)

    def _wait_out_pause(self) -> None:
        if time.monotonic() < self._account_problem_until:
            raise AccountError(self._account_problem)
        pause = self._paused_until - time.monotonic()
        if pause > self._timeout:
            raise tagwell.PluginError(f"the endpoint is rate-limited for another {pause:.0f} s")
        time.sleep(max(pause, 0))

    def _post(self, connection: Connection, request: dict[str, Any]) -> bytes:
        import openai

        # The client's own timeout is for each read, so a reply that trickles would never meet it.
        deadline = time.monotonic() + self._timeout
        body = b""
        try:
            with connection.client.chat.completions.with_streaming_response.create(
                **request, timeout=self._timeout
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise tagwell.PluginError("the endpoint's reply is larger than 1 MiB")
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
        return body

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


def _answer_of(choice: _Choice, connection: Connection) -> Answer:
    if choice.message.refusal:
        raise DeclinedError(
            f"the model refused: {errors.detail(choice.message.refusal, connection)}"
        )
    if choice.finish_reason == "content_filter":
        raise DeclinedError("the endpoint's content filter withheld the reply")
    return Answer(choice.message.content or "", choice.finish_reason == "length")
