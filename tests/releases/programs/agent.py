"""Calls every MCP tool with every argument, through the SDK's client."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters, stdio_client
from transcript import RECORDS, finish, note

FILTERS = {"where": ["org:Acme"], "about": "March 2027", "written": "2026", "thread": None}
PAGE = {"limit": 5, "cursor": None}
BOUNDS = {"depth": 1, "cues_per_hop": 2, "tags_per_cue": 2, "records_per_tag": 2}
FIELDS = {"id": "d", "properties": ["a:1", "b:2"], "thread": "t", "written_at": "2020-01-01"}
CALLS = [
    *(("remember", record) for record in RECORDS),
    ("remember", {"content": "Draft.", **FIELDS}),
    ("update", {"content": "Final.", **FIELDS, "properties": ["a:3"], "unset": ["b"]}),
    ("get", {"id": "turn-2", "as_of": None, "around": 1, "offset": 5, "cursor": None}),
    ("get", {"id": "d", "as_of": "2999"}),
    ("get", {"id": "no-such-id"}),
    ("search", {"query": "renewing contracts", "exact": True, **FILTERS, **PAGE}),
    ("timeline", {"query": "contract", "by": "mentioned", "reverse": True, **FILTERS, **PAGE}),
    ("timeline", {"limit": 1}),
    ("graph_tags", {"cue": "Oslo", **PAGE}),
    ("graph_contents", {"cue": "Oslo", "tag": "move", **PAGE}),
    ("graph_links", {"id": "hire", **PAGE}),
    ("walk", {"cues": ["Oslo"], "question": "", **BOUNDS, **PAGE}),
    ("forget", {"id": "d"}),
    ("forget", {"thread": "call", "purge": True}),
]


@asynccontextmanager
async def connected(*options):
    arguments = ["-m", "tagwell", "mcp", "--store", "memory.db", "--namespace", "agent", *options]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(stdio_client(server)) as client:
        yield client


async def tools_of(client):
    tools = (await client.list_tools()).tools
    return {tool.name: dict.fromkeys(tool.input_schema["properties"], True) for tool in tools}


async def main():
    async with connected("--profile", "graph", "--max-tokens", "1000") as client:
        note("tools", await tools_of(client))
        for number, (tool, arguments) in enumerate(CALLS):
            result = await client.call_tool(tool, arguments)
            note(f"{number} {tool}", "refused" if result.is_error else result.structured_content)
    async with connected("--read-only") as client:
        note("read-only tools", tools := await tools_of(client))
        note("writing tools", sorted(tools.keys() & {"remember", "update", "forget"}))
    note("arguments used", sorted({f"{tool} {name}" for tool, given in CALLS for name in given}))
    finish()


asyncio.run(main())
