"""The lookups. Each takes the arguments of the Python method that has its name."""

from operator import attrgetter
from typing import Any

from fastapi import APIRouter, Request, Response

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import IN_NAMESPACE, Readable
from tagwell_server.http.bodies import body_of, optional_if_empty
from tagwell_server.http.calls import answer
from tagwell_server.http.schemas import page_of, shape_of
from tagwell_server.signatures import keywords, summary

LOOKUPS: dict[str, Any] = {
    "search": page_of(schemas.Hit),
    "context": shape_of(tagwell.Context),
    "brief": shape_of(tagwell.Context),
    "similar": page_of(schemas.Hit),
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


def _with_files(memory: tagwell.Memory, hits: tagwell.Page[tagwell.Hit]) -> tagwell.Page[Any]:
    """A synced note's hit says whether its file has changed. The path is the server's own."""

    def shown(hit: tagwell.Hit) -> dict[str, Any]:
        file = memory.store.namespace(hit.namespace or memory.namespace).file_of(hit.record.id)
        return hit.to_json() | ({"file": {"status": file.status}} if file else {})

    return tagwell.Page(map(shown, hits), **vars(hits))


def _add_lookup(name: str, result: Any) -> None:
    in_graph, _, method_name = name.rpartition(".")
    method = getattr(tagwell.Graph if in_graph else tagwell.Memory, method_name)
    arguments = optional_if_empty(body_of(f"{name.title().replace('.', '')}Request", method))

    async def look_up(
        request: Request,
        memory: Readable,
        body: arguments,  # type: ignore[valid-type]
    ) -> Response:
        def found(**arguments: Any) -> Any:
            result = attrgetter(name)(memory)(**arguments)
            return _with_files(memory, result) if name in ("search", "similar") else result

        return await answer(request, memory.namespace, found, keywords(body))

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
