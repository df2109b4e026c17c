"""Calls every MCP tool with every argument, through the SDK's client."""

import asyncio

from servers import call_all, connected, tools_of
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


async def main():
    async with connected("--profile", "graph", "--max-tokens", "1000") as client:
        await call_all(client, CALLS)
    async with connected("--read-only") as client:
        note("read-only tools", tools := await tools_of(client))
        note("writing tools", sorted(tools.keys() & {"remember", "update", "forget"}))
    finish()


asyncio.run(main())
