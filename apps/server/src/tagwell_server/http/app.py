"""The ASGI application: its middleware, its routes, and the store that it keeps open."""

import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import tagwell
from tagwell_server import explorer
from tagwell_server.http import limits, routes
from tagwell_server.http.errors import log, refusal_for
from tagwell_server.http.gate import Gate, is_for_programs
from tagwell_server.http.monitoring import Metrics, Monitor
from tagwell_server.http.remote_mcp import RemoteMCP
from tagwell_server.http.scheduling import Scheduler
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.server import Options
from tagwell_server.sessions import Sessions
from tagwell_server.tokens import Tokens

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Under `no-referrer`, a browser would send the explorer's own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Settings:
    """What each worker is told. `hosts` are the names it answers to, beside its own address."""

    store: str | None
    profile: str | None
    hosts: tuple[str, ...]
    rate_limit: int
    mcp: Options


def create_app(settings: Settings, on_stopping: Callable[[], None]) -> FastAPI:
    metrics, notices = Metrics(), Notices()
    remote_mcp = RemoteMCP(settings.mcp, notices)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
        notices.listen()
        with (
            tagwell.Store(settings.store, profile=settings.profile) as store,
            closing(Scheduler(store)) as scheduler,
        ):
            async with remote_mcp.manager.run():
                yield {
                    "store": store,
                    "scheduler": scheduler,
                    "tokens": Tokens(store),
                    "sessions": Sessions(store),
                    "metrics": metrics,
                }
                on_stopping()

    app = FastAPI(
        title="Tagwell",
        summary="A memory store for agents that derives its own tags.",
        version=tagwell.__version__,
        lifespan=lifespan,
        middleware=[
            Middleware(Monitor, metrics),
            Middleware(Responder),
            Middleware(Gate, settings.hosts, settings.rate_limit),
        ],
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
        generate_unique_id_function=routes.operation_id,
        redirect_slashes=False,
        form_limits={"max_part_size": limits.BODY_BYTES},
        # FastAPI exports spans where the OTEL_ variables say. Its own would hold the URL, and its
        # logs an exception's message, so only those of `Monitor` are made.
        telemetry={
            "auto_configure": True,
            "exclude": lambda _: True,
            "metrics": False,
            "logs": False,
        },
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    routes.install(app)
    app.router.routes.append(Route("/mcp", remote_mcp))
    explorer.install(app)
    return app


class Responder:
    """Middleware that answers any exception with a refusal, and adds the security headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if scope["type"] != "http":
                raise
            response = await _refuse(Request(scope), error)
            if not started:
                await response(scope, receive, send_with_headers)


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = refusal_for(error, getattr(request.state, "token", None))
    if is_for_programs(request):
        return JSONResponse(refusal.to_json(), refusal.status, refusal.headers)
    return explorer.refusal_page(request, refusal)
