"""The headline speed figures and their targets, beside FTS5, tantivy and the first release.

python benchmarks/headline.py LOCOMO_PATH [--records 200000]
"""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from corpus import Corpus
from locomo import read_locomo
from measuring import TESTS, Latency, command, locations, print_table, timed
from peers import PEERS, Search, query_words

import tagwell

RELEASE = "74baef0"
ENGINES = ("FTS5", "tantivy")
QUESTIONS, ROUNDS = 200, 3
SMALL = 5000
COLD_RUNS = 21

Row = Sequence[object]


class Corpora:
    """The same records in a Tagwell store and in each other engine."""

    def __init__(self, corpus: Corpus, count: int, folder: Path) -> None:
        self.count, self.questions = count, corpus.questions[:QUESTIONS]
        self.rounds = [corpus.questions[n * QUESTIONS :][:QUESTIONS] for n in range(ROUNDS)]
        self.warm_up = corpus.questions[-1]
        self.file = corpus.write(count, folder / f"{count}.jsonl")
        self.store = folder / f"{count}.db"
        self.imported = command("import", self.file, "--store", self.store)
        self.rates = [count / self.imported.seconds]
        self.sizes = [self.store.stat().st_size / count]
        self.engines: list[Search] = []
        for name in ENGINES:
            place, start = Path(tempfile.mkdtemp(dir=folder)), time.perf_counter()
            with self.file.open() as lines:
                texts = (json.loads(line)["content"] for line in lines)
                self.engines.append(PEERS[name](texts, place))
            self.rates.append(count / (time.perf_counter() - start))
            self.sizes.append(sum(file.stat().st_size for file in place.rglob("*")) / count)

    def search_seconds(self, questions: Sequence[str], **options: Any) -> list[float]:
        """The store is opened afresh, so that no run gains from another's cache."""
        with tagwell.open(self.store, background=False) as memory:
            memory.search(self.warm_up)
            return [timed(lambda text: memory.search(text, **options), each) for each in questions]

    def search_time(self, questions: Sequence[str], **options: Any) -> float:
        return Latency.of(self.search_seconds(questions, **options)).p50

    def search_times(self) -> list[float]:
        """The engines take turns, so a busy machine slows all. No question is asked twice."""
        seconds: list[list[float]] = [[] for _ in range(1 + len(self.engines))]
        for questions in self.rounds:
            seconds[0] += self.search_seconds(questions)
            for search, own in zip(self.engines, seconds[1:], strict=True):
                search(self.warm_up)
                own += [timed(search, each) for each in questions]
        return [Latency.of(own).p50 for own in seconds]


def beside_engines(large: Corpora, small: Corpora) -> Iterator[Row]:
    rates, sizes = large.rates, large.sizes
    yield "Import, records/s", *rates, f"{rates[0] / rates[1]:.2f}× FTS5", "0.3× or more"
    yield "Bytes a record", *sizes, "", "850 or fewer"
    for each, target in ((large, "18× or more"), (small, "1× or more")):
        times = each.search_times()
        ratio = f"{times[1] / times[0]:.1f}× FTS5's speed"
        yield f"Search p50 at {each.count:,} records, ms", *times, ratio, target


def query_features(large: Corpora) -> Iterator[Row]:
    """The longest word of each question is cut short, or has two letters swapped."""

    def changed(change: Callable[[str], str]) -> list[str]:
        longest = (max(query_words(text), key=len, default="") for text in large.questions)
        pairs = zip(longest, large.questions, strict=True)
        return [re.sub(rf"(?i)\b{word}\b", change(word), text) for word, text in pairs]

    prefixes = changed(lambda word: f"{word[:4]}*")
    typos = changed(lambda word: word[:2] + word[3:1:-1] + word[4:])
    between = {"project": {"$gte": "p3", "$lt": "p8"}}
    plain = large.search_time(large.questions)
    for name, taken in (
        ("a prefix", large.search_time(prefixes)),
        ("a typo", large.search_time(typos)),
        ("a range filter", large.search_time(large.questions, filter=between)),
    ):
        yield f"Search with {name}, ms", taken, "", "", f"{taken / plain:.2f}× plain", "2× or less"


def after_a_write(large: Corpora, corpus: Corpus) -> Row:
    repeats, afters = [], []
    with tagwell.open(large.store, background=False) as memory:
        for text, record in zip(large.questions, corpus.records(QUESTIONS, "new"), strict=False):
            memory.search(text)
            repeats.append(timed(memory.search, text))
            memory.add(**record)
            afters.append(timed(memory.search, text))
    repeat, after = 1000 * statistics.median(repeats), 1000 * statistics.median(afters)
    ratio = f"{after / repeat:.2f}× a repeat"
    return "Search just after a write, ms", after, "", "", ratio, "1.25× or less"


def cold_search(large: Corpora, folder: Path) -> Row:
    """Both are installed alike and take turns, so that a busy machine slows both."""
    current, old_store = install(TESTS.parent, folder / "current"), folder / "released.db"
    released = install(export_release(folder / "source"), folder / "released")
    command("import", large.file, "--store", old_store, program=released)
    runs = [
        (
            command("search", text, "--store", large.store, program=current).seconds,
            command("search", text, "--store", old_store, program=released).seconds,
        )
        for text in large.questions[:COLD_RUNS]
    ]
    today, then = map(statistics.median, zip(*runs, strict=True))
    return (
        "Cold `tagwell search`, s",
        today,
        "",
        "",
        f"{today / then:.2f}× {RELEASE}",
        "0.6× or less",
    )


def export_release(source: Path) -> Path:
    source.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=TESTS.parent)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    return source


def install(source: Path, venv: Path) -> Path:
    """The default install, alone in a new environment. Gives its command."""
    from uv import find_uv_bin

    options = ["--constraints", "constraints.txt", "--compile-bytecode", "--refresh"]
    for arguments in (
        ["venv", "--python", sys.executable, str(venv)],
        ["pip", "install", "--python", str(venv), *options, "."],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], cwd=source, check=True)
    return venv / "bin" / "tagwell"


def round_trips(corpus: Corpus, folder: Path) -> Iterator[Row]:
    """Medians, counted by a proxy in front of a throwaway PostgreSQL server."""
    counts: list[list[int]] = []
    with locations("PostgreSQL", folder) as new_store:
        proxy = importlib.import_module("support.proxies").CountingProxy(new_store())
        with proxy, tagwell.open(proxy.url, background=False) as memory:
            memory.ingest(corpus.records(SMALL))
            questions = iter(corpus.questions)
            for record in islice(corpus.records(SMALL, "new"), 21):
                calls = (
                    lambda: memory.search(next(questions)),
                    lambda: memory.add(**record),  # noqa: B023
                    lambda: memory.search(next(questions)),
                )
                counts.append(list(map(proxy.count, calls)))
    names = ("a search", "an `add`", "a search after a write")
    for name, trips, target in zip(names, zip(*counts, strict=True), (3, 4, 3), strict=True):
        yield f"PostgreSQL round trips of {name}", statistics.median_low(trips), "", "", "", target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--skip", choices=["cold", "postgres"], nargs="*", default=[])
    options = parser.parse_args()
    corpus = Corpus(read_locomo(options.locomo))

    def rows(folder: Path) -> Iterator[Row]:
        large = Corpora(corpus, options.records, folder)
        yield from beside_engines(large, Corpora(corpus, SMALL, folder))
        yield from query_features(large)
        if "cold" not in options.skip:
            yield cold_search(large, folder)
        yield after_a_write(large, corpus)
        if "postgres" not in options.skip:
            yield from round_trips(corpus, folder)
        yield "Import, peak MB", large.imported.megabytes, "", "", "", ""

    with tempfile.TemporaryDirectory() as name:
        title = f"On SQLite at {options.records:,} records, unless stated"
        print_table(title, ["", "Tagwell", *ENGINES, "Ratio", "Target"], rows(Path(name)))


if __name__ == "__main__":
    main()
