"""Run the benchmarks one after another, and print their tables as Markdown."""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PARTS = (
    "quality",
    "recall",
    "graph",
    "semantic",
    "headline",
    "speed",
    "namespaces",
    "sync",
    "serving",
    "hooks",
    "kills",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to speed.py.")
    parser.add_argument("--locomo", required=True, help="locomo10.json, or a folder that has it")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options, for_speed = parser.parse_known_args()
    commands = {
        "quality": [HERE / "quality.py", options.locomo],
        "recall": [HERE / "recall.py", options.locomo],
        "semantic": [HERE / "semantic_speed.py", options.locomo],
        "graph": [HERE / "graph.py", options.locomo],
        "headline": [HERE / "headline.py", options.locomo],
        "speed": [HERE / "speed.py", options.locomo, *for_speed],
        "namespaces": [HERE / "namespaces.py"],
        "sync": [HERE / "syncing.py"],
        "serving": [HERE / "serving.py", options.locomo],
        "hooks": [HERE / "hooks.py", options.locomo],
        "kills": [HERE / "durability.py"],
    }
    for part in options.only:
        print(f"\n## {part.capitalize()}", flush=True)
        done = subprocess.run([sys.executable, *commands[part]])
        if done.returncode:
            raise SystemExit(done.returncode)


if __name__ == "__main__":
    main()
