"""Search quality beside FTS5, bm25s and tantivy: on LoCoMo, and on documents with no thread.

python benchmarks/quality.py LOCOMO_PATH [--leave-one-out]
"""

import argparse
import ast
import math
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from locomo import CATEGORIES, Conversation, Question, read_locomo
from measuring import print_table
from peers import PEERS

import tagwell
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import load_profile

PROFILES = ("default", "chat")
# Each signal, and the settings that weigh it.
SIGNALS = {
    "related forms": ["related"],
    "idf by thread": ["thread_rarity"],
    "named properties": ["first_property", "other_properties"],
    "dates": ["mentioned", "written", "near_date"],
    "neighbours": ["before", "after", "question"],
    "… of which, a question's share": ["question"],
    "thread": ["thread"],
    "time answer": ["time_answer"],
    "name answer": ["name_answer"],
    "recency": ["recency"],
    "typos": ["typo"],
    **{f"prior: {name}": [name] for name in ("opening", "asking", "replying")},
}
SCALES = (1.0, 0.0, 0.5, 1.5)
SHARES = {"related", "thread_rarity", "before", "after", "question", "thread", "asking"}
SHARES |= {"recency", "typo"}
DOCUMENT_QUERIES = 1000

Finder = Callable[[str], Iterable[str]]
# For each conversation, each question's recall.
Recalls = list[list[float]]


class Trials:
    """The conversations under one profile, a store for each, searched with any ranking."""

    def __init__(self, profile: str, conversations: list[Conversation], folder: Path) -> None:
        shipped = load_profile(profile)
        self._plugins = [asdict(choice) for choice in shipped.plugins]
        self._shipped = asdict(Pipeline(shipped).ranking)
        self._stores = [folder / f"{profile}-{n}.db" for n in range(len(conversations))]
        self._conversations = conversations
        self._known: dict[tuple[int, str], list[float]] = {}
        for store, conversation in zip(self._stores, conversations, strict=True):
            with tagwell.open(store, profile=profile) as memory:
                memory.ingest(conversation.records)

    def uses(self, signal: str) -> bool:
        return any(self._shipped[name] for name in SIGNALS[signal])

    def all(self, scales: dict[str, float]) -> Recalls:
        return [self.one(number, scales) for number in range(len(self._stores))]

    def one(self, number: int, scales: dict[str, float]) -> list[float]:
        """One conversation's recalls, with the weights of some signals scaled."""
        ranking = dict(self._shipped)
        for signal, scale in scales.items():
            for name in SIGNALS[signal]:
                ranking[name] = _scaled(ranking[name], scale, 1 if name in SHARES else math.inf)
        profile, key = {"plugins": self._plugins, "search": ranking}, (number, repr(ranking))
        if key not in self._known:
            with tagwell.open(self._stores[number], profile=profile, read_only=True) as memory:
                self._known[key] = recalls(_finder(memory), self._conversations[number].questions)
        return self._known[key]


def _scaled(weight: Any, scale: float, most: float) -> Any:
    if isinstance(weight, tuple):
        return tuple(_scaled(each, scale, most) for each in weight)
    return min(weight * scale, most)


def _finder(memory: tagwell.Memory) -> Finder:
    return lambda query: [hit.record.id for hit in memory.search(query)]


def _peer(name: str, records: Sequence[dict[str, Any]], folder: Path) -> Finder:
    texts = (record["content"] for record in records)
    search = PEERS[name](texts, Path(tempfile.mkdtemp(dir=folder)))
    return lambda query: [records[place]["id"] for place, _ in search(query)]


def recalls(find: Finder, questions: list[Question]) -> list[float]:
    return [len(q.evidence.intersection(find(q.text))) / len(q.evidence) for q in questions]


def percent(results: Iterable[list[float]]) -> float:
    return 100 * fmean(recall for each in results for recall in each)


def by_category(results: Recalls, conversations: list[Conversation]) -> list[float]:
    """Overall, then for each category."""
    pairs = [
        (question.category, recall)
        for conversation, each in zip(conversations, results, strict=True)
        for question, recall in zip(conversation.questions, each, strict=True)
    ]
    groups = [[r for category, r in pairs if category == name] for name in CATEGORIES.values()]
    return [percent(results), *(percent([group]) if group else math.nan for group in groups)]


def print_recall(
    trials: dict[str, Trials], conversations: list[Conversation], folder: Path
) -> None:
    results = {f"Tagwell, `{name}`": each.all({}) for name, each in trials.items()}
    for name in PEERS:
        results[name] = [
            recalls(_peer(name, c.records, folder), c.questions) for c in conversations
        ]
    questions = sum(len(conversation.questions) for conversation in conversations)
    print_table(
        f"Evidence recall@10, %, on {len(conversations)} conversations and {questions} questions",
        ["", "all", *CATEGORIES.values()],
        ([name, *by_category(each, conversations)] for name, each in results.items()),
    )


def print_ablations(trials: dict[str, Trials], conversations: list[Conversation]) -> None:
    def cells(each: Trials, signal: str) -> Sequence[object]:
        if not each.uses(signal):
            return "", "", ""
        on, off = each.all({}), each.all({signal: 0})
        worse = sum(sum(without) < sum(kept) for kept, without in zip(on, off, strict=True))
        return *by_category(off, conversations)[:2], f"{worse} of {len(on)}"

    columns = ("all", "multi-hop", "conversations worse")
    print_table(
        "Recall@10 with one signal switched off",
        ["Off", *(f"`{name}`: {column}" for name in trials for column in columns)],
        ([signal, *(c for t in trials.values() for c in cells(t, signal))] for signal in SIGNALS),
    )


def print_validation(trials: dict[str, Trials], conversations: list[Conversation]) -> None:
    """Scale each signal as the other conversations prefer, and score the one left out."""

    def held_out(each: Trials, number: int) -> list[float]:
        def on_others(signal: str, scale: float) -> float:
            results = each.all({signal: scale})
            return percent(results[:number] + results[number + 1 :])

        scales = {
            signal: max((on_others(signal, s), s == 1, s) for s in SCALES)[2]
            for signal in SIGNALS
            if each.uses(signal)
        }
        return each.one(number, scales)

    rows = []
    for name, each in trials.items():
        chosen = [held_out(each, number) for number in range(len(conversations))]
        for label, results in (("as shipped", each.all({})), ("left out", chosen)):
            overall = by_category(results, conversations)[:2]
            rows.append([f"`{name}`, {label}", *overall, *(percent([r]) for r in results)])
    print_table(
        "Recall@10 with each signal's weight chosen on the other conversations",
        ["", "all", "multi-hop", *(conversation.name for conversation in conversations)],
        rows,
    )


def docstrings() -> dict[str, str]:
    """The body of each long docstring in Python's standard library, by its summary."""
    library, found = Path(sysconfig.get_path("stdlib")), {}
    for file in sorted([*library.glob("*.py"), *library.glob("*/*.py")]):
        if file.parent.name in ("test", "site-packages"):
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                summary, _, body = (ast.get_docstring(node) or "").partition("\n\n")
                if 5 <= len(summary.split()) <= 25 and len(body.split()) >= 25:
                    found[body] = summary
    return {summary: body for body, summary in found.items()}


def print_documents(folder: Path) -> None:
    bodies = docstrings()
    records = [{"id": str(n), "content": body} for n, body in enumerate(bodies.values())]
    queries = list(enumerate(bodies))[:: max(len(bodies) // DOCUMENT_QUERIES, 1)]

    def row(name: str, find: Finder) -> list[object]:
        found = [(str(number), list(find(summary))) for number, summary in queries]
        ranks = [hits.index(own) + 1 for own, hits in found if own in hits]
        gain = sum(1 / math.log2(rank + 1) for rank in ranks)
        return [name, f"{gain / len(queries):.3f}", 100 * len(ranks) / len(queries)]

    with tagwell.open(folder / "documents.db") as memory:
        memory.ingest(records)
        rows = [row("Tagwell, `default`", _finder(memory))]
    print_table(
        f"Finding one of {len(records):,} docstrings by its summary line, {len(queries):,} queries",
        ["", "nDCG@10", "recall@10, %"],
        rows + [row(name, _peer(name, records, folder)) for name in PEERS],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="locomo10.json, or a folder of conversations")
    parser.add_argument("--leave-one-out", action="store_true", help="also validate the weights")
    options = parser.parse_args()
    conversations = read_locomo(options.locomo)
    if options.leave_one_out and len(conversations) < 2:
        parser.error("--leave-one-out needs at least two conversations")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trials = {profile: Trials(profile, conversations, folder) for profile in PROFILES}
        print_recall(trials, conversations, folder)
        print_documents(folder)
        print_ablations(trials, conversations)
        if options.leave_one_out:
            print_validation(trials, conversations)


if __name__ == "__main__":
    main()
