"""The SDK's server, with Tagwell's tools and its refusals."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from tagwell.contracts.errors import InputError, TagwellError
from tagwell.contracts.passwords import without_passwords
from tagwell_server.mcp.arguments import PROSE, explain, plain_schema, refuse_unknown
from tagwell_server.mcp.replies import Json, Replies
from tagwell_server.mcp.served import ServedMemory
from tagwell_server.mcp.tokens import as_json
from tagwell_server.mcp.tools import INSTRUCTIONS, Tools

READING = ["search", "timeline", "get", "graph_tags", "graph_contents", "graph_links", "walk"]
# Whether each is destructive.
WRITING = {"remember": False, "update": True, "forget": True}


class Server(MCPServer[None]):
    def __init__(
        self, memory: ServedMemory, replies: Replies, threads: Executor, **options: Any
    ) -> None:
        super().__init__(
            "tagwell",
            instructions=INSTRUCTIONS,
            version=version("tagwell-core").partition("+")[0],
            log_level="WARNING",
            **options,
        )
        self._replies = replies
        self._threads = threads
        tools = Tools(memory, replies)
        for name in READING + ([] if memory.read_only else list(WRITING)):
            tool = getattr(tools, name)
            self.add_tool(
                self._threaded(tool),
                description=" ".join(tool.__doc__.split()),
                annotations=ToolAnnotations(
                    read_only_hint=name in READING,
                    destructive_hint=WRITING.get(name, False),
                    open_world_hint=False,
                ),
                structured_output=False,
            )

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            arguments = tool.input_schema["properties"].items()
            plain = {name: plain_schema(argument) for name, argument in arguments}
            tool.input_schema = {**tool.input_schema, "properties": plain}
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        offered = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}
        try:
            if name not in offered:
                why = "this server is read-only" if name in WRITING else "there is no such tool"
                raise InputError(f"{why}; it offers {', '.join(offered)}")
            refuse_unknown(arguments, offered[name], writes=name in WRITING)
            given = {key: value for key, value in arguments.items() if value is not None}
            return await super().call_tool(name, given, context)
        except InputError as error:
            raise ToolError(str(error)) from None
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise self._refusal(explain(error.__cause__)) from None
            raise

    def _threaded(self, tool: Callable[..., Json]) -> Callable[..., Any]:
        """The SDK would wait for its own threads, even for a hung one after the client has gone."""

        @wraps(tool)
        async def call(**arguments: Any) -> CallToolResult:
            reply = await asyncio.wrap_future(self._threads.submit(self._run, tool, arguments))
            text = TextContent(type="text", text=as_json(reply))
            return CallToolResult(content=[text], structured_content=reply)

        return call

    def _run(self, tool: Callable[..., Json], arguments: dict[str, Any]) -> Json:
        with self._replies.notices.of_call():
            try:
                return tool(**{key: self._whole(key, value) for key, value in arguments.items()})
            except TagwellError as error:
                raise self._refusal(str(error), *self._replies.warnings()) from None

    def _whole(self, key: str, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(self._whole(key, each) for each in value)
        is_name = isinstance(value, str) and key not in PROSE
        return self._replies.names.whole(value) if is_name else value

    def _refusal(self, message: str, *warnings: str) -> ToolError:
        message = self._replies.clipped(without_passwords(message), self._replies.cap // 2)
        return ToolError("\nwarning: ".join([message, *warnings]))
