"""The routes of the API. A function's name is its operation's id in the OpenAPI document."""

import json
from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute

from tagwell_server.http import schemas
from tagwell_server.http.routes import finding, namespaces, records, service, tokens, transfer


def operation_id(route: APIRoute) -> str:
    return route.name


def install(app: FastAPI) -> None:
    refusals: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": schemas.Error, "description": "The request was refused."},
        503: {"model": schemas.Error, "description": "The store cannot be used just now."},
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
