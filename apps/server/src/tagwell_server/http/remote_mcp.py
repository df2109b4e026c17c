"""MCP over HTTP: the tools of `tagwell mcp`, with the rights of each request's token."""

from concurrent.futures import Executor
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from tagwell_server.http import limits
from tagwell_server.http.access import authorize, store_of
from tagwell_server.http.errors import refusal_for
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.server import Caller, ToolServer


class RemoteMCP:
    """An ASGI endpoint. It keeps no sessions, so any worker can answer any request."""

    def __init__(self, max_tokens: int, notices: Notices, threads: Executor) -> None:
        server = ToolServer(_caller_of, max_tokens, notices, threads)
        # The gate checks Host and Origin for every route, so the SDK's own checks stay off.
        self.manager = StreamableHTTPSessionManager(
            server.sdk_server(),
            stateless=True,
            json_response=True,
            max_request_body_size=limits.BODY_BYTES,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        namespace = request.query_params.get("namespace") or request.state.token.default_namespace
        token = authorize(request, namespace)
        request.state.caller = Caller(
            store_of(request).sync_store.namespace(namespace),
            read_only=token.read_only,
            describe_failure=lambda error: refusal_for(error, token).message,
        )
        await self.manager.handle_request(scope, receive, send)


def _caller_of(context: ServerRequestContext[Any, Any]) -> Caller:
    assert context.request is not None
    caller: Caller = context.request.state.caller
    return caller
