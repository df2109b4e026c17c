"""Serving as a process: the socket, the workers, the log, and a clean end."""

import gc
import logging
import os
import re
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

import tagwell
from tagwell_server.http.app import Settings, create_app
from tagwell_server.http.connections import Connection
from tagwell_server.http.monitoring import SHARED_FOLDER, request_id

# How long requests that are under way may take to finish after a signal to stop.
SHUTDOWN_SECONDS = 20
# How long closing the store may then take. A plugin that hangs does not keep the process alive.
CLOSING_SECONDS = 3
# Each SQL statement lets go of the interpreter, and at Python's 5 ms would wait that long for it.
SWITCH_SECONDS = 0.0005
# At Python's 700, the collector spends a tenth of a worker's time on walking the store's cache.
OBJECTS_PER_COLLECTION = 20_000
OPEN_FILES = 65_536
# Uvicorn kills a worker that is silent for this long. Its own 5 would kill a busy machine's.
UNRESPONSIVE_SECONDS = 120
# Longer than most clients and proxies keep an idle connection, so they never reuse a closed one.
KEEP_ALIVE_SECONDS = 95
# A reply that its client has stopped reading is dropped after this long, with its memory.
UNREAD_SECONDS = 120
BACKLOG = 2048
LOG_FORMAT = "%(asctime)s %(levelname)s [%(request_id)s] %(message)s"
PLUGIN_FAILURE = re.compile(r"(plugin '[^']*' failed).*", re.DOTALL)


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything is announced, so that a client that connects at once only waits."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while attempting")[0]
        raise tagwell.TagwellError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit it. Without it, a reply's body would wait for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_SECONDS * 1000)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(settings: Settings, listener: socket.socket, *, workers: int, access_log: bool) -> None:
    """Serve until SIGINT or SIGTERM."""
    config = uvicorn.Config(
        partial(_start_worker, settings),
        factory=True,
        workers=workers,
        lifespan="on",
        http=Connection,
        ws="none",
        # Or a request could inherit the span and the id of an earlier one on its connection.
        reset_contextvars=True,
        backlog=BACKLOG,
        server_header=False,
        # Uvicorn's own access log has the whole URL, which holds queries and the sign-in code.
        access_log=False,
        log_config=_log_config(access_log),
        timeout_worker_healthcheck=UNRESPONSIVE_SECONDS,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    if workers > 1:
        with tempfile.TemporaryDirectory(prefix="tagwell-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            Multiprocess(config, sockets=[listener]).run()
        return
    # Uvicorn raises the signal again once it has shut down; a requested stop is not a failure.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = uvicorn.Server(config)
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])


def _start_worker(settings: Settings) -> FastAPI:
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    if sys.platform != "win32":
        import resource

        # Each connection is an open file, and the usual soft limit is 1,024.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    deadline = threading.Timer(CLOSING_SECONDS, os._exit, [0])
    deadline.daemon = True
    return create_app(settings, on_stopping=deadline.start)


class PrivateFormatter(logging.Formatter):
    """Leaves out passwords, and what a failed plugin said, which may quote a record."""

    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        line = PLUGIN_FAILURE.sub(r"\1; see 'tagwell status'", super().format(record))
        return tagwell.without_passwords(line)


def _log_config(access_log: bool) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"private": {"()": PrivateFormatter, "fmt": LOG_FORMAT}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            # Without the command line's own handler, which prints each message whole.
            "tagwell": {"handlers": []},
            "tagwell_server.requests": {"level": "INFO" if access_log else "WARNING"},
            # The SDK's warnings quote the messages that it refuses.
            "mcp": {"level": "CRITICAL"},
        },
    }
