"""`tagwell serve`: what HTTP adds to a search, and how long the explorer's pages take."""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from corpus import HALF, Corpus
from locomo import read_locomo
from measuring import DATABASES, Latency, command, latency, locations, print_table, timed
from servers import Client, new_token, serving

import tagwell

API = "/v1/namespaces/default"
QUESTIONS = 200
PAGE_LOADS = 10


def measure_search(memory: tagwell.Memory, client: Client, corpus: Corpus) -> dict[str, object]:
    """Each question is asked both ways in turn, so that the machine's load affects both alike."""

    def over_http(question: str) -> object:
        return json.loads(client.fetch(f"{API}/search", {"query": question}))

    def in_process(question: str) -> object:
        return [(hit.record, hit.snippet, hit.dates) for hit in memory.search(question)]

    questions = corpus.questions[: QUESTIONS + 1]
    pairs = [(timed(in_process, each), timed(over_http, each)) for each in questions][1:]
    local, remote = (Latency.of(times) for times in zip(*pairs, strict=True))
    return {
        "Search in process, p50, ms": local.p50,
        "Search over HTTP, p50, ms": remote.p50,
        "… the median difference, ms": Latency.of([far - near for near, far in pairs]).p50,
    }


def measure_pages(client: Client, corpus: Corpus, count: int) -> dict[str, object]:
    questions = corpus.questions[-PAGE_LOADS:]
    pages = {
        "latest records": ["/"] * PAGE_LOADS,
        "search": [f"/?{urlencode({'q': each})}" for each in questions],
        "search with a filter": [f"/?{urlencode({'q': q, 'where': HALF})}" for q in questions],
        "context": [f"/?{urlencode({'q': each, 'show': 'context'})}" for each in questions],
        "timeline": ["/timeline"] * PAGE_LOADS,
        "timeline by time mentioned": ["/timeline?by=mentioned"] * PAGE_LOADS,
        "timeline of a month": [f"/timeline?when=2023-{n + 1:02}" for n in range(PAGE_LOADS)],
        "record": [f"/record?id=r{n * count // PAGE_LOADS}" for n in range(PAGE_LOADS)],
        "graph's start": ["/graph"] * PAGE_LOADS,
        "graph": [f"/graph?cue={cue}" for cue in ("family", "friend", "dog", "art", "book")],
        "status": ["/status"] * PAGE_LOADS,
    }
    return {
        f"Page: {name}, p95, ms": latency(client.fetch, urls).p95 for name, urls in pages.items()
    }


def measure(store: str, corpus: Corpus, records: int) -> dict[str, object]:
    token = new_token(store, "benchmark")
    with (
        tagwell.open(store, background=False) as memory,
        serving(store) as server,
        closing(Client(server.address, token)) as client,
    ):
        return measure_search(memory, client, corpus) | measure_pages(client, corpus, records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--database", choices=DATABASES, nargs="+", default=DATABASES)
    options = parser.parse_args()
    corpus, results = Corpus(read_locomo(options.locomo)), {}
    with tempfile.TemporaryDirectory() as folder:
        file = corpus.write(options.records, Path(folder, "corpus.jsonl"))
        for database in options.database:
            with locations(database, Path(folder)) as new_store:
                store = new_store()
                command("import", file, "--store", store, "--profile", "agent")
                results[database] = measure(store, corpus, options.records)
    names = next(iter(results.values()))
    print_table(
        f"Serving {options.records:,} records",
        ["", *results],
        [[name, *(figures[name] for figures in results.values())] for name in names],
    )


if __name__ == "__main__":
    main()
