"""Calls the MCP tools and arguments that this release added."""

import asyncio

from servers import call_all, connected
from transcript import RECORDS, finish

NEW = {"filter": {"tier": {"$ne": "lead"}}, "without": ["draft"], "include_past": True}
FILTERS = {"where": ["org:Acme"], "about": "March 2027", "written": "2026", "thread": None, **NEW}
FACT = {"supersedes": ["paris"], "expires_at": "2999-01-01", "data": {"sure": 0.9}}
CALLS = [
    *(("remember", record) for record in RECORDS[:3]),
    ("remember", {"content": "I live in Paris.", "id": "paris", "written_at": "2026-01-01"}),
    ("remember", {"content": "I live in Rome.", "id": "rome", "written_at": "2026-02-01", **FACT}),
    ("remember", {"content": "Hello.", "id": "hi", "written_at": "2026-02-01", "speaker": "Ann"}),
    ("get", {"id": "hi"}),
    ("get", {"id": "paris"}),
    ("update", {"id": "rome", **FACT, "data": [1]}),
    ("get", {"id": "rome"}),
    ("update", {"id": "rome", "clear": ["data", "supersedes"]}),
    ("get", {"id": "rome"}),
    ("context", {"query": "contract", "max_tokens": 200, **FILTERS}),
    ("similar", {"text": "Acme renewed the contract", "limit": 1, **FILTERS}),
    ("search", {"query": "contract", **NEW}),
    ("timeline", {"query": "contract", **NEW}),
    ("forget", {"dry_run": True, **FILTERS}),
]


async def main():
    async with connected("--profile", "agent") as client:
        await call_all(client, CALLS)
    finish()


asyncio.run(main())
