"""The state of the store and of the server."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import IN_NAMESPACE, Readable, authorize, visible_namespaces
from tagwell_server.http.bodies import reply

router = APIRouter(tags=["service"])
public = APIRouter(tags=["service"])


@public.get("/healthz", response_model=schemas.Health, openapi_extra={"security": []})
async def health() -> Response:
    """Whether the server is up. It sends no query, so an idle database can sleep."""
    return reply({"status": "ok"})


@router.get("/v1/namespaces", response_model=schemas.Page[schemas.NamespaceSize])
def namespaces(request: Request) -> Response:
    """The namespaces that the token may use."""
    sizes = visible_namespaces(request).items()
    return reply(tagwell.Page({"namespace": name, "records": count} for name, count in sizes))


@router.get(f"{IN_NAMESPACE}/status", response_model=tagwell.Status)
async def status(memory: Readable) -> Response:
    """How many records there are, and how current each plugin's tags are."""
    return reply(await memory.status())


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus metrics. They count all requests, so the token must be for all namespaces."""
    authorize(request, None)
    return Response(request.state.metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
