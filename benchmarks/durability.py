"""The model test at full size, and how writes scale with the number of namespaces."""

import argparse
import importlib
import multiprocessing
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from measuring import DATABASES, TESTS, locations, print_table

import tagwell

FORK = multiprocessing.get_context("fork")
SCALING_WRITERS = 8
NAMESPACES = (1, 2, 4, 8)
# On loopback, few cores limit the writers before the locks do.
DISTANT_SECONDS = 0.02
ORDER = "Order {} was shipped to Acme on 5 May 2027."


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
            for delay in (0, DISTANT_SECONDS) if database == "PostgreSQL" else (0,):
                rates = [adds_per_second(new(), n, options.seconds, delay) for n in NAMESPACES]
                name = f"{database}, {delay * 1000:g} ms away" if delay else database
                scaling.append([name, *rates])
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


def adds_per_second(location: str, namespaces: int, seconds: float, delay: float) -> float:
    proxies = importlib.import_module("support.proxies")
    tagwell.open(location, background=False).close()
    ready, total = FORK.Barrier(SCALING_WRITERS), FORK.Value("q", 0)

    def add(namespace: str) -> None:
        with ExitStack() as stack:
            proxy = delay and stack.enter_context(proxies.CountingProxy(location, delay))
            store = tagwell.Store(proxy.url if proxy else location, background=False)
            memory = stack.enter_context(store).namespace(namespace)
            memory.add(ORDER.format(0))
            ready.wait(600)
            deadline, added = time.monotonic() + seconds, 0
            while memory.add(ORDER.format(added)) and time.monotonic() < deadline:
                added += 1
        with total.get_lock():
            total.value += added

    names = [f"n{number % namespaces}" for number in range(SCALING_WRITERS)]
    writers = [FORK.Process(target=add, args=[name]) for name in names]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
        if writer.exitcode:
            raise SystemExit("a writer failed")
    return float(total.value / seconds)


if __name__ == "__main__":
    main()
