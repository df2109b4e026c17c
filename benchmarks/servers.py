"""A `tagwell serve` on loopback, of this checkout or of a release, and a client for it."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple


class Client:
    """One kept-alive connection. `http.client` adds less time of its own than other clients."""

    def __init__(self, address: str, token: str, timeout: float = 120) -> None:
        self._connection = HTTPConnection(address, timeout=timeout)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, path: str, body: Any = None, method: str | None = None) -> tuple[int, bytes]:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        method = method or ("GET" if body is None else "POST")
        self._connection.request(method, path, content, self._headers)
        reply = self._connection.getresponse()
        return reply.status, reply.read()

    def fetch(self, path: str, body: Any = None, method: str | None = None) -> bytes:
        status, content = self.send(path, body, method)
        if status not in (200, 201):
            raise SystemExit(f"{path} gave {status}: {content[:500]!r}")
        return content

    def close(self) -> None:
        self._connection.close()


class Server(NamedTuple):
    address: str
    process: "subprocess.Popen[bytes]"


@contextmanager
def serving(
    store: str, *options: object, python: str = sys.executable, **launch: Any
) -> Iterator[Server]:
    """A server that is answering. `launch` is passed to `Popen`."""
    line = [python, "-m", "tagwell", "serve", "--store", store, "--port", "0", "--json"]
    with subprocess.Popen([*line, *map(str, options)], stdout=subprocess.PIPE, **launch) as process:
        try:
            assert process.stdout is not None
            address = json.loads(process.stdout.readline())["url"].removeprefix("http://")
            with closing(Client(address, "")) as client:
                client.fetch("/healthz")
            yield Server(address, process)
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


def new_token(
    store: str, name: str, *options: str, python: str = sys.executable, **launch: Any
) -> str:
    line = [python, "-m", "tagwell", "tokens", "create", name, "--store", store, *options]
    return str(
        subprocess.check_output(line, text=True, stderr=subprocess.DEVNULL, **launch)
    ).strip()


def add_release_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", type=Path, help="the Python of a release to compare with")


def pythons(options: argparse.Namespace) -> dict[str, str]:
    """Each Tagwell to measure, by its column's heading."""
    release = {"Release": str(options.release)} if options.release else {}
    return {"This checkout": sys.executable, **release}
