"""The routes of the API. A function's name is its operation's id in the OpenAPI document."""

from typing import Any

from fastapi import FastAPI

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


def install(app: FastAPI) -> None:
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": schemas.Error, "description": meaning}
        for status, meaning in REFUSALS.items()
    }
    for module in (finding, records, transfer, service):
        app.include_router(module.router, responses=refusals)
    app.include_router(service.public)
    describe_routes = app.openapi

    def describe_with_token() -> dict[str, Any]:
        """The gate checks the token, so no route has a dependency that would document it."""
        document = describe_routes()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}]}

    app.openapi = describe_with_token  # type: ignore[method-assign]
