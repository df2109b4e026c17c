"""What a process holds with many namespaces in use, beside the same store with one. Linux only."""

import argparse
import tempfile
import threading
import time
from pathlib import Path

from measuring import DATABASES, locations, print_table

import tagwell

IDLE_SECONDS = 10


def footprint() -> list[float]:
    """Threads, open files, resident megabytes, and the percentage of a core used while idle."""
    time.sleep(3)  # The worker looks for other processes' writes for a moment after its own.
    start = time.process_time()
    time.sleep(IDLE_SECONDS)
    idle = 100 * (time.process_time() - start) / IDLE_SECONDS
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    files = len(list(Path("/proc/self/fd").iterdir()))
    return [threading.active_count(), files, int(status["VmRSS"].split()[0]) / 1000, idle]


def measure(location: str, count: int) -> list[list[object]]:
    rows: list[list[object]] = []
    with tagwell.Store(location) as store:
        memories = [store.namespace(f"user-{number}") for number in range(count)]
        for used in 1, count:
            for memory in memories[:used]:
                memory.add(f"The contract of {memory.namespace} renews on 1 March 2027.")
                memory.search("contract renewal")
            rows.append([used, *footprint()])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--namespaces", type=int, default=10_000)
    parser.add_argument("--database", choices=DATABASES, default=DATABASES[0])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, locations(options.database, Path(folder)) as new:
        print_table(
            f"{options.database}: each namespace written and searched once",
            ["Namespaces", "Threads", "Open files", "Memory, MB", "Idle CPU, %"],
            measure(new(), options.namespaces),
        )


if __name__ == "__main__":
    main()
