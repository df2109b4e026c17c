"""Listing namespaces, one's status, and erasing them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import (
    IN_NAMESPACE,
    Namespace,
    Readable,
    require_admin,
    visible_namespaces,
)
from tagwell_server.http.calls import Offset, answer, only_parameters, page_of
from tagwell_server.http.scheduling import Lane

Prefix = Annotated[
    str, Query(description="End it with your separator, or `user-4` takes `user-42` too.")
]

router = APIRouter(tags=["namespaces"])


@router.get(
    "/v1/namespaces",
    response_model=schemas.page_of(schemas.NamespaceSize),
    dependencies=[only_parameters("prefix", "limit", "cursor")],
)
async def namespaces(
    request: Request,
    prefix: Annotated[str, Query(description="Only names that start so.")] = "",
    limit: Annotated[
        int | None, Query(ge=1, description="The most to give; by default, all.")
    ] = None,
    cursor: Offset = None,
) -> Response:
    """The namespaces that the token may read."""

    def sizes(prefix: str) -> tagwell.Page[schemas.NamespaceSize]:
        visible = visible_namespaces(request, prefix)
        rows = [{"namespace": name, "records": count} for name, count in visible.items()]
        return page_of(rows, limit or len(rows), cursor)

    return await answer(request, request.state.token.namespace, sizes, {"prefix": prefix})


@router.get(f"{IN_NAMESPACE}/status", response_model=schemas.shape_of(tagwell.Status))
async def status(request: Request, memory: Readable) -> Response:
    """How many records there are, and how current each plugin's tags are."""
    return await answer(request, memory.namespace, memory.status, {})


@router.delete(
    IN_NAMESPACE,
    response_model=schemas.Erased,
    dependencies=[Depends(require_admin), only_parameters()],
)
async def erase(request: Request, namespace: Namespace) -> Response:
    """Remove a namespace for good, with its history, and revoke the tokens made for it."""
    return await _erase(request, namespace=namespace)


@router.delete(
    "/v1/namespaces",
    response_model=schemas.Erased,
    dependencies=[Depends(require_admin), only_parameters("prefix")],
)
async def erase_prefix(request: Request, prefix: Prefix) -> Response:
    """`erase`, for every namespace whose name starts so."""
    return await _erase(request, prefix=prefix)


async def _erase(request: Request, **which: str) -> Response:
    def erase(**which: str) -> schemas.Erased:
        return {"erased": request.state.store.erase(**which)}

    # Not in the bulk lane, where it would wait behind the very import that it is to undo.
    return await answer(request, None, erase, which, Lane.WRITE)
