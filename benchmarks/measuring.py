"""Timing calls and commands, and printing tables."""

import importlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

TESTS = Path(__file__).parent.parent / "tests"
PROGRAM = Path(sys.executable).with_name("tagwell")
DATABASES = ("SQLite", "PostgreSQL")


class Latency(NamedTuple):
    """Milliseconds."""

    p50: float
    p95: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Latency":
        cuts = statistics.quantiles(seconds, n=20, method="inclusive")
        return cls(1000 * cuts[9], 1000 * cuts[18])


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process."""


def timed(call: Callable[[Item], object], item: Item) -> float:
    start = time.perf_counter()
    call(item)
    return time.perf_counter() - start


def latency(call: Callable[[Item], object], items: Iterable[Item]) -> Latency:
    return Latency.of([timed(call, item) for item in items])


def command(*arguments: object, program: Path = PROGRAM) -> Run:
    """Run `tagwell` under a small parent, because a child's peak memory starts at its parent's."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    # An installed package has its bytecode, so this one may write it.
    unset = ("TAGWELL_", "PYTHONDONTWRITEBYTECODE")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    line = [sys.executable, "-c", launcher, str(program), *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=clean)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Run(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))


@contextmanager
def locations(database: str, folder: Path) -> Iterator[Callable[[], str]]:
    """A function that gives a place for a new store. PostgreSQL is the tests' throwaway server."""
    if database == "SQLite":
        numbers = count()
        yield lambda: str(folder / f"store-{os.getpid()}-{time.time_ns()}-{next(numbers)}.db")
        return
    sys.path.append(str(TESTS))
    postgres = importlib.import_module("support.postgres")
    if not (binaries := postgres.find_binaries()):
        raise SystemExit("no PostgreSQL binaries; install them, or pass --database SQLite")
    with postgres.PostgresServer(binaries, durable=True) as server:
        yield server.new_database


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(_cell, row)), "|", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return (
            f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
        )
    return f"{value:,}" if isinstance(value, int) else str(value)
