"""Answering `tools/list` and `tools/call`, whatever the transport."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

import tagwell
from tagwell_server.mcp.names import StandIns
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.redacting import NOTICE, redacted_arguments
from tagwell_server.mcp.replies import Json, Replies
from tagwell_server.mcp.sizes import as_json
from tagwell_server.mcp.tools import INSTRUCTIONS, TOOLS, Tool

# Every other argument is a name, for which a reply may have shown a stand-in.
PROSE = {"content", "query", "question", "text", "data", "messages"}

Request = ServerRequestContext[Any, Any]
Result = types.CallToolResult


@dataclass(frozen=True)
class Options:
    """What the server's command line says, for every caller."""

    max_tokens: int
    keep_secrets: bool


@dataclass(frozen=True)
class Caller:
    """What one request may use, and what it is told when the store or the server fails."""

    memory: tagwell.Memory
    also_read: Sequence[str]
    read_only: bool
    describe_failure: Callable[[Exception], str]
    run: Callable[[Tool, Callable[[], Result]], Awaitable[Result]]
    """Runs a tool's call on a thread. The SDK would wait for its own, even hung ones, to end."""

    def tools(self) -> list[str]:
        return [name for name, tool in TOOLS.items() if not (tool.writes and self.read_only)]


class ToolServer:
    def __init__(
        self, caller_of: Callable[[Request], Caller], options: Options, notices: Notices
    ) -> None:
        self._caller_of = caller_of
        self._options = options
        self._notices = notices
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

    async def _call_tool(self, request: Request, call: types.CallToolRequestParams) -> Result:
        caller = self._caller_of(request)
        if call.name not in TOOLS:
            offered = ", ".join(caller.tools())
            raise MCPError(types.INVALID_PARAMS, f"there is no such tool; the tools are {offered}")
        tool = TOOLS[call.name]
        try:
            return await caller.run(tool, lambda: self._answer(caller, tool, call.arguments or {}))
        except Exception as error:
            return _refusal(caller.describe_failure(error))

    def _answer(self, caller: Caller, tool: Tool, given: Json) -> Result:
        namespace = caller.memory.namespace
        with self._notices.of_call(namespace) as notices:
            replies = Replies(self._options.max_tokens, namespace, self._stand_ins, notices)
            try:
                arguments = self._arguments(caller, replies, tool, given)
                reply = tool.function(caller.memory, replies, **arguments)
            except (tagwell.InputError, tagwell.NotFoundError) as error:
                return _refusal(replies.refusal(str(error)))
            except Exception as error:
                return _refusal(replies.refusal(caller.describe_failure(error)))
        text = types.TextContent(type="text", text=as_json(reply))
        return Result(content=[text], structured_content=reply)

    def _arguments(self, caller: Caller, replies: Replies, tool: Tool, given: Json) -> Json:
        if tool.writes and caller.read_only:
            offered = ", ".join(caller.tools())
            raise tagwell.InputError(f"this connection is read-only; it offers {offered}")
        arguments = tool.arguments.read(given, warn=replies.notices.append)
        arguments |= {k: _whole(replies, value) for k, value in arguments.items() if k not in PROSE}
        if "also_read" in tool.arguments.names:
            arguments.setdefault("also_read", caller.also_read)
        _check_namespaces(caller, arguments)
        if tool.writes and not self._options.keep_secrets:
            redacted = redacted_arguments(arguments)
            if redacted != arguments:
                replies.notices.append(NOTICE)
            return redacted
        return arguments


def _check_namespaces(caller: Caller, arguments: Json) -> None:
    """A model can choose among the connection's namespaces, and never add one."""
    readable = [caller.memory.namespace, *caller.also_read]
    for name in [*arguments.get("also_read", ()), arguments.get("namespace", readable[0])]:
        if name not in readable:
            allowed = ", ".join(map(repr, readable))
            raise tagwell.InputError(
                f"this connection cannot read {name[:80]!r}, only {allowed}; "
                "that is fixed when the server starts, or by the token"
            )


def _refusal(message: str) -> Result:
    return Result(content=[types.TextContent(type="text", text=message)], is_error=True)


def _whole(replies: Replies, value: Any) -> Any:
    if isinstance(value, list):
        return [_whole(replies, each) for each in value]
    return replies.whole(value) if isinstance(value, str) else value
