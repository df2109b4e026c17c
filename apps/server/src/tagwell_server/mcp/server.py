"""Answering `tools/list` and `tools/call`, whatever the transport."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

import tagwell
from tagwell_server.mcp.names import StandIns
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.replies import Json, Replies
from tagwell_server.mcp.sizes import as_json
from tagwell_server.mcp.tools import INSTRUCTIONS, TOOLS

THREADS = 8
# Every other argument is a name, for which a reply may have shown a stand-in.
PROSE = {"content", "query", "question", "text", "data"}

Request = ServerRequestContext[Any, Any]


@dataclass(frozen=True)
class Caller:
    """What one request may use, and what it is told when the store or the server fails."""

    memory: tagwell.Memory
    read_only: bool
    describe_failure: Callable[[Exception], str]

    def tools(self) -> list[str]:
        return [name for name, tool in TOOLS.items() if not (tool.writes and self.read_only)]


class ToolServer:
    """Tools run on `threads`: the SDK would wait for its own, even hung ones, before it ends."""

    def __init__(
        self,
        caller_of: Callable[[Request], Caller],
        max_tokens: int,
        notices: Notices,
        threads: Executor,
    ) -> None:
        self._caller_of = caller_of
        self._max_tokens = max_tokens
        self._notices = notices
        self._threads = threads
        self._stand_ins = StandIns()

    def sdk_server(self) -> Server[Any]:
        return Server(
            "tagwell",
            version=tagwell.__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def _list_tools(self, request: Request, _: object) -> types.ListToolsResult:
        names = self._caller_of(request).tools()
        return types.ListToolsResult(tools=[TOOLS[name].listing for name in names])

    async def _call_tool(
        self, request: Request, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        answer = self._threads.submit(self._answer, self._caller_of(request), call)
        return await asyncio.wrap_future(answer)

    def _answer(self, caller: Caller, call: types.CallToolRequestParams) -> types.CallToolResult:
        namespace = caller.memory.namespace
        with self._notices.of_call(namespace) as notices:
            replies = Replies(self._max_tokens, namespace, self._stand_ins, notices)
            try:
                reply = _run(caller, replies, call.name, call.arguments or {})
            except (tagwell.InputError, tagwell.NotFoundError) as error:
                refusal = replies.refusal(str(error))
            except Exception as error:
                refusal = replies.refusal(caller.describe_failure(error))
            else:
                text = types.TextContent(type="text", text=as_json(reply))
                return types.CallToolResult(content=[text], structured_content=reply)
        text = types.TextContent(type="text", text=refusal)
        return types.CallToolResult(content=[text], is_error=True)


def _run(caller: Caller, replies: Replies, name: str, given: dict[str, Any]) -> Json:
    offered = caller.tools()
    if name not in offered:
        why = "this connection is read-only" if name in TOOLS else "there is no such tool"
        raise tagwell.InputError(f"{why}; it offers {', '.join(offered)}")
    arguments = TOOLS[name].arguments.read(given, warn=replies.notices.append)
    whole = {key: _whole(replies, value) for key, value in arguments.items() if key not in PROSE}
    return TOOLS[name].function(caller.memory, replies, **arguments | whole)


def _whole(replies: Replies, value: Any) -> Any:
    if isinstance(value, list):
        return [_whole(replies, each) for each in value]
    return replies.whole(value) if isinstance(value, str) else value
