"""Metrics, spans and the log. Each names a request by its route's pattern, not by what it asked."""

import logging
import os
import re
import time
import uuid
from contextvars import ContextVar
from http import HTTPMethod

from opentelemetry import propagate, trace
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# With several workers, each keeps its figures in this folder and any of them can add them up.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
# A client's own id is echoed and logged only if it cannot be mistaken for other text there.
REQUEST_ID = re.compile(r"[\w.:;=/+|@-]{1,128}", re.ASCII)

log = logging.getLogger("tagwell_server.requests")
request_id: ContextVar[str] = ContextVar("request_id", default="-")
# It does nothing unless an OpenTelemetry SDK has been set up.
tracer = trace.get_tracer("tagwell_server")


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "tagwell_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        self._seconds = Histogram(
            "tagwell_http_request_duration_seconds",
            "Time from a request's start to the end of its reply.",
            ["method", "route"],
            buckets=BUCKETS,
            registry=self._registry,
        )

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def exposition(self) -> bytes:
        """Every worker's figures, in Prometheus's text format."""
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        workers = CollectorRegistry()
        MultiProcessCollector(workers)  # type: ignore[no-untyped-call]
        return generate_latest(workers)


class Monitor:
    """Middleware that gives each request an id, and counts, times, traces and logs it."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status, headers = time.perf_counter(), 500, Headers(scope=scope)
        given_id = headers.get("x-request-id", "")
        request_id.set(given_id if REQUEST_ID.fullmatch(given_id) else uuid.uuid4().hex)
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = request_id.get()
            await send(message)

        # An exception's message may quote a record, so none is put in the span.
        with tracer.start_as_current_span(
            method,
            propagate.extract(headers) if "traceparent" in headers else None,
            trace.SpanKind.SERVER,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                await self._app(scope, receive, send_and_note)
            finally:
                seconds, route = time.perf_counter() - start, _route(scope)
                self._metrics.observe(method, route, status, seconds)
                log.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)
                _describe(span, method, route, status)


def _route(scope: Scope) -> str:
    return "/mcp" if scope["path"] == "/mcp" else getattr(scope.get("route"), "path_format", "-")


def _describe(span: trace.Span, method: str, route: str, status: int) -> None:
    """The names are OpenTelemetry's conventions for HTTP servers."""
    span.update_name(f"{method} {route}")
    span.set_attributes(
        {
            "http.request.method": method,
            "http.route": route,
            "http.response.status_code": status,
            "http.response.header.x-request-id": [request_id.get()],
        }
    )
    if status >= 500:
        span.set_status(trace.StatusCode.ERROR)
