"""The graph: what links cost a write, what a bounded walk saves, and each operator's speed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

from corpus import Corpus
from locomo import Conversation, read_locomo
from measuring import Latency, latency, print_table, timed

import tagwell
from tagwell.graph.choosing import phrases
from tagwell.pipeline.cues import cue_naming
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import load_profile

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


class PlainExpansion:
    """Cue → content with no tag between, for two hops, over the same links."""

    def __init__(self, memory: tagwell.Memory, ids: list[str]) -> None:
        self._number = cue_naming(Pipeline(load_profile("graph")).parser).number
        self._cues = {
            key: [self._number(link.cue) for link in memory.graph.links(key, limit=1000)]
            for key in ids
        }
        self._records: dict[int, list[str]] = defaultdict(list)
        for key in reversed(ids):
            for cue in set(self._cues[key]):
                self._records[cue].append(key)

    def visit(self, question: str, *, rarest_first: bool) -> list[str]:
        cues = [self._number(phrase) for phrase in phrases(question)]
        first = self._expand(sorted(cues, key=lambda c: len(self._records[c]) * rarest_first))
        second = self._expand(cue for key in first for cue in self._cues[key])
        return list(dict.fromkeys(first + second))

    def _expand(self, cues: Iterable[int]) -> list[str]:
        return list(
            dict.fromkeys(chain.from_iterable(self._records[c] for c in dict.fromkeys(cues)))
        )


def walks(conversations: list[Conversation], folder: Path) -> None:
    results: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for name, records, questions in conversations:
        with tagwell.open(folder / f"{name}.db", profile="graph") as memory:
            plain = PlainExpansion(memory, [record.id for record in memory.add_many(records)])
            for text, evidence, _ in questions:
                walked = [each.record.id for each in memory.graph.walk(question=text).reached]
                everything = plain.visit(text, rarest_first=False)
                rarest = plain.visit(text, rarest_first=True)
                for way, ids in {
                    "Bounded walk, default settings": walked,
                    "Plain expansion": everything,
                    "… cut to the walk's budget": everything[: len(walked)],
                    "… cut to it, rarest cue first": rarest[: len(walked)],
                }.items():
                    results[way].append((len(ids), 100 * len(evidence & {*ids}) / len(evidence)))
    print_table(
        "Two hops from each question's cues",
        ["", "Records visited", "Evidence reached, %"],
        [
            [way, *(float(mean(c)) for c in zip(*rows, strict=True))]
            for way, rows in results.items()
        ],
    )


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
