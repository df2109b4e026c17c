"""MCP over HTTP: the tools of `tagwell mcp`, with the rights of each request's token."""

from collections.abc import Callable
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from tagwell_server.http import limits
from tagwell_server.http.access import authorize_also_read, memory_for
from tagwell_server.http.calls import run
from tagwell_server.http.errors import refusal_for
from tagwell_server.http.scheduling import Lane
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.server import Caller, Options, Result, ToolServer
from tagwell_server.mcp.tools import Tool
from tagwell_server.tokens import Token


class RemoteMCP:
    """An ASGI endpoint. It keeps no sessions, so any worker can answer any request."""

    def __init__(self, options: Options, notices: Notices) -> None:
        server = ToolServer(_caller_of, options, notices)
        # The gate checks Host and Origin for every route, so the SDK's own checks stay off.
        self.manager = StreamableHTTPSessionManager(
            server.sdk_server(),
            stateless=True,
            json_response=True,
            max_request_body_size=limits.BODY_BYTES,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        token: Token = request.state.token
        namespace = request.query_params.get("namespace") or token.default_namespace
        also_read = request.query_params.getlist("also_read") or token.also_read
        authorize_also_read(request, also_read)

        async def run_tool(tool: Tool, call: Callable[[], Result]) -> Result:
            return await run(request, namespace, Lane.WRITE if tool.writes else Lane.READ, call)

        request.state.caller = Caller(
            memory_for(request, namespace),
            also_read=also_read,
            read_only=not token.may_write(namespace),
            describe_failure=lambda error: refusal_for(error, token).message,
            run=run_tool,
        )
        await self.manager.handle_request(scope, receive, send)


def _caller_of(context: ServerRequestContext[Any, Any]) -> Caller:
    assert context.request is not None
    caller: Caller = context.request.state.caller
    return caller
