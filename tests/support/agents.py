"""The SDK's client on a real server, for tests that are not asynchronous."""

import json
import os
import tempfile
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from support.commands import PROGRAM
from support.serving import PLAIN_HTTP

from tagwell_server.mcp.sizes import cost


class Agent:
    """Checks on every reply that it is dated, structured and within the cap."""

    def __init__(self, portal, client, cap):
        self._portal = portal
        self.client = client
        self.cap = cap

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def __call__(self, tool, /, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        (block,) = result.content
        assert not result.is_error, block.text
        reply = json.loads(block.text)
        assert reply == result.structured_content
        assert reply["now"].endswith("Z")
        assert cost(reply) <= self.cap
        return reply

    def refused(self, tool, /, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        (block,) = result.content
        assert result.is_error
        assert cost(block.text) <= self.cap
        return block.text

    def pages(self, tool, /, **arguments):
        pages = [self(tool, **arguments)]
        while cursor := pages[-1].get("next_cursor"):
            pages.append(self(tool, **arguments, cursor=cursor))
        return pages

    def all(self, tool, /, **arguments):
        return [result for page in self.pages(tool, **arguments) for result in page["results"]]


@contextmanager
def connected(location, *options, cap=None, mode="auto"):
    capped = ["--max-tokens", cap] if cap else []
    program, *arguments = map(str, [*PROGRAM, "mcp", "--store", location, *options, *capped])
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    with (
        tempfile.TemporaryFile("w+") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, log), mode=mode)) as client,
    ):
        yield Agent(portal, client, cap or 2000)
        log.seek(0)
        assert "Traceback" not in log.read()


@contextmanager
def connected_over_http(url, token, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"}
    with start_blocking_portal() as portal:
        entered = portal.wrap_async_context_manager
        with (
            entered(httpx2.AsyncClient(headers=headers, **PLAIN_HTTP)) as http,
            entered(Client(streamable_http_client(url, http_client=http), mode=mode)) as client,
        ):
            yield Agent(portal, client, 2000)
