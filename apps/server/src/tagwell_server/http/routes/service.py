"""The state of the server."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from tagwell_server.http import schemas
from tagwell_server.http.access import authorize
from tagwell_server.http.bodies import reply
from tagwell_server.http.errors import Refusal

router = APIRouter(tags=["service"])
public = APIRouter(tags=["service"])


@public.head("/healthz", include_in_schema=False)
@public.get(
    "/healthz",
    response_model=schemas.Health,
    responses={503: {"model": schemas.Error, "description": "It needs a restart."}},
    openapi_extra={"security": []},
)
async def health(request: Request) -> Response:
    """Whether the server is up and writes get through. It sends the database no query."""
    if request.state.scheduler.writes_have_hung():
        raise Refusal(503, "writes have hung, in a plugin or on a lock; restart the server")
    # One slow call is no reason to take the server away from every tenant.
    if request.state.store.health(stuck_calls=False):
        raise Refusal(503, "another process has changed the plugins; restart the server")
    return reply({"status": "ok"})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus metrics. They count all requests, so the token must be for all namespaces."""
    authorize(request, None)
    return Response(request.state.metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
