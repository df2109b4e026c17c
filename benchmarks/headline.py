"""The headline speed figures and their targets, beside FTS5, tantivy and the last release.

python benchmarks/headline.py LOCOMO_PATH [--records 200000]
"""

import argparse
import importlib
import json
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from corpus import Corpus
from locomo import read_locomo
from measuring import Latency, command, locations, print_table, timed
from peers import PEERS, Search, query_words
from releases import RELEASE, ROOT, install, install_release

import tagwell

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

    def search_seconds(
        self, questions: Sequence[str], *, snippets: bool = False, **options: Any
    ) -> list[float]:
        """The store is opened afresh, so that no run gains from another's cache."""
        with tagwell.open(self.store, background=False) as memory:

            def search(text: str) -> object:
                return [snippets and hit.snippet for hit in memory.search(text, **options)]

            search(self.warm_up)
            return [timed(search, each) for each in questions]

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
    yield "Import, records/s", *rates, f"{rates[0] / rates[1]:.2f}× FTS5", ""
    yield "Bytes a record", *sizes, "", ""
    for each, target in ((large, "18× or more"), (small, "")):
        times = each.search_times()
        ratio = f"{times[1] / times[0]:.1f}× FTS5's speed"
        yield f"Search p50 at {each.count:,} records, ms", *times, ratio, target
        if each is large:
            own = Latency.of(each.search_seconds(each.questions, snippets=True)).p50
            yield "… with its snippets read", own, "", "", f"{times[1] / own:.1f}× FTS5's speed", ""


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


def beside_the_release(large: Corpora, folder: Path) -> Iterator[Row]:
    """Both are installed alike and take turns, so that a busy machine slows both."""
    programs = [install(ROOT, folder / "current") / "tagwell", install_release(folder) / "tagwell"]
    stores = {program: folder / f"installed-{n}.db" for n, program in enumerate(programs)}

    def seconds(*arguments: object) -> list[float]:
        return [command(*arguments, "--store", stores[p], program=p).seconds for p in programs]

    today, then = seconds("import", large.file)
    yield "Import, s", today, "", "", f"{today / then:.2f}× {RELEASE}'s time", "1× or less"
    runs = [seconds("search", text) for text in large.questions[:COLD_RUNS]]
    today, then = map(statistics.median, zip(*runs, strict=True))
    ratio = f"{today / then:.2f}× {RELEASE}'s time"
    yield "Cold `tagwell search`, s", today, "", "", ratio, "1.25× or less"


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
    parser.add_argument("--skip", choices=["release", "postgres"], nargs="*", default=[])
    options = parser.parse_args()
    corpus = Corpus(read_locomo(options.locomo))

    def rows(folder: Path) -> Iterator[Row]:
        large = Corpora(corpus, options.records, folder)
        yield from beside_engines(large, Corpora(corpus, SMALL, folder))
        yield from query_features(large)
        if "release" not in options.skip:
            yield from beside_the_release(large, folder)
        yield after_a_write(large, corpus)
        if "postgres" not in options.skip:
            yield from round_trips(corpus, folder)
        yield "Import, peak MB", large.imported.megabytes, "", "", "", ""

    with tempfile.TemporaryDirectory() as name:
        title = f"On SQLite at {options.records:,} records, unless stated"
        print_table(title, ["", "Tagwell", *ENGINES, "Ratio", "Target"], rows(Path(name)))


if __name__ == "__main__":
    main()
