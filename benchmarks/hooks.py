"""A hook's time beside a cold `tagwell search`, and how often it adds context."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpus import Corpus
from locomo import Conversation, read_locomo
from measuring import print_table

import tagwell
from tagwell_hooks.recall import recall
from tagwell_hooks.run import MAX_TOKENS
from tagwell_importers.chats.turns import Turn
from tagwell_importers.coding.projects import project_of

# Written by a model, as requests that have nothing to do with LoCoMo's conversations.
UNRELATED = (
    "yes, go ahead",
    "Fix the failing test in the payment module",
    "Why does the build take so long?",
    "Rename this function and update its callers",
    "Add an index on the orders table",
    "Run the linter and commit",
    "The server returns 502 after each deploy, can you find out why?",
    "Write a migration that splits the address column into street and city",
    "Is there a memory leak in the worker pool?",
    "Bump the version and tag a release",
    "Make the button blue when the form is valid",
    "What does this regular expression match?",
    "Move the config into environment variables so that we can run it in a container",
    "Review my pull request for race conditions",
    "Cache the responses for five minutes",
    "Delete the unused imports",
    "How do I mock the clock in these tests?",
    "Convert the script from Bash to Python and keep the same flags",
    "Sort the results by date, newest first",
    "Document the public API",
)


def seconds(command: list[str], event: dict[str, str], folder: Path) -> tuple[float, float]:
    """The wall and CPU time of one run, with `folder` as its home."""
    unset = ("TAGWELL_", "XDG_DATA_HOME", "PYTHONDONTWRITEBYTECODE")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        command,
        input=json.dumps(event),
        capture_output=True,
        text=True,
        env=clean | {"HOME": str(folder)},
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    # A hook exits 0 even when it fails, but it says so.
    if done.returncode or done.stderr.startswith("tagwell:"):
        raise SystemExit(done.stderr)
    return wall, sum(after[:2]) - sum(before[:2])


def measure_time(corpus: Corpus, count: int, runs: int, folder: Path) -> None:
    store, namespace = folder / "memory.db", project_of(folder).namespace
    with tagwell.open(store, profile="agent", namespace=namespace, background=False) as memory:
        memory.ingest(corpus.records(count), jobs=None)
    search = [sys.executable, "-m", "tagwell", "search", f"--namespace={namespace}"]
    hook = [sys.executable, "-P", "-m", "tagwell_hooks", "run", "claude-code", "--timeout=600"]
    times: dict[str, list[tuple[float, float]]] = {}
    # The first round only warms the file cache and writes bytecode.
    for number, question in enumerate(corpus.questions[: runs + 1]):
        event = {"session_id": "new", "cwd": str(folder)}
        (answer,) = corpus.records(1, f"answer{number}")
        for name, command, fields in (
            ("tagwell search", [*search, question], {}),
            ("Prompt hook", hook, {"hook_event_name": "UserPromptSubmit", "prompt": question}),
            (
                "Stop hook",
                hook,
                {"hook_event_name": "Stop", "last_assistant_message": answer["content"]},
            ),
        ):
            taken = seconds([*command, f"--store={store}"], event | fields, folder)
            if number:
                times.setdefault(name, []).append(taken)
    medians = {
        name: [statistics.median(each) for each in zip(*taken, strict=True)]
        for name, taken in times.items()
    }
    base_wall, base_cpu = medians["tagwell search"]
    print_table(
        f"A new process, {count:,} records in one project, median of {runs}",
        ["", "ms", "× search", "CPU ms", "× search"],
        [
            [name, 1000 * wall, wall / base_wall, 1000 * cpu, cpu / base_cpu]
            for name, (wall, cpu) in medians.items()
        ],
    )


def measure_relevance(conversations: list[Conversation], folder: Path) -> None:
    asked: list[str] = []
    unrelated: list[str] = []
    with_evidence = 0
    with tagwell.Store(folder / "locomo.db", profile="agent", background=False) as store:
        for conversation in conversations:
            memory = store.namespace(conversation.name)
            memory.ingest(conversation.records)
            for question in conversation.questions:
                asked.append(
                    recall(memory, Turn("codex", "new", "user", question.text), MAX_TOKENS)
                )
                evidence = (memory.get(each).content[-40:] for each in question.evidence)
                with_evidence += any(text in asked[-1] for text in evidence)
            prompts = (Turn("codex", "new", "user", text) for text in UNRELATED)
            unrelated += (recall(memory, prompt, MAX_TOKENS) for prompt in prompts)

    def percent(contexts: list[str]) -> float:
        return 100 * statistics.mean(map(bool, contexts))

    print_table(
        f"Prompts that get context, with a LoCoMo conversation as the project, {MAX_TOKENS} tokens",
        ["Prompts", "Count", "% with context", "% with evidence"],
        [
            ["Its questions", len(asked), percent(asked), 100 * with_evidence / len(asked)],
            ["Unrelated requests", len(unrelated), percent(unrelated), ""],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", choices=("time", "relevance"))
    options = parser.parse_args()
    conversations = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "relevance":
            measure_time(Corpus(conversations), options.records, options.runs, Path(folder))
        if options.only != "time":
            measure_relevance(conversations, Path(folder))


if __name__ == "__main__":
    main()
