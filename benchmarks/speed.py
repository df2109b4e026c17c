"""Import, search, timeline and re-tagging speed on each database, beside other engines."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from chart import write_chart
from corpus import HALF, THOUSANDTH, Corpus
from locomo import read_locomo
from measuring import DATABASES, Latency, command, latency, locations, print_table, timed
from peers import PEERS

import tagwell

QUESTIONS = 200
SMALL_NAMESPACE = 1000
SEARCH, IMPORT = "Search p50, ms", "Import, records/s"
# A changed setting makes every record stale for wordnet, the plugin that has most tags.
RECONFIGURED = "plugins: [{{name: wordnet, settings: {{min_length: {}}}}}, chrono, literal]"

Figures = dict[str, float]


def measure_peer(name: str, file: Path, count: int, corpus: Corpus) -> Figures:
    with tempfile.TemporaryDirectory(dir=file.parent) as folder, file.open() as lines:
        start = time.perf_counter()
        search = PEERS[name]((json.loads(line)["content"] for line in lines), Path(folder))
        rate = count / (time.perf_counter() - start)
        search(corpus.questions[-1])
        times = latency(search, corpus.questions[:QUESTIONS])
    return {IMPORT: rate, SEARCH: times.p50, "Search p95, ms": times.p95}


def measure_tagwell(
    new_store: Callable[[], str], file: Path, count: int, corpus: Corpus
) -> Figures:
    store, questions = new_store(), corpus.questions[:QUESTIONS]
    imported = command("import", file, "--store", store)

    def searching(where: str = "", namespace: str = "default", store: str = store) -> Latency:
        """Each run opens the store afresh, so that none gains from another's cache."""
        with tagwell.open(store, namespace=namespace, background=False) as memory:
            memory.search(corpus.questions[-1])
            return latency(lambda text: memory.search(text, where=where.split()), questions)

    plain, alone = searching(), new_store()
    cold = sorted(command("search", question, "--store", store) for question in questions[:15])[7]
    for place in (store, alone):
        with tagwell.open(place, namespace="small", background=False) as memory:
            memory.ingest(corpus.records(SMALL_NAMESPACE, "small"))
    figures = {
        IMPORT: count / imported.seconds,
        SEARCH: plain.p50,
        "Search p95, ms": plain.p95,
        "… with a filter that keeps 50%, p50": searching(HALF).p50,
        "… with a filter that keeps 0.1%, p50": searching(THOUSANDTH).p50,
        "… in a namespace of 1,000, p50": searching(namespace="small").p50,
        "… in that namespace alone, p50": searching(namespace="small", store=alone).p50,
        "Cold `tagwell search`, s": cold.seconds,
        "Cold `tagwell search`, MB": cold.megabytes,
        "Import, peak MB": imported.megabytes,
    }
    figures |= measure_small_calls(store, corpus)
    return figures | measure_retagging(store, file.with_suffix(".yaml"), count, questions)


def measure_small_calls(store: str, corpus: Corpus) -> Figures:
    months = [f"{year}-{month:02}" for year in range(2021, 2025) for month in range(1, 13)]
    with tagwell.open(store, background=False) as memory:
        written = latency(lambda month: memory.timeline(written=month, limit=20), months * 10)
        about = latency(lambda month: memory.timeline(about=month, limit=20), months * 10)
        added = latency(lambda record: memory.add(**record), corpus.records(300, "new"))
    return {
        "Timeline page by time written, ms": written.p50,
        "Timeline page by time mentioned, ms": about.p50,
        "One `add`, ms": added.p50,
    }


def measure_retagging(store: str, profile: Path, count: int, questions: list[str]) -> Figures:
    profile.write_text(RECONFIGURED.format(4))
    rate = count / command("retag", "--store", store, "--profile", profile).seconds
    profile.write_text(RECONFIGURED.format(3))
    p95 = {}
    for state, background in (("idle", False), ("re-tagging", True)):
        with tagwell.open(store, profile=profile, background=background) as memory:
            memory.search(questions[-1])
            times = [
                timed(memory.search, q) for q, _ in zip(cycle(questions), range(600), strict=False)
            ]
        p95[f"Search p95 while {state}, ms"] = Latency.of(times).p95
    return {"Re-tagging, records/s": rate, **p95}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, nargs="+", default=[100_000, 200_000, 1_000_000])
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    parser.add_argument("--peers", choices=PEERS, nargs="*", default=list(PEERS))
    parser.add_argument("--chart", type=Path, help="write an SVG of search latency here")
    options = parser.parse_args()
    corpus, searches = Corpus(read_locomo(options.locomo)), {}
    for count in options.records:
        with tempfile.TemporaryDirectory() as folder:
            file = corpus.write(count, Path(folder, "corpus.jsonl"))
            results = {}
            for database in options.database:
                with locations(database, Path(folder)) as new_store:
                    results[f"Tagwell, {database}"] = measure_tagwell(
                        new_store, file, count, corpus
                    )
            results |= {name: measure_peer(name, file, count, corpus) for name in options.peers}
        names = next(iter(results.values()))
        rows = [[name, *(each.get(name, "") for each in results.values())] for name in names]
        print_table(f"Speed at {count:,} records", ["", *results], rows)
        searches[f"{count:,} records"] = {name: each[SEARCH] for name, each in results.items()}
    if options.chart:
        write_chart(options.chart, f"{SEARCH} (shorter is faster)", searches)


if __name__ == "__main__":
    main()
