"""How the programs reach the servers that they start: over MCP, and over HTTP."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

from transcript import note


@asynccontextmanager
async def connected(*options):
    from mcp import Client, StdioServerParameters, stdio_client

    arguments = ["-m", "tagwell", "mcp", "--store", "memory.db", "--namespace", "agent", *options]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(stdio_client(server)) as client:
        yield client


async def tools_of(client):
    tools = (await client.list_tools()).tools
    return {tool.name: dict.fromkeys(tool.input_schema["properties"], True) for tool in tools}


async def call_all(client, calls):
    note("tools", await tools_of(client))
    for number, (tool, arguments) in enumerate(calls):
        result = await client.call_tool(tool, arguments)
        note(f"{number} {tool}", "refused" if result.is_error else result.structured_content)
    note("arguments used", sorted({f"{tool} {name}" for tool, given in calls for name in given}))


@contextmanager
def serving(*options):
    """Run `tagwell serve`, and give a function that returns a request's status and body."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def request(method, path, body=None, *, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if isinstance(body, dict | list):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request(method, path, body, headers)
        with connection.getresponse() as reply:
            is_json = reply.getheader("Content-Type") == "application/json"
            return reply.status, json.load(reply) if is_json else reply.read().decode()

    serve = [sys.executable, "-m", "tagwell", "serve", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*serve, *options], stdout=sys.stderr) as server:
        try:
            while True:
                assert server.poll() is None, "the server ended"
                try:
                    request("GET", "/healthz")
                    break
                except ConnectionError:
                    time.sleep(0.1)
            yield request
        finally:
            server.terminate()
