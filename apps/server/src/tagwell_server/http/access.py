"""What a token may reach. Routes get their `Memory` only through these checks."""

from collections.abc import AsyncIterator, Iterable
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Path, Request
from pydantic import AfterValidator

import tagwell
from tagwell_server.http.errors import Refusal, naming_the_field
from tagwell_server.http.scheduling import Lane
from tagwell_server.tokens import Token

IN_NAMESPACE = "/v1/namespaces/{namespace}"


def _decoded(segment: str) -> str:
    return unquote(segment, errors="strict")


PercentEncoded = Annotated[str, AfterValidator(_decoded)]
Namespace = Annotated[PercentEncoded, Path(description="The namespace, percent-encoded.")]


def authorize(request: Request, namespace: str | None, *, write: bool = False) -> Token:
    """The request's token, if it may use `namespace`, or the whole store if that is None.

    The store is not consulted, so a refusal does not tell whether the namespace exists.
    """
    token: Token = request.state.token
    if not token.may_read(namespace):
        raise Refusal(403, f"this token is only for the namespace {token.namespace!r}", "namespace")
    if write and token.read_only:
        raise Refusal(403, "this token is read-only")
    if write and not token.may_write(namespace):
        raise Refusal(403, f"this token may only read the namespace {namespace!r}", "namespace")
    return token


def authorize_also_read(request: Request, namespaces: Iterable[str]) -> None:
    for namespace in namespaces:
        if not request.state.token.may_read(namespace):
            raise Refusal(403, f"this token may not read {namespace[:80]!r}", "also_read")


async def require_admin(request: Request) -> None:
    if not request.state.token.admin:
        advice = "make one with 'tagwell tokens create NAME --admin'"
        raise Refusal(403, f"this needs an admin token; {advice}", "Authorization")


def memory_for(request: Request, namespace: str, *, write: bool = False) -> tagwell.Memory:
    authorize(request, namespace, write=write)
    store: tagwell.Store = request.state.store
    with naming_the_field({"namespace": namespace}):
        return store.namespace(namespace)


def visible_namespaces(request: Request, prefix: str = "") -> dict[str, int]:
    """The namespaces that the token may read, with their numbers of records. This blocks."""
    store: tagwell.Store = request.state.store
    token: Token = request.state.token
    if token.namespace is None:
        return store.namespaces(prefix)
    names = token.namespace, *token.also_read
    return {
        name: store.namespace(name).status().records for name in names if name.startswith(prefix)
    }


async def take_turn(request: Request) -> AsyncIterator[None]:
    """A dependency by which a page of the explorer queues as a call to the API does."""
    namespace = request.query_params.get("namespace") or request.state.token.default_namespace
    authorize(request, namespace)
    lane = Lane.READ if request.method == "GET" else Lane.WRITE
    async with request.state.scheduler.turn(namespace, lane):
        yield


async def _readable(request: Request, namespace: Namespace) -> tagwell.Memory:
    return memory_for(request, namespace)


async def _writable(request: Request, namespace: Namespace) -> tagwell.Memory:
    return memory_for(request, namespace, write=True)


Readable = Annotated[tagwell.Memory, Depends(_readable)]
Writable = Annotated[tagwell.Memory, Depends(_writable)]
