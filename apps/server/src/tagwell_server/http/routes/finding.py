"""The lookups. Each takes the arguments of the Python method that has its name."""

from operator import attrgetter
from typing import Any

from fastapi import APIRouter, Request, Response

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import IN_NAMESPACE, Readable
from tagwell_server.http.bodies import body_of
from tagwell_server.http.calls import answer
from tagwell_server.http.schemas import page_of, shape_of
from tagwell_server.signatures import keywords, summary

LOOKUPS: dict[str, Any] = {
    "search": page_of(tagwell.Hit),
    "context": shape_of(tagwell.Context),
    "brief": shape_of(tagwell.Context),
    "similar": page_of(tagwell.Hit),
    "timeline": page_of(tagwell.TimelineEntry),
    "histogram": page_of(tagwell.Bucket),
    "counts": page_of(tagwell.PropertyCount),
    "fields": page_of(tagwell.FieldSummary),
    "graph.tags": page_of(tagwell.AssociativeTag),
    "graph.contents": page_of(tagwell.Record),
    "graph.links": page_of(tagwell.DerivedTag),
    "graph.tag": schemas.TagNode,
    "graph.walk": schemas.Walk,
}

router = APIRouter(prefix=IN_NAMESPACE)


def _add_lookup(name: str, result: Any) -> None:
    in_graph, _, method_name = name.rpartition(".")
    method = getattr(tagwell.Graph if in_graph else tagwell.Memory, method_name)
    arguments = body_of(f"{name.title().replace('.', '')}Request", method)

    async def look_up(
        request: Request,
        memory: Readable,
        body: arguments,  # type: ignore[valid-type]
    ) -> Response:
        return await answer(request, memory.namespace, attrgetter(name)(memory), keywords(body))

    router.add_api_route(
        f"/{name.replace('.', '/')}",
        look_up,
        methods=["POST"],
        name=name.replace(".", "_"),
        description=summary(method),
        response_model=result,
        tags=[in_graph or "finding"],
    )


for lookup in LOOKUPS.items():
    _add_lookup(*lookup)
