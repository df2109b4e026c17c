"""The quantities plugin: F1 on labelled amounts, and how its time grows with a record."""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from measuring import print_table

import tagwell
from tagwell_quantities import Quantities

PLUGIN = Quantities()
SIGNED = re.compile(r"[$€£¥] ?([0-9][0-9,]*(?:\.[0-9]+)?)")
RUNS = {"digits": "1 22 333 ", "amounts": "It cost $5 and took 2 hours. ", "prose": "One of us. "}


def amounts(text: str) -> list[float]:
    tags = PLUGIN.extract(tagwell.Record(content=text))
    fields = [tag for tag in tags if isinstance(tag, tagwell.Field) and tag.label == "money"]
    return [field.value for field in fields if isinstance(field.value, int | float)]


def digits_after_a_sign(text: str) -> list[float]:
    return [float(digits.replace(",", "")) for digits in SIGNED.findall(text)]


def scores(find: Callable[[str], list[float]], path: Path) -> list[float]:
    """Precision, recall and F1 over the values, whatever their currency."""
    right = found = wanted = 0
    for case in map(json.loads, path.read_bytes().splitlines()):
        got, labelled = Counter(find(case["text"])), Counter(case["money"])
        right += (got & labelled).total()
        found, wanted = found + got.total(), wanted + labelled.total()
    return [right / found, right / wanted, 2 * right / (found + wanted)]


def seconds(unit: str, length: int) -> float:
    record, start = tagwell.Record(content=unit * (length // len(unit))), time.process_time()
    PLUGIN.extract(record)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="JSON Lines with `text` and `money`")
    path = parser.parse_args().labelled
    readers = {"`quantities`": amounts, "The digits after a sign": digits_after_a_sign}
    rows = [[name, *(f"{s:.3f}" for s in scores(find, path))] for name, find in readers.items()]
    print_table("Amounts of money", ["", "Precision", "Recall", "F1"], rows)
    times = {name: [seconds(unit, 10**4), seconds(unit, 10**5)] for name, unit in RUNS.items()}
    print_table(
        "CPU seconds on one record",
        ["", "10 kB", "100 kB", "Ratio"],
        [[name, short, long, long / short] for name, (short, long) in times.items()],
    )


if __name__ == "__main__":
    main()
