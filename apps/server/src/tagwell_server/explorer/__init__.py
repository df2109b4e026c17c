"""The explorer: pages that are rendered on the server, each with a URL of its own."""

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from tagwell_server.explorer import graph, records, search, sign_in, status, timeline, transfer
from tagwell_server.explorer.pages import refusal_page

__all__ = ["install", "refusal_page"]


def install(app: FastAPI) -> None:
    for module in (search, timeline, records, graph, transfer, status, sign_in):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[(__name__, "static")]))
