"""A quiet tenant's adds, one every 50 ms, beside each of the things that could hold them up."""

import argparse
import json
import os
import random
import socket
import string
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from chats import read_prefeval
from measuring import DATABASES, Latency, locations, print_table
from servers import Client, Server, add_release_option, new_token, pythons, serving

PAUSE_SECONDS = 0.05
# An add that takes longer is counted as taking this long.
PATIENCE_SECONDS = 10
# How long the adds go on beside something that never ends, and at most beside anything.
SHORTEST_SECONDS, LONGEST_SECONDS = 2, 15
HANGING = """
import time, tagwell

class Hanging(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        while record.content == "hang":
            time.sleep(60)
        return []
"""


class Noisy(NamedTuple):
    """The other tenants. They share one token, which is not the quiet tenant's."""

    server: Server
    token: str
    chat: list[dict[str, object]]

    def fetch(self, path: str, body: object = None, method: str | None = None) -> bytes:
        with closing(Client(self.server.address, self.token, 600)) as client:
            return client.fetch(f"/v1/namespaces/{path}", body, method)


Work = list[Callable[[], object]]


@contextmanager
def nothing(_: Noisy) -> Iterator[Work]:
    yield []


@contextmanager
def long_history(noisy: Noisy) -> Iterator[Work]:
    data = random.Random(0).randbytes(4 << 20).hex()
    noisy.fetch("history/records", {"id": "a", "content": "Version 0", "data": data})
    for version in range(1, 30):
        noisy.fetch("history/records/a", {"content": f"Version {version}"}, "PATCH")
    yield [lambda: [noisy.fetch("history/records/a/history?limit=1") for _ in range(3)]]


@contextmanager
def eight_imports(noisy: Noisy) -> Iterator[Work]:
    file = "\n".join(map(json.dumps, noisy.chat)).encode()
    yield [lambda n=n: noisy.fetch(f"import-{n}/import?name=a.jsonl", file) for n in range(8)]  # type: ignore[misc]


@contextmanager
def large_deletion(noisy: Noisy) -> Iterator[Work]:
    chance = random.Random(0)
    words = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(212_500))
    noisy.fetch("large/records", {"id": "a", "content": " ".join(words)})
    yield [lambda: noisy.fetch("large/records/a", method="DELETE")]


@contextmanager
def stalled_uploads(noisy: Noisy) -> Iterator[Work]:
    start = (
        f"POST /v1/namespaces/stalled/import HTTP/1.1\r\nHost: {noisy.server.address}\r\n"
        f"Authorization: Bearer {noisy.token}\r\nContent-Length: 1000000\r\n\r\nstart"
    )
    with sending(noisy.server, start, 600):
        yield []


@contextmanager
def hung_plugin(noisy: Noisy) -> Iterator[Work]:
    body = json.dumps({"content": "hang"})
    add = (
        f"POST /v1/namespaces/hung/records HTTP/1.1\r\nHost: {noisy.server.address}\r\n"
        f"Authorization: Bearer {noisy.token}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    )
    with sending(noisy.server, add, 8):
        yield []


@contextmanager
def sending(server: Server, request: str, times: int) -> Iterator[None]:
    """Connections that each send a request's bytes, and then stay open."""
    host, _, port = server.address.partition(":")
    with ExitStack() as connections:
        for _ in range(times):
            connection = connections.enter_context(socket.create_connection((host, int(port))))
            connection.sendall(request.encode())
        yield


# The hung calls never end, so they come last.
NEIGHBOURS = {
    "Nothing": nothing,
    "The history of a record with 8 MB of data and 30 versions": long_history,
    "Eight imports of a chat": eight_imports,
    "Deleting a record of 1.7 MB": large_deletion,
    "600 stalled uploads": stalled_uploads,
    "Eight hung plugin calls": hung_plugin,
}


def quiet_adds(server: Server, token: str, work: Work) -> list[float]:
    """How long each add waited. Those that a slow one would have kept from being sent count too."""
    seconds, start = [], time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(each) for each in work]
        while (elapsed := time.monotonic() - start) < LONGEST_SECONDS:
            if elapsed > SHORTEST_SECONDS and all(job.done() for job in jobs):
                break
            seconds.append(waited := timed_add(server, token))
            while (waited := waited - PAUSE_SECONDS) > PAUSE_SECONDS:
                seconds.append(waited)
            time.sleep(PAUSE_SECONDS)
        for job in jobs:
            job.result()
    return seconds


def timed_add(server: Server, token: str) -> float:
    start, record = time.monotonic(), {"content": "I moved to Leeds on Friday."}
    with (
        closing(Client(server.address, token, PATIENCE_SECONDS)) as client,
        suppress(OSError, HTTPException),
    ):
        if client.send("/v1/namespaces/quiet/records", record)[0] == 201:
            return time.monotonic() - start
    return PATIENCE_SECONDS


def install_hanging_plugin(folder: Path) -> Path:
    """Put it where a `PYTHONPATH` of `folder` finds it, and return a profile that has it."""
    (metadata := folder / "hanging-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: hanging\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[tagwell.plugins]\nhanging = hanging:Hanging\n")
    (folder / "hanging.py").write_text(HANGING)
    (profile := folder / "profile.yaml").write_text("plugins: [wordnet, chrono, links, hanging]")
    return profile


def measure(python: str, chat: list[dict[str, object]], database: str) -> Iterator[float]:
    with tempfile.TemporaryDirectory() as folder, locations(database, Path(folder)) as new_store:
        store, profile = new_store(), install_hanging_plugin(Path(folder))
        environment = os.environ | {"PYTHONPATH": folder}
        with serving(store, "--profile", profile, python=python, env=environment) as server:
            quiet = new_token(
                store, "quiet", "--namespace", "quiet", python=python, env=environment
            )
            others = new_token(store, "others", "--all-namespaces", python=python, env=environment)
            timed_add(server, quiet)
            for neighbour in NEIGHBOURS.values():
                with neighbour(Noisy(server, others, chat)) as work:
                    yield Latency.of(quiet_adds(server, quiet, work)).p95
            server.process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefeval", type=Path, help="a clone of PrefEval")
    add_release_option(parser)
    parser.add_argument("--database", choices=DATABASES, default=DATABASES[0])
    options = parser.parse_args()
    chat = read_prefeval(options.prefeval)[0].records
    columns = {
        heading: list(measure(python, chat, options.database))
        for heading, python in pythons(options).items()
    }
    print_table(
        f"A quiet tenant's add on {options.database}, with one worker: p95, ms",
        ["Beside", *columns],
        zip(NEIGHBOURS, *columns.values(), strict=True),
    )


if __name__ == "__main__":
    main()
