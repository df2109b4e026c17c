"""What a token may reach. Routes get their `Memory` only through these checks."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Path, Request
from pydantic import AfterValidator

import tagwell
from tagwell_server.http.errors import Refusal, naming_the_field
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
    if token.namespace not in (None, namespace):
        raise Refusal(403, f"this token is only for the namespace {token.namespace!r}", "namespace")
    if write and token.read_only:
        raise Refusal(403, "this token is read-only")
    return token


def store_of(request: Request) -> tagwell.AsyncStore:
    store: tagwell.AsyncStore = request.state.store
    return store


def visible_namespaces(request: Request) -> dict[str, int]:
    """The namespaces that the token may use, with their numbers of records. This blocks."""
    store, own = store_of(request).sync_store, request.state.token.namespace
    return {own: store.namespace(own).status().records} if own else store.namespaces()


async def _readable(request: Request, namespace: Namespace) -> tagwell.AsyncMemory:
    authorize(request, namespace)
    with naming_the_field({"namespace": namespace}):
        return store_of(request).namespace(namespace)


async def _writable(request: Request, namespace: Namespace) -> tagwell.AsyncMemory:
    authorize(request, namespace, write=True)
    return await _readable(request, namespace)


Readable = Annotated[tagwell.AsyncMemory, Depends(_readable)]
Writable = Annotated[tagwell.AsyncMemory, Depends(_writable)]
