"""The routes of the API. A function's name is its operation's id in the OpenAPI document."""

import json
from typing import Any

from fastapi import FastAPI

from tagwell_server.http import schemas
from tagwell_server.http.routes import finding, namespaces, records, service, tokens, transfer

REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing, unknown, revoked or expired.",
    403: "The token does not have the right.",
    404: "There is no such record, tag or token.",
    408: "The body came too slowly.",
    409: "It conflicts with what is stored.",
    413: "The body is too large.",
    415: "The body is not sent as application/json.",
    422: "An argument was refused.",
    429: "The token has passed a limit. Retry-After says when to try again.",
    503: "The store cannot be used just now.",
}


def install(app: FastAPI) -> None:
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": schemas.Error, "description": meaning}
        for status, meaning in REFUSALS.items()
    }
    for module in (records, finding, transfer, namespaces, tokens, service):
        app.include_router(module.router, responses=refusals)
    app.include_router(service.public)
    describe_routes = app.openapi

    def describe() -> dict[str, Any]:
        document = describe_routes()
        for schema in document["components"]["schemas"].values():
            for each in schema.get("properties", {}).values():
                _move_default_to_description(each)
        # The gate checks the token, so no route has a dependency that would document it.
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}]}

    app.openapi = describe  # type: ignore[method-assign]


def _move_default_to_description(schema: dict[str, Any]) -> None:
    """Generators of clients take a property that has a default for one that is always there."""
    if default := schema.pop("default", None):
        schema["description"] += f" By default, {json.dumps(default)}."
