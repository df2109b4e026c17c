"""Serving as a whole process: standard output is the protocol's, and the end is prompt."""

import os
import signal
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, BinaryIO

from tagwell.store.database import Location
from tagwell_server.mcp.notices import Notices
from tagwell_server.mcp.replies import Replies
from tagwell_server.mcp.served import ServedMemory
from tagwell_server.mcp.server import Server

THREADS = 8
# Clients wait about two seconds before they kill a server.
CLOSING_SECONDS = 1.5


def serve(
    location: Location, *, profile: str | None, namespace: str, read_only: bool, max_tokens: int
) -> None:
    """Until standard input ends."""
    # The SDK's reading of standard input cannot be interrupted. Every write is a transaction.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The SDK diverts stray output only while it serves, but plugins run before and after that.
    wire = os.fdopen(os.dup(1), "wb", closefd=False)
    os.dup2(2, 1)
    notices = Notices(namespace)
    notices.listen()
    with (
        ServedMemory(location, profile=profile, namespace=namespace, read_only=read_only) as memory,
        ThreadPoolExecutor(THREADS, "tagwell-tool") as threads,
    ):
        server = Server(memory, Replies(max_tokens, notices), threads, lifespan=_wire_taken)
        sys.stdout = _Handover(wire)
        try:
            server.run("stdio")
        except* BrokenPipeError:
            pass
        finally:
            # Calls under way may finish, but a plugin that hangs does not keep the process alive.
            deadline = threading.Timer(CLOSING_SECONDS, os._exit, [0])
            deadline.daemon = True
            deadline.start()


class _Handover:
    """Standard output until the SDK has taken its `buffer`. Text goes to standard error."""

    def __init__(self, wire: BinaryIO) -> None:
        self.buffer = wire

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


@asynccontextmanager
async def _wire_taken(_: Server) -> AsyncIterator[None]:
    sys.stdout = sys.stderr
    yield
