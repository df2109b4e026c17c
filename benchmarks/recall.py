"""What an agent is given on LoCoMo: the top ten, the best sessions, and a context.

python benchmarks/recall.py LOCOMO_PATH [--keep FOLDER] [--rerank]
"""

import argparse
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml
from locomo import CATEGORIES, Conversation, read_locomo
from measuring import print_table
from peers import query_words

import tagwell

BUDGETS = (500, 2000, 4000)
SESSION_CUTS = (1, 5, 10)
# Enough hits to rank ten sessions.
SESSION_HITS = 200
NEIGHBOURS, NEIGHBOUR_WEIGHT = 2, 0.3

Ranked = Callable[[str, int], list[str]]


class Table:
    """Each row's recall for each question, gathered a conversation at a time."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, column: str, evidence: Iterable[str], found: Iterable[str]) -> None:
        wanted = set(evidence)
        self._rows[row][column].append(100 * len(wanted.intersection(found)) / len(wanted))

    def add_turns(self, row: str, of: Conversation, find: Callable[[str], list[str]]) -> None:
        for text, evidence, category in of.questions:
            found = find(text)
            self.add(row, "all", evidence, found)
            self.add(row, category, evidence, found)

    def add_top_ten(self, row: str, of: Conversation, ranked: Ranked) -> None:
        self.add_turns(row, of, lambda text: ranked(text, 10))

    def add_sessions(self, row: str, of: Conversation, ranked: Ranked) -> None:
        """A session ranks where its best hit does."""
        session = {record["id"]: record["thread"] for record in of.records}
        for text, evidence, _ in of.questions:
            found = list(dict.fromkeys(session[key] for key in ranked(text, SESSION_HITS)))
            for cut in SESSION_CUTS:
                self.add(row, f"top {cut}", (session[key] for key in evidence), found[:cut])

    def show(self, title: str, columns: list[str]) -> None:
        rows = (
            [row, *(fmean(cells[column]) if cells[column] else "" for column in columns)]
            for row, cells in self._rows.items()
        )
        print_table(title, ["", *columns], rows)


def fts5(rows: Iterable[tuple[str, str, str]]) -> Ranked:
    """Over (id, text, text that counts at a lower weight)."""
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, a, b, tokenize = 'porter')")
    connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)

    def ranked(question: str, limit: int) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in query_words(question)) or '""'
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY bm25(t, 0, 1, ?) LIMIT ?"
        return [key for (key,) in connection.execute(sql, [query, NEIGHBOUR_WEIGHT, limit])]

    return ranked


def sessions_of(conversation: Conversation) -> list[list[dict[str, Any]]]:
    sessions = defaultdict(list)
    for record in conversation.records:
        sessions[record["thread"]].append(record)
    return list(sessions.values())


def with_neighbours(conversation: Conversation) -> Iterator[tuple[str, str, str]]:
    for turns in sessions_of(conversation):
        texts = [turn["content"] for turn in turns]
        for at, turn in enumerate(turns):
            around = texts[max(at - NEIGHBOURS, 0) : at] + texts[at + 1 : at + 1 + NEIGHBOURS]
            yield turn["id"], turn["content"], " ".join(around)


@contextmanager
def opened(path: Path, profile: Any) -> Iterator[tagwell.Memory]:
    """The store under a profile that needs no tags beyond those it has."""
    with tagwell.open(path, profile=profile, adopt=False, background=False) as memory:
        yield memory


def searching(memory: tagwell.Memory) -> Ranked:
    return lambda text, limit: [hit.record.id for hit in memory.search(text, limit=limit)]


def packing(memory: tagwell.Memory, budget: int) -> Callable[[str], list[str]]:
    return lambda text: memory.context(text, max_tokens=budget).ids


def build(path: Path, records: list[dict[str, Any]]) -> Path:
    with tagwell.open(path, profile="semantic", background=False) as memory:
        memory.ingest(records)
        if any(plugin.failed for plugin in memory.status().plugins):
            raise SystemExit(f"some records of {path} could not be tagged; see `tagwell status`")
    return path


def measure(conversations: list[Conversation], folder: Path, rerank: bool) -> None:
    turns, alone, sessions, contexts = Table(), Table(), Table(), Table()
    reranking = yaml.safe_load((files("tagwell") / "profiles" / "semantic.yaml").read_text())
    reranking["plugins"].append("rerank")
    for each in conversations:
        bare = [{"id": record["id"], "content": record["content"]} for record in each.records]
        full_store = build(folder / f"{each.name}.db", each.records)
        bare_store = build(folder / f"{each.name}-alone.db", bare)
        turns.add_top_ten("FTS5 with neighbouring turns", each, fts5(with_neighbours(each)))
        alone.add_top_ten("FTS5", each, fts5((r["id"], r["content"], "") for r in bare))
        whole = [(s[0]["id"], " ".join(r["content"] for r in s), "") for s in sessions_of(each)]
        sessions.add_sessions("FTS5, a session to a row", each, fts5(whole))
        for profile in ("agent", "semantic"):
            name = f"Tagwell, `{profile}`"
            with opened(full_store, profile) as memory:
                turns.add_top_ten(name, each, searching(memory))
                sessions.add_sessions(name, each, searching(memory))
                for budget in BUDGETS if profile == "agent" else [2000]:
                    contexts.add_turns(f"`{profile}`, {budget:,}", each, packing(memory, budget))
            with opened(bare_store, profile) as memory:
                alone.add_top_ten(name, each, searching(memory))
        if rerank:
            with opened(full_store, reranking) as memory:
                turns.add_top_ten("… with `rerank`", each, searching(memory))
    columns = ["all", *CATEGORIES.values()]
    turns.show("Evidence recall@10, %", columns)
    alone.show("The same, with content alone: no thread, speaker or time", columns)
    sessions.show(
        "Evidence sessions among the best sessions, %", [f"top {n}" for n in SESSION_CUTS]
    )
    contexts.show("Evidence inside a context of so many tokens, %", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="locomo10.json, or a folder of conversations")
    parser.add_argument("--keep", type=Path, help="keep the stores here, to embed only once")
    parser.add_argument("--rerank", action="store_true", help="add the slow row for `rerank`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        measure(read_locomo(options.locomo), folder, options.rerank)


if __name__ == "__main__":
    main()
