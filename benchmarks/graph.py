"""The graph: what links cost a write, what a walk adds to search, and each operator's speed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from corpus import Corpus
from locomo import Conversation, Question, read_locomo
from measuring import Latency, latency, print_table, timed

import tagwell

MODEL_SECONDS = 0.2
ROUNDS, ADDS_PER_ROUND, INLINE_ADDS = 5, 200, 20
CUES = {"Zorblat": 100_000, "Quillon": 100}
VERBS = ("painted", "visited", "renewed", "cancelled", "repaired", "photographed", "sold")


def ingest_latency(corpus: Corpus, folder: Path) -> None:
    """Profiles take turns, so that a drift in the disk's speed touches them alike."""
    inline = folder / "inline.yaml"
    inline.write_text("plugins: [wordnet, chrono, literal, llm]")
    profiles = {"No links": "default", "`links`": "graph", "`llm`, deferred": "llm"}
    times: dict[str, list[float]] = defaultdict(list)
    for turn in range(ROUNDS):
        with FakeModel():
            for name, profile in profiles.items():
                with tagwell.open(folder / f"{profile}.db", profile=profile) as memory:
                    memory.add_many(corpus.records(ADDS_PER_ROUND, f"warm{turn}-"))
                    records = corpus.records(ADDS_PER_ROUND, f"timed{turn}-")
                    times[name] += time_adds(memory, records)
    with FakeModel() as model, tagwell.open(folder / "inline.db", profile=inline) as memory:
        times["`llm`, inline"] = time_adds(memory, corpus.records(INLINE_ADDS))
    tokens = model.tokens // INLINE_ADDS
    base = Latency.of(times["No links"]).p50
    print_table(
        f"One `add`; the model is a local fake that takes {MODEL_SECONDS} s a reply",
        ["", "p50, ms", "p95, ms", "p50 against no links", "Tokens a record"],
        [
            [name, *Latency.of(each), Latency.of(each).p50 / base, tokens * ("llm" in name)]
            for name, each in times.items()
        ],
    )


def time_adds(memory: tagwell.Memory, records: Iterable[dict[str, Any]]) -> list[float]:
    return [timed(lambda record: memory.add(**record), each) for each in records]


class FakeModel:
    """In a process of its own, so that serving costs this interpreter nothing."""

    def __enter__(self) -> "FakeModel":
        command = [sys.executable, "-m", "tagwell_llm.testing", str(MODEL_SECONDS)]
        self._server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert self._server.stdout
        os.environ.update(
            OPENAI_BASE_URL=self._server.stdout.readline().strip(), OPENAI_API_KEY="-"
        )
        return self

    def __exit__(self, *_: object) -> None:
        self.tokens: int = sum(json.loads(self._server.communicate()[0]).values())


def walks(conversations: list[Conversation], folder: Path) -> None:
    rows: list[list[object]] = []
    for profile, fields in ("agent", None), ("graph", None), ("agent", ("id", "content")):
        results = []
        for name, records, questions in conversations:
            with tagwell.open(folder / f"{name}-{len(rows)}.db", profile=profile) as memory:
                memory.ingest({key: record[key] for key in fields or record} for record in records)
                results += [compared(memory, question) for question in questions]
        label = f"`{profile}`" + (", content alone" if fields else "")
        rows.append([label, *map(fmean, zip(*results, strict=True))])
    print_table(
        "A walk from each question, beside as many of search's hits",
        ["", "Records", "… not among those hits", "Walk: evidence, %", "Search: evidence, %"],
        rows,
    )


def compared(memory: tagwell.Memory, question: Question) -> tuple[float, ...]:
    walked = {each.record.id for each in memory.graph.walk(question=question.text).reached}
    found = {hit.record.id for hit in memory.search(question.text, limit=len(walked) or 1)}
    shares = (
        100 * len(question.evidence & ids) / len(question.evidence) for ids in (walked, found)
    )
    return len(walked), len(walked - found), *shares


def operators(folder: Path) -> None:
    rows = []
    with tagwell.open(folder / "busy.db", profile="graph", background=False) as memory:
        graph = memory.graph
        for cue, count in CUES.items():
            memory.ingest(
                {"id": f"{cue}{n}", "content": f"{cue} {VERBS[n % len(VERBS)]} the boat."}
                for n in range(count)
            )
        for cue in CUES:
            assert graph.contents(cue, "paint")
            calls: list[Callable[[str], object]] = [
                graph.tags,
                lambda cue: graph.contents(cue, "paint", limit=10),
                lambda cue: graph.links(f"{cue}7"),
            ]
            times = [latency(call, [cue] * 200).p50 for call in calls]
            rows.append([CUES[cue], *times])
    print_table(
        "Operators on SQLite, p50 in ms", ["Cue's records", "tags", "contents", "links"], rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    conversations = read_locomo(parser.parse_args().locomo)
    with tempfile.TemporaryDirectory() as folder:
        ingest_latency(Corpus(conversations), Path(folder))
        walks(conversations, Path(folder))
        operators(Path(folder))


if __name__ == "__main__":
    main()
