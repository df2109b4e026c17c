"""The speed of embedding, and of search by meaning beside keyword search on the same store.

python benchmarks/semantic_speed.py LOCOMO_PATH [--records N]
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from corpus import Corpus
from locomo import read_locomo
from measuring import Latency, print_table, timed

import tagwell
from tagwell_embed import Embed, Transformer

KEYWORD: list[Any] = ["wordnet", "chrono", "literal"]
TURNS, QUESTIONS, RERANKED, BATCH = 1000, 200, 10, 5000


def embed_turns(texts: list[str]) -> tuple[float, Any]:
    """Turns a second on all cores, and their vectors."""
    plugin, records = Embed(), [tagwell.Record(content=text) for text in texts]
    plugin.extract(records[0])
    start = time.perf_counter()
    tags: Any = plugin.extract_batch(records)
    return len(texts) / (time.perf_counter() - start), np.array([each[0].values for each in tags])


def fill(store: Path, corpus: Corpus, count: int, real: Any) -> None:
    """Each vector is the sum of three real ones, which scans as fast and saves half an hour."""
    chance, records = np.random.default_rng(0), corpus.records(count)

    def mixed(_: Transformer, texts: list[str], reduce: object) -> Any:
        return real[chance.integers(len(real), size=(len(texts), 3))].sum(axis=1)

    with (
        patch.object(Transformer, "run", mixed),
        tagwell.open(store, profile={"plugins": [*KEYWORD, "embed"]}, background=False) as memory,
    ):
        while batch := list(islice(records, BATCH)):
            memory.add_many(batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    options = parser.parse_args()
    conversations = read_locomo(options.locomo)
    corpus, rows = Corpus(conversations), []
    rate, real = embed_turns([r["content"] for c in conversations for r in c.records][:TURNS])
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "store.db")
        fill(store, corpus, options.records, real)
        for name, plugins, questions in (
            ("Keywords", KEYWORD, QUESTIONS),
            ("With `embed`, the query's embedding included", [*KEYWORD, "embed"], QUESTIONS),
            ("With `rerank` too", [*KEYWORD, "embed", "rerank"], RERANKED),
        ):
            with tagwell.open(store, profile={"plugins": plugins}, read_only=True) as memory:
                first = timed(memory.search, corpus.questions[-1])
                times = [timed(memory.search, text) for text in corpus.questions[:questions]]
            rows.append((name, Latency.of(times), first))
    print_table(
        f"Search at {options.records:,} records on SQLite",
        ["", "p50, ms", "p95, ms", "p50 against keywords", "First search, s"],
        ([name, *times, times.p50 / rows[0][1].p50, first] for name, times, first in rows),
    )
    print_table("Embedding LoCoMo's turns on all cores", ["Turns a second"], [[rate]])


if __name__ == "__main__":
    main()
