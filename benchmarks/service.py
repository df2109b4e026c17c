"""What a memory service does: many users, each request storing a turn or fetching a context.

The messages are PrefEval's, which are real chats with assistants. Tagging them all would take
most of an hour, so a few users' namespaces are made, and their rows are copied for the others.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from chats import Chat, read_prefeval
from measuring import DATABASES, Latency, locations, print_table
from servers import Client, add_release_option, new_token, pythons, serving

ORIGINALS = 10
# For every worker to start, or in a release the first would keep all the connections.
START_SECONDS = 2
WARM_UP_REQUESTS = 3
# Run by each Tagwell's own Python, so it uses only what the releases have too.
FILL = """
import json, sys, tagwell
with tagwell.Store(sys.argv[1], profile=sys.argv[2], background=False) as store:
    for number, records in enumerate(json.load(sys.stdin)):
        store.namespace(f"user-{number}").add_many(records)
"""


class Answered(NamedTuple):
    route: str
    status: int
    seconds: float
    ended: float


def fill(python: str, store: str, chats: list[Chat], options: argparse.Namespace) -> None:
    originals = json.dumps([chat.records[: options.messages] for chat in chats])
    line = [python, "-c", FILL, store, options.profile]
    subprocess.run(line, input=originals, text=True, check=True)
    with closing(connect(store)) as database:
        numbers = dict(database.execute("SELECT name, ns FROM tw_namespaces").fetchall())
        first_free = max(numbers.values()) + 1
        tables = {
            name: columns for name, columns in columns_of(database).items() if "ns" in columns
        }
        for user in range(len(chats), options.namespaces):
            original = numbers[f"user-{user % len(chats)}"]
            for table, columns in tables.items():
                changed = {"ns": str(first_free + user)}
                if table == "tw_namespaces":
                    changed["name"] = f"'user-{user}'"
                values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
                database.execute(
                    f"INSERT INTO {table} SELECT {values} FROM {table} WHERE ns = {original}"
                )
        database.commit()


def connect(store: str) -> Any:
    if not Path(store).is_file():
        import psycopg

        return psycopg.connect(store)
    database = sqlite3.connect(store)
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000")
    return database


def columns_of(database: Any) -> dict[str, list[str]]:
    if isinstance(database, sqlite3.Connection):
        listing = "SELECT name FROM sqlite_schema WHERE type = 'table'"
    else:
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    return {
        table: [each[0] for each in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
        for (table,) in database.execute(listing).fetchall()
    }


def converse(client: Client, chats: list[Chat], namespaces: int, seed: int) -> Iterator[Answered]:
    """One client's requests, each for a user at random. Half store a turn, half fetch a context."""
    chance = random.Random(seed)
    asked = [[t["content"] for t in c.records if "speaker:user" in t["properties"]] for c in chats]
    while True:
        user = chance.randrange(namespaces)
        if chance.random() < 0.5:
            turn = chance.choice(chats[user % len(chats)].records)
            route = "records"
            body = {"content": turn["content"], "properties": turn["properties"], "thread": "now"}
        else:
            route, body = "context", {"query": chance.choice(asked[user % len(chats)])}
        start = time.monotonic()
        status, _ = client.send(f"/v1/namespaces/user-{user}/{route}", body)
        end = time.monotonic()
        yield Answered(route, status, end - start, end)


def until(end: float, requests: Iterator[Answered]) -> list[Answered]:
    """The last is the first to end too late: it counts for the latencies, but not for the rate."""
    answered = [next(requests)]
    while answered[-1].ended < end:
        answered.append(next(requests))
    return answered


def measure(
    python: str, store: str, chats: list[Chat], options: argparse.Namespace
) -> dict[str, object]:
    fill(python, store, chats, options)
    token = new_token(store, "back-end", "--all-namespaces", python=python)
    with (
        serving(store, "--workers", options.workers, python=python) as server,
        ThreadPoolExecutor(options.clients) as pool,
        ExitStack() as connections,
    ):
        time.sleep(START_SECONDS)
        clients = [
            connections.enter_context(closing(Client(server.address, token)))
            for _ in range(options.clients)
        ]
        requests = [converse(each, chats, options.namespaces, n) for n, each in enumerate(clients)]
        list(pool.map(lambda each: list(islice(each, WARM_UP_REQUESTS)), requests))
        end = time.monotonic() + options.seconds
        answered = list(chain.from_iterable(pool.map(partial(until, end), requests)))
    times = Latency.of([each.seconds for each in answered])
    statuses = Counter(each.status for each in answered)
    by_route = {
        f"… of /{route}, p95, ms": Latency.of([e.seconds for e in answered if e.route == route]).p95
        for route in ("records", "context")
    }
    return {
        "Requests a second": sum(each.ended < end for each in answered) / options.seconds,
        "Median, ms": times.p50,
        "p95, ms": times.p95,
        **by_route,
        "p95 ÷ median": times.p95 / times.p50,
        "Replies that were not 2xx": statuses.total() - statuses[200] - statuses[201],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefeval", type=Path, help="a clone of PrefEval")
    add_release_option(parser)
    parser.add_argument("--namespaces", type=int, default=2000)
    parser.add_argument("--messages", type=int, default=200, help="in each namespace")
    parser.add_argument("--profile", default="agent")
    parser.add_argument("--database", choices=DATABASES, default=DATABASES[0])
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--workers", type=int, default=2, help="server processes")
    options = parser.parse_args()
    chats = read_prefeval(options.prefeval)[: min(ORIGINALS, options.namespaces)]
    results = {}
    for heading, python in pythons(options).items():
        with (
            tempfile.TemporaryDirectory() as folder,
            locations(options.database, Path(folder)) as new_store,
        ):
            results[heading] = measure(python, new_store(), chats, options)
    print_table(
        f"{options.namespaces:,} namespaces of {options.messages} messages on {options.database}, "
        f"under {options.profile}; {options.clients} clients and {options.workers} workers",
        ["", *results],
        [[name, *(each[name] for each in results.values())] for name in results["This checkout"]],
    )


if __name__ == "__main__":
    main()
