"""Turns a failed request into an error that names its cause and holds no secret."""

import json
import re
import socket
import ssl
from collections.abc import Iterator

import tagwell
from tagwell_llm.connection import URL_VARIABLE, Connection

MAX_DETAIL = 200
# OpenAI's type for every billing error, and the codes of servers that give no such type.
OUT_OF_QUOTA = re.compile("insufficient_quota|billing_hard_limit_reached|billing_not_active")
# Some servers quote a key with its middle hidden, which replacing the key would miss.
MASKED_KEY = re.compile(r"(?<![\w-])[\w-]++(?:\*{3,}+|\.{3})[\w-]++")
NETWORK_FAULTS = {
    ConnectionRefusedError: "nothing is listening there",
    socket.gaierror: "its host name was not found",
    ssl.SSLCertVerificationError: "its certificate is not trusted",
    ssl.SSLError: "it does not speak TLS; try http://",
}


class TransientError(tagwell.PluginError):
    """A failure that another attempt may not meet."""


class BusyError(TransientError):
    """A rate limit."""


class ServerError(TransientError):
    """The server failed on the request, which may be the request's fault."""


class PausedError(tagwell.PluginError):
    """A rate limit that lasts longer than the caller would wait."""


class AccountError(tagwell.PluginError):
    """A failure that every request will meet until someone mends the key or the bill."""


class BadRequestError(tagwell.PluginError):
    """The server does not take the request as it stands."""


class DeclinedError(tagwell.PluginError):
    """The model gives no answer for this text, and asking again would only cost more."""


def from_status(status: int, body: str, connection: Connection) -> tagwell.PluginError:
    """Return the error that an HTTP status and its body stand for."""
    answered = f"the endpoint answered {status}"
    explained = f"{answered}: {detail(body, connection)}"
    if status == 401:
        source = connection.key_source
        advice = f"check {source}" if connection.key else f"it wants a key, and {source} is not set"
        return AccountError(f"{answered}: {advice}")
    if status == 402 or OUT_OF_QUOTA.search(body):
        return AccountError(f"the account has no quota or credit left; {explained}")
    if connection.has_proxy and status in (403, 407, 502, 503, 504):
        explained += " (the request went through the environment's proxy)"
    if status in (408, 409, 429) or status >= 500:
        return {429: BusyError, 500: ServerError}.get(status, TransientError)(explained)
    if status == 404:
        advice = f"check the `model` setting, and whether {URL_VARIABLE} should end in /v1"
        return tagwell.PluginError(f"{explained} ({advice})")
    if "content_filter" in body:
        return DeclinedError(f"the endpoint's content filter blocked the text; {explained}")
    if "response_format" in body or "json_schema" in body:
        explained += " (set `structured: false` if it takes no JSON schema)"
    return (BadRequestError if status in (400, 413, 422) else tagwell.PluginError)(explained)


def from_transport(error: BaseException, connection: Connection) -> TransientError:
    """The transport's errors share no public base class, and their text can quote headers."""
    causes = list(_causes(error))
    reasons = (
        reason
        for kind, reason in NETWORK_FAULTS.items()
        if any(isinstance(cause, kind) for cause in causes)
    )
    peer = f"the environment's proxy for {URL_VARIABLE}" if connection.has_proxy else URL_VARIABLE
    reason = next(reasons, type(error.__cause__ or error).__name__)
    return TransientError(f"the connection to {peer} failed ({reason})")


def detail(body: str, connection: Connection) -> str:
    """Return the start of the server's own explanation, without the key."""
    try:
        body = str(json.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        body = body.strip()
    if connection.key:
        body = body.replace(connection.key.get_secret_value(), "[key]")
    return " ".join(MASKED_KEY.sub("[key]", body[: 2 * MAX_DETAIL]).split())[:MAX_DETAIL]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
