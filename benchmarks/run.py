"""Run the benchmarks one after another, and print their tables as Markdown."""

import argparse
import subprocess
import sys
from pathlib import Path

from chats import add_set_options

HERE = Path(__file__).parent
# Each script, and the data that it takes: one set, all that were named, or none.
PARTS = {
    "recall": "all",
    "fit": "all",
    "contexts": "all",
    "main_job": "beam",
    "headline": "locomo",
    "semantic_speed": "locomo",
    "speed": "locomo",
    "graph": "locomo",
    "namespaces": "",
    "syncing": "",
    "service": "prefeval",
    "tenants": "prefeval",
    "serving": "locomo",
    "hooks": "locomo",
    "durability": "",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    sets = {name: path for name in ("locomo", "beam", "prefeval") if (path := vars(options)[name])}
    own = [
        path for kind in ("tuning", "coding") for path in HERE.glob(f"data/{kind}-*.records.jsonl")
    ]
    every = [
        *(f"--{name}={path}" for name, path in sets.items()),
        "--chats",
        *options.chats,
        *sorted(own),
    ]
    arguments = {"": [], "all": every} | {name: [path] for name, path in sets.items()}
    for part in options.only:
        print(f"\n## {part}", flush=True)
        if PARTS[part] not in arguments:
            print(f"\nSkipped: it needs --{PARTS[part]}.")
        elif status := subprocess.call(
            [sys.executable, HERE / f"{part}.py", *arguments[PARTS[part]]]
        ):
            raise SystemExit(status)


if __name__ == "__main__":
    main()
