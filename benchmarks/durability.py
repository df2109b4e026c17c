"""The model test at full size, and how writes scale with the number of namespaces."""

import argparse
import importlib
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Barrier
from pathlib import Path

from measuring import DATABASES, TESTS, locations, print_table

import tagwell

FORK = multiprocessing.get_context("fork")
SCALING_WRITERS = 8
NAMESPACES = (1, 2, 4, 8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--writers", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=3, help="of each scaling run")
    options = parser.parse_args()
    sys.path.append(str(TESTS))
    model = importlib.import_module("support.model")
    survived, scaling = [], []
    for database in options.database:
        with tempfile.TemporaryDirectory() as folder, locations(database, Path(folder)) as new:
            start = time.perf_counter()
            counts = model.run(
                new(), seed=options.seed, writers=options.writers, kills=options.kills
            )
            changes = sum(counts[action] for action in model.ACTIONS)
            figures = counts["kills"], counts["interrupted"], changes, counts["purge"]
            survived.append([database, *figures, time.perf_counter() - start])
            rates = [adds_per_second(new, count, options.seconds) for count in NAMESPACES]
            scaling.append([database, *rates])
    print_table(
        f"The model test passed with {options.writers} writers: nothing was lost.",
        ["", "Kills", "In mid-change", "Changes acknowledged", "Purges among them", "Seconds"],
        survived,
    )
    print_table(
        f"Single adds a second, from {SCALING_WRITERS} processes, by number of namespaces",
        ["", *map(str, NAMESPACES)],
        scaling,
    )


def adds_per_second(new_location: Callable[[], str], namespaces: int, seconds: float) -> float:
    location = new_location()
    tagwell.open(location, background=False).close()
    ready, total = FORK.Barrier(SCALING_WRITERS), FORK.Value("q", 0)
    writers = [
        FORK.Process(target=add_for, args=(location, f"n{n % namespaces}", seconds, ready, total))
        for n in range(SCALING_WRITERS)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
        if writer.exitcode:
            raise SystemExit("a writer failed")
    return float(total.value / seconds)


def add_for(
    location: str, namespace: str, seconds: float, ready: Barrier, total: "Synchronized[int]"
) -> None:
    with tagwell.open(location, namespace=namespace, background=False) as memory:
        memory.add("This one warms up.")
        ready.wait(60)
        deadline, added = time.monotonic() + seconds, 0
        while time.monotonic() < deadline:
            memory.add(f"Order {added} was shipped to Acme on 5 May 2027.")
            added += 1
    with total.get_lock():
        total.value += added


if __name__ == "__main__":
    main()
