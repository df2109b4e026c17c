"""What every request must pass before a route sees it: its host, origin, token and limits."""

import asyncio
import re
from collections.abc import Collection
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from tagwell_server.http import limits
from tagwell_server.http.errors import Refusal
from tagwell_server.http.rate_limit import RateLimit
from tagwell_server.http.receiving import Bodies
from tagwell_server.tokens import Token, digest

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PORT = re.compile(r":\d+$")
# Browsers leave these out of an Origin.
DEFAULT_PORT = re.compile(r":(80|443)$")
# MCP clients look for OAuth under /.well-known, and use their own header once told there is none.
PUBLIC = re.compile(r"/(healthz|openapi\.json|sign-in|static/[\w.-]+|(mcp/)?\.well-known/.*)")
FOR_PROGRAMS = re.compile(r"/(v1|mcp|metrics|healthz|openapi\.json|\.well-known)(/|$)")
UPLOAD = re.compile(r"(/v1/namespaces/[^/]+)?/import")
LOOKUPS_AT_ONCE = 2


def is_for_programs(request: Request) -> bool:
    """Whether the path is one that answers in JSON and takes no cookie."""
    return bool(FOR_PROGRAMS.match(request.scope["path"]))


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies between its ports, so each server names its own."""
    return f"tagwell-{request.url.port}" if request.url.port else "tagwell"


class Gate:
    """Runs before the body is read, so a client without a token costs the server very little."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], rate_limit: int) -> None:
        self._app = app
        self._hosts = {_host_name(host) for host in hosts}
        self._authorities = {DEFAULT_PORT.sub("", host.lower()) for host in hosts}
        self._rate_limit = RateLimit(rate_limit)
        self._bodies = Bodies()
        self._lookups: WeakValueDictionary[str | None, asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routing on the undecoded path keeps the id `a%2Fhistory` apart from `a/history`.
        scope["path"] = scope["raw_path"].decode("latin-1")
        request = Request(scope, receive)
        self._check_host(request)
        self._check_origin(request)
        # Before the token is read: an erasure then either revokes it in time or stops its writes.
        with request.state.store.fence():
            return await self._admit(request, send)

    async def _admit(self, request: Request, send: Send) -> None:
        scope = request.scope
        is_upload = bool(UPLOAD.fullmatch(scope["path"]))
        if PUBLIC.fullmatch(scope["path"]):
            name, limit = "", limits.ANONYMOUS_BODY_BYTES
        else:
            token = request.state.token = await self._authenticate(request)
            self._rate_limit.spend(token.name)
            name, limit = token.name, limits.UPLOAD_BYTES if is_upload else limits.BODY_BYTES
        with self._bodies.reading(request, name, limit, in_memory=not is_upload) as limited:
            await self._app(scope, limited, send)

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
        if authority != request.headers["host"].lower() and authority not in self._authorities:
            raise Refusal(403, "requests from another site's pages are refused", "Origin")

    async def _authenticate(self, request: Request) -> Token:
        secret, session = _secret(request), _session(request)
        is_form = session and not secret and request.method not in ("GET", "HEAD")
        # Browsers send Origin with every POST, and `_check_origin` has compared it.
        if is_form and "origin" not in request.headers:
            raise Refusal(403, "a form must come from this server's own pages", "Origin")
        # A flood with one token queues here, and not for the threads that all tokens share.
        lookups = self._lookups.setdefault(secret or session, asyncio.Semaphore(LOOKUPS_AT_ONCE))
        async with lookups:
            return await asyncio.to_thread(current_token, request)


def current_token(request: Request) -> Token:
    """The request's token, if it is valid now. This blocks."""
    token: Token | None = None
    if secret := _secret(request):
        token = request.state.tokens.find(digest(secret))
    elif session := _session(request):
        token = request.state.sessions.token_of(session)
    if token:
        return token
    problem = "the token is unknown, revoked or expired" if secret else "a token is needed"
    advice = "send 'Authorization: Bearer TOKEN' with one from 'tagwell tokens create'"
    raise Refusal(401, f"{problem}; {advice}", "Authorization", {"WWW-Authenticate": "Bearer"})


def _secret(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _session(request: Request) -> str | None:
    return None if is_for_programs(request) else request.cookies.get(cookie_name(request))


def _host_name(authority: str) -> str:
    return PORT.sub("", authority.lower()).strip("[]")
