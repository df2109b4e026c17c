"""The lookups. Each takes the arguments of the Python method that has its name."""

import asyncio
from operator import attrgetter
from typing import Any

from fastapi import APIRouter, Response

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import IN_NAMESPACE, Readable
from tagwell_server.http.bodies import body_of, called, reply
from tagwell_server.http.schemas import Page
from tagwell_server.signatures import summary

LOOKUPS: dict[str, Any] = {
    "search": Page[schemas.Hit],
    "context": schemas.Context,
    "similar": Page[schemas.Hit],
    "timeline": Page[schemas.TimelineEntry],
    "histogram": Page[schemas.Bucket],
    "counts": Page[schemas.PropertyCount],
    "graph.tags": Page[schemas.AssociativeTag],
    "graph.contents": Page[schemas.Record],
    "graph.links": Page[schemas.DerivedTag],
    "graph.tag": schemas.TagNode,
    "graph.walk": schemas.Walk,
}
# Hits with up to this many characters in all are encoded at once, which saves a thread switch.
SHORT_REPLY = 5000

router = APIRouter(prefix=IN_NAMESPACE)


def _is_long(found: Any) -> bool:
    """A hit's snippet is made when it is read, which for long records would stall the loop."""
    hits = (
        [each for each in found if isinstance(each, tagwell.Hit)] if isinstance(found, list) else []
    )
    return sum(len(hit.record.content) for hit in hits) > SHORT_REPLY


def _add_lookup(name: str, result: Any) -> None:
    in_graph, _, method_name = name.rpartition(".")
    method = getattr(tagwell.Graph if in_graph else tagwell.Memory, method_name)
    arguments = body_of(f"{name.title().replace('.', '')}Request", method)

    async def look_up(memory: Readable, body: arguments) -> Response:  # type: ignore[valid-type]
        found = await called(attrgetter(name)(memory), body)
        return await asyncio.to_thread(reply, found) if _is_long(found) else reply(found)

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
