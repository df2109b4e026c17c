"""What a context shows of the evidence, beside FTS5's best records packed into the same budget.

python benchmarks/contexts.py [--locomo PATH] [--beam PATH] [--prefeval PATH] [--chats FILE...]
    [--profiles agent semantic] [--budgets 500 2000] [--keep FOLDER] [--categories]
"""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from chats import Chat, Question, add_set_options, read_passing, read_sets
from measuring import print_table
from recall import Finder, fts5, stored

import tagwell
from tagwell_engine.context.tokens import estimate_tokens

FTS5_HITS = 100
PASSING = sorted(Path(__file__).with_name("data").glob("passing-*.jsonl"))
MEASURES = ["shown, %", "misled, %", "tokens", "tokens, no answer", "CPU, ms"]
BRIEF_MEASURES = ["statements held, %", "lines that are none, %", "standing lines that are none, %"]

Pack = Callable[[str, int], tagwell.Context]
Rows = dict[tuple[str, ...], dict[str, list[float]]]


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def shown(question: Question, context: tagwell.Context, contents: dict[str, str]) -> set[str]:
    """A record counts if the text has half of the answer's words that it holds."""
    answer, text = words(question.answer) - words(question.text), words(context.text)
    needed = {key: answer & words(contents[key]) for key in question.evidence & set(context.ids)}
    return {key for key, own in needed.items() if 2 * len(own & text) >= len(own)}


def fts5_context(find: Finder, contents: dict[str, str], query: str, room: int) -> tagwell.Context:
    """Whole records, best first, skipping those that do not fit. It pays for no date or speaker."""
    ids, tokens = [], 0
    for key in find(query):
        if tokens + (size := estimate_tokens(contents[key]) + 1) <= room:
            ids.append(key)
            tokens += size
    return tagwell.Context("\n".join(contents[key] for key in ids), ids, tokens)


def tagwell_context(memory: tagwell.Memory, query: str, room: int) -> tagwell.Context:
    return memory.context(query, max_tokens=room)


def measure(chat: Chat, pack: Pack, budget: int) -> Iterator[tuple[str, str, float]]:
    """(the question's category, a measure, its value)."""
    contents = {record["id"]: record["content"] for record in chat.records}
    for question in chat.questions:
        started = time.process_time()
        context = pack(question.text, budget)
        yield question.category, "CPU, ms", 1000 * (time.process_time() - started)
        if not question.evidence:
            yield question.category, "tokens, no answer", context.tokens
            continue
        share = len(shown(question, context, contents)) / len(question.evidence)
        yield question.category, "shown, %", 100 * share
        yield question.category, "tokens", context.tokens
        if question.stale:
            is_misled = share < 1 and not question.stale.isdisjoint(context.ids)
            yield question.category, "misled, %", 100 * is_misled


def measure_brief(chat: Chat, brief: tagwell.Context) -> Iterator[tuple[str, float]]:
    held, none, mistaken = BRIEF_MEASURES
    yield from ((held, 100 * (key in brief.ids)) for key in chat.standing)
    for each in brief.excerpts:
        yield none, 100 * (each.id not in chat.standing)
        if each.standing:
            yield mistaken, 100 * (each.id not in chat.standing)


def run(sets: dict[str, list[Chat]], options: argparse.Namespace, folder: Path) -> None:
    contexts: Rows = defaultdict(lambda: defaultdict(list))
    briefs: Rows = defaultdict(lambda: defaultdict(list))

    def add(kind: str, chat: Chat, engine: str, pack: Pack) -> None:
        for budget in options.budgets:
            for category, name, value in measure(chat, pack, budget):
                contexts[kind, f"{budget:,}", engine][name].append(value)
                if options.categories:
                    contexts[f"{kind}: {category}", f"{budget:,}", engine][name].append(value)

    for kind, chats in sets.items():
        for chat in chats:
            contents = {record["id"]: record["content"] for record in chat.records}
            add(kind, chat, "FTS5", partial(fts5_context, fts5(chat.records, FTS5_HITS), contents))
            for profile in options.profiles:
                with stored(chat, profile, folder) as memory:
                    add(kind, chat, f"`{profile}`", partial(tagwell_context, memory))
                    for name, value in measure_brief(chat, memory.brief()) if chat.standing else ():
                        briefs[kind, f"`{profile}`"][name].append(value)
    show("Contexts", ["set", "budget", ""], MEASURES, contexts)
    show("A brief of 500 tokens", ["set", ""], BRIEF_MEASURES, briefs)


def show(title: str, keys: list[str], measures: list[str], rows: Rows) -> None:
    means = (
        [*key, *(fmean(cells[name]) if cells[name] else "" for name in measures)]
        for key, cells in sorted(rows.items())
    )
    if rows:
        print_table(title, [*keys, *measures], means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--profiles", nargs="+", default=["agent"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[500, 2000])
    parser.add_argument("--keep", type=Path, help="keep the stores here, to tag them only once")
    parser.add_argument("--categories", action="store_true", help="add a row for each category")
    options = parser.parse_args()
    sets = read_sets(options)
    for file in PASSING if options.prefeval else ():
        sets[file.stem] = read_passing(file, options.prefeval)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        run(sets, options, folder)


if __name__ == "__main__":
    main()
