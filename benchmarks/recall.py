"""How much of each question's evidence search finds, on every kind of data, beside FTS5.

python benchmarks/recall.py --locomo PATH --beam PATH --prefeval PATH --chats FILE...
    [--semantic [--rerank]]
"""

import argparse
import math
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from chats import Chat, add_set_options, read_sets
from documents import docstrings, mixed
from measuring import print_table
from peers import query_words

import tagwell

TOP = 10
# Sets of notes and documents are scored by nDCG@10, and the others by recall@10.
RANKED_KINDS = ("docstrings", "notes")

Finder = Callable[[str], list[str]]


def all_sets(options: argparse.Namespace) -> dict[str, list[Chat]]:
    """The sets that were named, the docstrings, and a namespace with one chat of each kind."""
    sets = read_sets(options)
    documents = docstrings()
    parts = [chats[0] for chats in sets.values()]
    parts.append(Chat(documents.name, documents.records[:160], documents.questions))
    return sets | {"docstrings": [documents], "mixed": [mixed(parts)]}


def quality(kind: str, evidence: frozenset[str], found: Sequence[str]) -> float:
    """From 0 to 100."""
    ranks = [rank for rank, key in enumerate(found[:TOP]) if key in evidence]
    if kind not in RANKED_KINDS:
        return 100 * len(ranks) / len(evidence)
    ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(evidence), TOP)))
    return 100 * sum(1 / math.log2(rank + 2) for rank in ranks) / ideal


@contextmanager
def stored(chat: Chat, profile: str, folder: Path) -> Iterator[tagwell.Memory]:
    with tagwell.open(
        folder / f"{chat.name}-{profile}.db", profile=profile, background=False
    ) as memory:
        memory.ingest(chat.records)
        if any(plugin.failed for plugin in memory.status().plugins):
            raise SystemExit(f"some records of {chat.name} could not be tagged")
        yield memory


def fts5(records: Sequence[dict[str, Any]], limit: int = TOP) -> Finder:
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize = 'porter')")
    connection.executemany("INSERT INTO t VALUES (:id, :content)", records)

    def find(question: str) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in query_words(question)) or '""'
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?"
        return [key for (key,) in connection.execute(sql, [query, limit])]

    return find


def by_cosine(memory: tagwell.Memory, chat: Chat) -> Finder:
    """The store's embedder alone: a record ranks where its nearest passage does."""
    embedder = tagwell.Profile({"plugins": ["embed"]})
    passages = [
        (record["id"], tag.values)
        for record in chat.records
        for tag in memory.tags(record["id"])
        if tag.kind == "vector"
    ]
    vectors = np.array([values for _, values in passages])

    def find(question: str) -> list[str]:
        order = np.argsort(-vectors @ embedder.extract([question])[0].tags[0].values)
        return list(dict.fromkeys(passages[at][0] for at in order))

    return find


def searching(memory: tagwell.Memory) -> Finder:
    return lambda text: [hit.record.id for hit in memory.search(text, limit=TOP)]


def with_reranker(store: str) -> tagwell.Memory:
    """Without adopting the profile, so that a kept store stays as it was."""
    settings = tagwell.Profile.of_store(store).settings
    plugins = [*({"name": name, "settings": own} for name, own in settings.items()), "rerank"]
    return tagwell.open(store, profile={"plugins": plugins}, adopt=False, background=False)


def finders(chat: Chat, folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, Finder]]:
    yield "FTS5", fts5(chat.records)
    for profile in ["default", "agent", *["semantic"] * options.semantic]:
        with stored(chat, profile, folder) as memory:
            yield f"`{profile}`", searching(memory)
            if profile == "semantic":
                yield "Its embedder alone", by_cosine(memory, chat)
            if profile == "semantic" and options.rerank:
                with with_reranker(memory.store.label) as reranking:
                    yield "With `rerank`", searching(reranking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--keep", type=Path, help="keep the stores here, to tag them only once")
    parser.add_argument("--semantic", action="store_true", help="add the slow columns that embed")
    parser.add_argument("--rerank", action="store_true", help="and the slower one that reranks")
    options = parser.parse_args()
    sets, results = all_sets(options), dict[str, dict[str, list[float]]]()
    with tempfile.TemporaryDirectory() as temporary:
        for kind, chat in ((kind, chat) for kind, chats in sets.items() for chat in chats):
            for name, find in finders(chat, options.keep or Path(temporary), options):
                results.setdefault(name, {}).setdefault(kind, []).extend(
                    quality(kind, question.evidence, find(question.text))
                    for question in chat.questions
                    if question.evidence
                )
    rows = (
        [kind, len(results["FTS5"][kind]), *(fmean(by[kind]) for by in results.values())]
        for kind in sets
    )
    print_table(
        "Recall@10, or nDCG@10 for notes and docstrings, %", ["", "questions", *results], rows
    )


if __name__ == "__main__":
    main()
