"""`tagwell serve`: what HTTP adds to a search, the explorer's pages, and many clients at once."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from corpus import HALF, Corpus
from locomo import read_locomo
from measuring import DATABASES, Latency, command, latency, locations, print_table, timed

import tagwell
from tagwell_server.tokens import Tokens

API = "/v1/namespaces/default"
QUESTIONS = 200
PAGE_LOADS = 10
SHARE_OF_WRITES = 0.3


class Client:
    """One kept-alive connection. `http.client` adds less time of its own than other clients."""

    def __init__(self, address: str, token: str) -> None:
        self._connection = HTTPConnection(address, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, path: str, body: Any = None) -> tuple[int, bytes]:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, path, content, self._headers)
        reply = self._connection.getresponse()
        return reply.status, reply.read()

    def fetch(self, path: str, body: Any = None) -> bytes:
        status, content = self.send(path, body)
        if status != 200:
            raise SystemExit(f"{path} gave {status}: {content[:500]!r}")
        return content

    def close(self) -> None:
        self._connection.close()


class Load(NamedTuple):
    statuses: Counter[int]
    acknowledged: dict[str, str]
    """The content of each record whose write was answered with 201."""
    seconds: list[float]


@contextmanager
def serving(store: str, workers: int) -> Iterator[str]:
    """A server's address."""
    options = ["--store", store, "--port", "0", "--workers", str(workers), "--json"]
    line = [sys.executable, "-m", "tagwell", "serve", *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            yield json.loads(server.stdout.readline())["url"].removeprefix("http://")
        finally:
            server.terminate()


def measure_search(memory: tagwell.Memory, client: Client, corpus: Corpus) -> dict[str, object]:
    """Each question is asked both ways in turn, so that the machine's load affects both alike."""

    def over_http(question: str) -> object:
        return json.loads(client.fetch(f"{API}/search", {"query": question}))

    def in_process(question: str) -> object:
        return [(hit.record, hit.snippet, hit.dates) for hit in memory.search(question)]

    questions = corpus.questions[: QUESTIONS + 1]
    pairs = [(timed(in_process, each), timed(over_http, each)) for each in questions][1:]
    local, remote = (Latency.of(times) for times in zip(*pairs, strict=True))
    return {
        "Search in process, p50, ms": local.p50,
        "Search over HTTP, p50, ms": remote.p50,
        "… the median difference, ms": Latency.of([far - near for near, far in pairs]).p50,
    }


def measure_pages(client: Client, corpus: Corpus, count: int) -> dict[str, object]:
    questions = corpus.questions[-PAGE_LOADS:]
    pages = {
        "latest records": ["/"] * PAGE_LOADS,
        "search": [f"/?{urlencode({'q': each})}" for each in questions],
        "search with a filter": [f"/?{urlencode({'q': q, 'where': HALF})}" for q in questions],
        "context": [f"/?{urlencode({'q': each, 'show': 'context'})}" for each in questions],
        "timeline": ["/timeline"] * PAGE_LOADS,
        "timeline by time mentioned": ["/timeline?by=mentioned"] * PAGE_LOADS,
        "timeline of a month": [f"/timeline?when=2023-{n + 1:02}" for n in range(PAGE_LOADS)],
        "record": [f"/record?id=r{n * count // PAGE_LOADS}" for n in range(PAGE_LOADS)],
        "graph's start": ["/graph"] * PAGE_LOADS,
        "graph": [f"/graph?cue={cue}" for cue in ("family", "friend", "dog", "art", "book")],
        "status": ["/status"] * PAGE_LOADS,
    }
    return {
        f"Page: {name}, p95, ms": latency(client.fetch, urls).p95 for name, urls in pages.items()
    }


def read_and_write(address: str, token: str, corpus: Corpus, until: float, number: int) -> Load:
    load, chance = Load(Counter(), {}, []), random.Random(number)
    records = corpus.records(10**6, f"client{number}-")
    with closing(Client(address, token)) as client:
        while (start := time.monotonic()) < until:
            if chance.random() < SHARE_OF_WRITES:
                record = next(records)
                status, _ = client.send(f"{API}/records", record)
                if status == 201:
                    load.acknowledged[record["id"]] = record["content"]
            else:
                status, _ = client.send(f"{API}/search", {"query": chance.choice(corpus.questions)})
            load.statuses[status] += 1
            load.seconds.append(time.monotonic() - start)
    return load


def is_stored(memory: tagwell.Memory, key: str, content: str) -> bool:
    try:
        return memory.get(key).content == content
    except tagwell.NotFoundError:
        return False


def measure(store: str, corpus: Corpus, options: argparse.Namespace) -> dict[str, object]:
    with tagwell.open(store, background=False) as memory:
        _, token = Tokens(memory.store).create("benchmark", "default", read_only=False)
        with serving(store, 1) as address, closing(Client(address, token)) as client:
            figures = measure_search(memory, client, corpus)
            figures |= measure_pages(client, corpus, options.records)
        with (
            serving(store, options.workers) as address,
            ThreadPoolExecutor(options.clients) as pool,
        ):
            with closing(Client(address, token)) as client:
                client.fetch("/healthz")
            run = partial(
                read_and_write, address, token, corpus, time.monotonic() + options.seconds
            )
            loads = list(pool.map(run, range(options.clients)))
        written = [record for load in loads for record in load.acknowledged.items()]
        lost = sum(not is_stored(memory, *record) for record in written)
    statuses = sum((load.statuses for load in loads), Counter[int]())
    return figures | {
        "Load: requests a second": statuses.total() / options.seconds,
        "Load: p95, ms": Latency.of([each for load in loads for each in load.seconds]).p95,
        "Load: replies that were not 2xx": statuses.total() - statuses[200] - statuses[201],
        "Load: writes acknowledged": len(written),
        "Load: writes lost": lost,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--workers", type=int, default=2, help="server processes, under load")
    options = parser.parse_args()
    corpus, results = Corpus(read_locomo(options.locomo)), {}
    with tempfile.TemporaryDirectory() as folder:
        file = corpus.write(options.records, Path(folder, "corpus.jsonl"))
        for database in options.database:
            with locations(database, Path(folder)) as new_store:
                store = new_store()
                command("import", file, "--store", store, "--profile", "agent")
                results[database] = measure(store, corpus, options)
    names = next(iter(results.values()))
    print_table(
        f"Serving {options.records:,} records; {options.clients} clients for {options.seconds} s",
        ["", *results],
        [[name, *(figures[name] for figures in results.values())] for name in names],
    )


if __name__ == "__main__":
    main()
