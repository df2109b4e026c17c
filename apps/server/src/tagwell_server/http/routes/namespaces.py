"""Listing namespaces, one's status, and erasing them."""

from fastapi import APIRouter, Depends, Request, Response

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import (
    IN_NAMESPACE,
    Namespace,
    Readable,
    require_admin,
    visible_namespaces,
)
from tagwell_server.http.calls import answer
from tagwell_server.http.scheduling import Lane

router = APIRouter(tags=["namespaces"])


@router.get("/v1/namespaces", response_model=schemas.page_of(schemas.NamespaceSize))
async def namespaces(request: Request) -> Response:
    """The namespaces that the token may read."""

    def sizes() -> list[schemas.NamespaceSize]:
        visible = visible_namespaces(request)
        return [{"namespace": name, "records": count} for name, count in visible.items()]

    return await answer(request, request.state.token.namespace, sizes, {})


@router.get(f"{IN_NAMESPACE}/status", response_model=schemas.shape_of(tagwell.Status))
async def status(request: Request, memory: Readable) -> Response:
    """How many records there are, and how current each plugin's tags are."""
    return await answer(request, memory.namespace, memory.status, {})


@router.delete(IN_NAMESPACE, response_model=schemas.Erased, dependencies=[Depends(require_admin)])
async def erase(request: Request, namespace: Namespace) -> Response:
    """Remove a namespace for good, with its history, and revoke the tokens made for it."""
    return await _erase(request, namespace=namespace)


async def _erase(request: Request, **which: str) -> Response:
    def count_erased(**which: str) -> schemas.Erased:
        return {"erased": request.state.store.erase(**which)}

    return await answer(request, which.get("namespace"), count_erased, which, Lane.BULK)
