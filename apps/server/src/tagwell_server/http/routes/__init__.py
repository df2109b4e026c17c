"""The routes of the API. A function's name is its operation's id in the OpenAPI document."""

from fastapi import APIRouter, Security
from fastapi.security import HTTPBearer

from tagwell_server.http import schemas
from tagwell_server.http.routes import finding, records, service, transfer

REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing, unknown or revoked.",
    403: "The token is for another namespace, or is read-only.",
    404: "There is no such record or tag.",
    413: "The body is too large.",
    415: "The body is not sent as application/json.",
    422: "An argument was refused.",
    503: "The store cannot be used just now.",
}

protected = APIRouter(
    # This only documents the scheme: the gate has checked the token before any route runs.
    dependencies=[Security(HTTPBearer(scheme_name="token", auto_error=False))],
    responses={
        status: {"model": schemas.Error, "description": meaning}
        for status, meaning in REFUSALS.items()
    },
)
for module in (finding, records, transfer, service):
    protected.include_router(module.router)

router = APIRouter()
router.include_router(protected)
router.include_router(service.public)
