"""What an agent does: store a chat one message at a time, then ask. In CPU time.

python benchmarks/main_job.py BEAM_PATH [--chats 10] [--release PYTHON]
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from chats import Chat, read_beam
from measuring import print_table
from releases import RELEASE, install_release

import tagwell

SIZE = "The store, times the text"
ADD, CONTEXT, SEARCH = "`add`, ms", "`context`, ms", "`search`, with its hits as JSON, ms"


def cpu_ms(call: Callable[[Any], object], items: Iterable[Any]) -> float:
    """The mean of the calls."""
    start = time.process_time()
    count = len(list(map(call, items)))
    return 1000 * (time.process_time() - start) / count


def text_bytes(chat: Chat) -> int:
    return sum(len(record["content"].encode()) for record in chat.records)


def with_tagwell(chat: Chat, path: Path) -> dict[str, float]:
    questions = [question.text for question in chat.questions]
    with tagwell.open(path, profile="agent", background=False) as memory:
        figures = {ADD: cpu_ms(lambda record: memory.add(**record), chat.records)}
        figures[CONTEXT] = cpu_ms(memory.context, questions)
    # Opened again, so that the searches gain nothing from the contexts' cache.
    with tagwell.open(path, background=False) as memory:
        figures[SEARCH] = cpu_ms(
            lambda q: json.dumps([h.to_json() for h in memory.search(q)]), questions
        )
    return figures | {SIZE: path.stat().st_size / text_bytes(chat)}


def with_fts5(chat: Chat, path: Path) -> dict[str, float]:
    from peers import query_words

    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize = 'porter')")
    queries = [" OR ".join(f'"{word}"' for word in query_words(q.text)) for q in chat.questions]
    insert = "INSERT INTO t VALUES (:id, :content)"
    select = "SELECT id, text, snippet(t, 1, '', '', '…', 40) FROM t(?) ORDER BY rank LIMIT 10"
    figures = {
        ADD: cpu_ms(lambda record: connection.execute(insert, record), chat.records),
        SEARCH: cpu_ms(lambda q: json.dumps(connection.execute(select, [q]).fetchall()), queries),
    }
    connection.close()
    return figures | {SIZE: path.stat().st_size / text_bytes(chat)}


def means(run: Callable[[Chat, Path], dict[str, float]], chats: list[Chat]) -> dict[str, float]:
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for chat in chats:
            for name, value in run(chat, Path(folder, f"{chat.name}.db")).items():
                figures[name].append(value)
    return {name: fmean(values) for name, values in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beam", type=Path, help="a clone of BEAM")
    parser.add_argument("--chats", type=int, default=10)
    parser.add_argument("--release", type=Path, help=f"a Python that has {RELEASE} already")
    parser.add_argument("--alone", action="store_true", help="print only this Tagwell's, as JSON")
    options = parser.parse_args()
    chats = read_beam(options.beam)[: options.chats]
    today = means(with_tagwell, chats)
    if options.alone:
        json.dump(today, sys.stdout)
        return
    with tempfile.TemporaryDirectory() as folder:
        python = options.release or install_release(Path(folder)) / "python"
        arguments = [__file__, options.beam, f"--chats={options.chats}", "--alone"]
        released = json.loads(subprocess.check_output([python, *arguments]))
    peer = means(with_fts5, chats)
    print_table(
        f"Means over {len(chats)} chats, under `agent`",
        ["", "Tagwell", RELEASE, "FTS5", f"{RELEASE} ÷ Tagwell"],
        (
            [name, own, released[name], peer.get(name, ""), f"{released[name] / own:.1f}×"]
            for name, own in today.items()
        ),
    )


if __name__ == "__main__":
    main()
