"""One chat request, within bounds on time, size and concurrency, whose errors hold no secret."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

import pydantic

import tagwell

if TYPE_CHECKING:
    import openai

URL_VARIABLE = "OPENAI_BASE_URL"
KEY_VARIABLE = "OPENAI_API_KEY"
# The client insists on a key, and local servers want none.
NO_KEY = "not-set"
MAX_REPLY_BYTES = 1024 * 1024
MAX_DETAIL = 200
DEFAULT_PAUSE = 1.0
LONGEST_PAUSE = 3600.0
NO_ENDPOINT = f"set {URL_VARIABLE} to an OpenAI-compatible server, such as http://localhost:8080/v1"
NOT_A_COMPLETION = f"the endpoint's reply is not a chat completion: check {URL_VARIABLE}"


class TransientError(tagwell.PluginError):
    """A failure that another attempt may not meet."""


class _Message(pydantic.BaseModel):
    content: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message


class _Usage(pydantic.BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(pydantic.BaseModel):
    choices: list[_Choice] = pydantic.Field(min_length=1)
    usage: _Usage | None = None


def pause_asked(headers: Mapping[str, str]) -> float:
    """Read Retry-After, which holds seconds or a date."""
    asked = headers.get("retry-after", "")
    if asked.replace(".", "", 1).isdecimal():
        return min(float(asked), LONGEST_PAUSE)
    if date := parsedate_tz(asked):
        return min(mktime_tz(date) - time.time(), LONGEST_PAUSE)
    return DEFAULT_PAUSE


class Endpoint:
    """The server that the environment names. All of a plugin's threads share one."""

    def __init__(self, concurrency: int, timeout: float) -> None:
        self.usage: Counter[str] = Counter()
        self._timeout = timeout
        self._slots = threading.Semaphore(concurrency)
        self._lock = threading.Lock()
        self._client: openai.OpenAI | None = None
        self._paused_until = -math.inf

    def complete(self, request: dict[str, Any]) -> str:
        """Send one chat completion request, and return the text of its reply."""
        with self._lock:
            client = self._client = self._client or connect()
        with self._slots:
            self._wait_out_pause()
            body = self._post(client, request)
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            raise TransientError(NOT_A_COMPLETION) from None
        with self._lock:
            self.usage.update(dict(completion.usage or ()))
        return completion.choices[0].message.content or ""

    def _wait_out_pause(self) -> None:
        pause = self._paused_until - time.monotonic()
        if pause > self._timeout:
            raise tagwell.PluginError(f"the endpoint is rate-limited for another {pause:.0f} s")
        time.sleep(max(pause, 0))

    def _post(self, client: "openai.OpenAI", request: dict[str, Any]) -> bytes:
        import openai

        # The client's own timeout is for each read, so a reply that trickles would never meet it.
        deadline = time.monotonic() + self._timeout
        body = b""
        try:
            with client.chat.completions.with_streaming_response.create(
                **request, timeout=self._timeout
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise tagwell.PluginError("the endpoint's reply is larger than 1 MiB")
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except openai.APIStatusError as error:
            raise self._refusal(error, client.api_key) from None
        except tagwell.PluginError:
            raise
        except Exception as error:
            # The transport's errors share no public base class, and their text can quote headers.
            if time.monotonic() > deadline:
                raise TransientError(
                    f"the endpoint gave no full reply in {self._timeout:g} s"
                ) from None
            cause = type(error.__cause__ or error).__name__
            raise TransientError(f"the connection to {URL_VARIABLE} failed ({cause})") from None
        return body

    def _refusal(self, error: "openai.APIStatusError", key: str) -> tagwell.PluginError:
        status = error.status_code
        if status in (401, 403):
            # Some servers quote part of the key, which no replacement would find.
            return tagwell.PluginError(f"the endpoint answered {status}: check {KEY_VARIABLE}")
        if status == 429:
            until = time.monotonic() + pause_asked(error.response.headers)
            with self._lock:
                self._paused_until = max(self._paused_until, until)
        detail = error.response.text.replace(key, "[key]")[:MAX_DETAIL]
        kind = TransientError if status in (408, 429) or status >= 500 else tagwell.PluginError
        return kind(f"the endpoint answered {status}: {detail}")


def connect() -> "openai.OpenAI":
    url = os.environ.get(URL_VARIABLE, "").strip()
    key = os.environ.get(KEY_VARIABLE, "").strip() or NO_KEY
    # Left to itself the client would send the records to OpenAI, which the user never chose.
    if not url.startswith(("http://", "https://")):
        raise tagwell.PluginError(NO_ENDPOINT)
    if not (key.isascii() and key.isprintable()):
        raise tagwell.PluginError(f"{KEY_VARIABLE} holds characters that no key has")
    # Importing openai takes longer than a whole search.
    import openai

    try:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=0)
    except Exception as error:
        # Its text would quote the URL, which can hold a password.
        raise tagwell.PluginError(
            f"no client can be made for {URL_VARIABLE} ({type(error).__name__})"
        ) from None
