"""What every request must pass before a route sees it: its host, origin, token and size."""

import asyncio
import re
from collections.abc import Collection

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagwell_server.http import limits
from tagwell_server.http.errors import Refusal
from tagwell_server.tokens import Token, digest

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PORT = re.compile(r":\d+$")
PUBLIC = re.compile(r"/(healthz|openapi\.json|sign-in|static/[\w.-]+)")
FOR_PROGRAMS = re.compile(r"/(v1|mcp|metrics|healthz|openapi\.json)(/|$)")
UPLOAD = re.compile(r"(/v1/namespaces/[^/]+)?/import")


def is_for_programs(request: Request) -> bool:
    """Whether the path is one that answers in JSON and takes no cookie."""
    return bool(FOR_PROGRAMS.match(request.scope["path"]))


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies between its ports, so each server names its own."""
    return f"tagwell-{request.url.port}" if request.url.port else "tagwell"


class Gate:
    """Runs before the body is read, so a client without a token costs the server very little."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = {_host_name(host) for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routing on the undecoded path keeps the id `a%2Fhistory` apart from `a/history`.
        scope["path"] = scope["raw_path"].decode("latin-1")
        request = Request(scope)
        self._check_host(request)
        self._check_origin(request)
        if PUBLIC.fullmatch(scope["path"]):
            limit = limits.ANONYMOUS_BODY_BYTES
        else:
            request.state.token = await _authenticate(request)
            limit = limits.UPLOAD_BYTES if UPLOAD.fullmatch(scope["path"]) else limits.BODY_BYTES
        return await self._app(scope, _limited(request, receive, limit), send)

    def _check_host(self, request: Request) -> None:
        """Stops DNS rebinding, where another site's name is made to point at this server."""
        name = _host_name(request.headers.get("host", ""))
        own_address, _ = request.scope["server"]
        if name not in (*LOOPBACK, own_address, *self._hosts):
            advice = "start the server with --allow-host if that is its name"
            raise Refusal(421, f"this server is not {name[:80]!r}; {advice}", "Host")

    def _check_origin(self, request: Request) -> None:
        if (origin := request.headers.get("origin")) is None:
            return
        authority = origin.lower().partition("://")[2]
        # A proxy may replace the Host header, so a name given with --allow-host passes too.
        if authority != request.headers["host"].lower() and authority not in self._hosts:
            raise Refusal(403, "requests from another site's pages are refused", "Origin")


async def _authenticate(request: Request) -> Token:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    session = None if is_for_programs(request) else request.cookies.get(cookie_name(request))
    token: Token | None = None
    if scheme.lower() == "bearer":
        token = await asyncio.to_thread(request.state.tokens.find, digest(secret.strip()))
    elif session:
        # Browsers send Origin with every POST, and `_check_origin` has compared it.
        if request.method not in ("GET", "HEAD") and "origin" not in request.headers:
            raise Refusal(403, "a form must come from this server's own pages", "Origin")
        token = await asyncio.to_thread(request.state.sessions.token_of, session)
    if token:
        return token
    problem = "the token is unknown or revoked" if secret else "a token is needed"
    advice = "send 'Authorization: Bearer TOKEN' with one from 'tagwell tokens create'"
    raise Refusal(401, f"{problem}; {advice}", "Authorization", {"WWW-Authenticate": "Bearer"})


def _limited(request: Request, receive: Receive, limit: int) -> Receive:
    """Refuses a body that is too large by its declared length, or else as it arrives."""
    received = 0

    def check(size: int) -> None:
        if size > limit:
            # FastAPI reports any other kind of exception as a body that it could not parse.
            raise HTTPException(413, f"the body is larger than the limit of {limit:,} bytes")

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return receive_within_limit


def _host_name(authority: str) -> str:
    return PORT.sub("", authority.lower()).strip("[]")
