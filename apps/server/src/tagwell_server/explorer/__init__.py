"""The explorer: pages that are rendered on the server, each with a URL of its own."""

from fastapi import Depends, FastAPI
from starlette.staticfiles import StaticFiles

from tagwell_server.explorer import (
    brief,
    editing,
    graph,
    records,
    search,
    sign_in,
    status,
    timeline,
    transfer,
)
from tagwell_server.explorer.pages import refusal_page
from tagwell_server.http.access import take_turn

__all__ = ["install", "refusal_page"]


def install(app: FastAPI) -> None:
    for module in (search, timeline, records, editing, graph, brief, transfer, status):
        app.include_router(
            module.router, include_in_schema=False, dependencies=[Depends(take_turn)]
        )
    for router in (transfer.bulk_router, sign_in.router):
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[(__name__, "static")]))
