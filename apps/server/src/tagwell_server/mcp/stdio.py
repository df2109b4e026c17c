"""Serving as a whole process: standard output is the protocol's, and the end is prompt."""

import asyncio
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import TextIOWrapper

import anyio
from mcp.server.stdio import stdio_server

import tagwell
from tagwell_importers.coding.projects import project_of
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.server import Caller, Options, Result, ToolServer
from tagwell_server.mcp.tools import Tool

THREADS = 8
# Clients wait about two seconds before they kill a server.
CLOSING_SECONDS = 1.5


def serve(
    location: str | None,
    options: Options,
    *,
    profile: str | None,
    namespace: str,
    also_read: Sequence[str],
    read_only: bool,
    is_project: bool,
) -> None:
    """Serve one namespace until standard input ends. A project's can be turned off meanwhile."""
    # The SDK's reading of standard input cannot be interrupted. Every write is a transaction.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The SDK diverts stray output only while it serves, but plugins run before and after that.
    wire = TextIOWrapper(os.fdopen(os.dup(1), "wb", closefd=False), "utf-8", newline="\n")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    notices = Notices(only_namespace=namespace)
    notices.listen()
    with (
        tagwell.Store(
            location, profile=profile, read_only=read_only, create=not read_only
        ) as store,
        ThreadPoolExecutor(THREADS, "tagwell-tool") as threads,
    ):

        async def run(_: Tool, call: Callable[[], Result]) -> Result:
            if is_project and project_of(".").off_file:
                raise tagwell.InputError("memory is turned off in this project")
            return await asyncio.wrap_future(threads.submit(call))

        others = [store.namespace(name).namespace for name in also_read]
        caller = Caller(store.namespace(namespace), others, read_only, _describe_failure, run)
        try:
            anyio.run(_run, ToolServer(lambda _: caller, options, notices), wire)
        except* BrokenPipeError:
            pass
        finally:
            # Calls under way may finish, but a plugin that hangs does not keep the process alive.
            deadline = threading.Timer(CLOSING_SECONDS, os._exit, [0])
            deadline.daemon = True
            deadline.start()


def _describe_failure(error: Exception) -> str:
    if isinstance(error, tagwell.TagwellError):
        return str(error)
    traceback.print_exception(error)
    return "the server failed; its standard error says where"


async def _run(tools: ToolServer, wire: TextIOWrapper) -> None:
    server = tools.sdk_server()
    async with stdio_server(stdout=anyio.wrap_file(wire)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
