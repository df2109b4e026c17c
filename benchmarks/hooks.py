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
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from corpus import Corpus
from locomo import Conversation, read_locomo
from measuring import print_table

import tagwell
from tagwell_hooks.brief import add_brief
from tagwell_hooks.recall import add_recall
from tagwell_hooks.run import MAX_TOKENS
from tagwell_hooks.telling import Telling
from tagwell_importers.coding.projects import project_of

DATA = Path(__file__).parent / "data"
CALLS_IN_A_TURN = 20
ROUTINE = (
    "yes, go ahead",
    "Commit this and push",
    "ok continue",
    "thanks, looks good",
    "try again",
    "open a PR for it",
    "undo that",
    "lgtm, merge it",
)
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


def project_records(corpus: Corpus, count: int) -> Iterator[dict[str, Any]]:
    """Conversations of ten turns, each with a prompt, an edit, a command and an answer."""
    for number, record in enumerate(corpus.records(count)):
        name = f"module{number % 997}.py"
        content, *properties = [
            (record["content"], "speaker:user"),
            (f"Changed src/{name}.", "kind:edit", f"file:src/{name}", f"filename:{name}"),
            (f"To test: `pytest tests/test_{name}` worked.", "kind:command", "purpose:test"),
            (record["content"], "speaker:assistant"),
        ][number % 4]
        thread = f"session-{number // 40}"
        yield record | {"content": content, "properties": properties, "thread": thread}


def write_turn(transcript: Path, turn: int, prompt: str) -> None:
    """Add a turn to a transcript of Claude Code's: edits, and commands with 4 kB of output."""
    messages: list[tuple[str, object]] = [("user", prompt)]
    for call in range(CALLS_IN_A_TURN):
        name = "Bash" if call % 2 else "Edit"
        given = {"command": f"pytest -k case{turn}", "file_path": f"src/module{call}.py"}
        use = {"type": "tool_use", "id": f"{turn}-{call}", "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": "passed\n" * 600}
        messages += [("assistant", [use]), ("user", [result])]
    place = {"sessionId": transcript.stem, "cwd": str(transcript.parent)}
    with transcript.open("a") as file:
        for kind, content in messages:
            line = {"type": kind, "message": {"content": content}, **place}
            print(json.dumps(line | {"timestamp": datetime.now(UTC).isoformat()}), file=file)


def measure_time(corpus: Corpus, count: int, runs: int, folder: Path) -> None:
    store, namespace = folder / "memory.db", project_of(folder).namespace
    if not store.exists():
        with tagwell.open(store, profile="agent", namespace=namespace, background=False) as memory:
            memory.ingest(project_records(corpus, count), jobs=None)
    search = [sys.executable, "-m", "tagwell", "search", f"--namespace={namespace}"]
    hook = [sys.executable, "-P", "-m", "tagwell_hooks", "run", "claude-code", "--timeout=600"]
    times: dict[str, list[tuple[float, float]]] = {}
    # The first round only warms the file cache and writes bytecode.
    for number, question in enumerate(corpus.questions[: runs + 1]):
        transcript = folder / f"{time.time_ns()}.jsonl"
        event = {"session_id": transcript.stem, "cwd": str(folder)}
        event["transcript_path"] = str(transcript)
        (answer,) = corpus.records(1, f"answer{number}")
        stop = {"hook_event_name": "Stop", "last_assistant_message": answer["content"]}
        for name, command, fields in (
            ("tagwell search", [*search, question], {}),
            ("Start hook", hook, {"hook_event_name": "SessionStart", "source": "startup"}),
            ("Prompt hook", hook, {"hook_event_name": "UserPromptSubmit", "prompt": question}),
            ("Stop hook", hook, stop),
        ):
            if fields is stop:
                write_turn(transcript, number, question)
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


def recall(memory: tagwell.Memory, prompt: str, told: set[str] | None = None) -> str:
    telling = Telling(memory, set() if told is None else told, "new")
    add_recall(telling, MAX_TOKENS, prompt)
    return telling.text()


def measure_coding(folder: Path) -> None:
    """The hooks beside a plain `context` of the same budget, which they build on."""

    def plain(memory: tagwell.Memory, prompt: str) -> tuple[str, set[str]]:
        context = memory.context(prompt, max_tokens=MAX_TOKENS, standing=False)
        return context.text, set(context.ids)

    def alone(memory: tagwell.Memory, prompt: str) -> tuple[str, set[str]]:
        told: set[str] = set()
        return recall(memory, prompt, told), told

    def after_brief(memory: tagwell.Memory, prompt: str) -> tuple[str, set[str]]:
        add_brief(telling := Telling(memory, set(), "new"), MAX_TOKENS, "new")
        return recall(memory, prompt, telling.told), telling.told

    ways = {"A plain context": plain, "The prompt's hook": alone, "With the brief": after_brief}
    rows = []
    with tagwell.Store(folder / "coding.db", profile="agent", background=False) as store:
        projects = []
        for path in sorted(DATA.glob("coding-*.records.jsonl")):
            memory = store.namespace(path.name)
            memory.ingest(map(json.loads, path.read_text("utf-8").splitlines()))
            lines = path.with_name(path.name.replace("records", "questions")).read_text("utf-8")
            projects.append((memory, list(map(json.loads, lines.splitlines()))))
        for name, way in ways.items():
            shown, sizes = [], []
            routine: list[bool] = []
            foreign: list[bool] = []
            for memory, questions in projects:
                for question in filter(lambda each: each["evidence"], questions):
                    text, ids = way(memory, question["question"])
                    shown.append(statistics.mean(each in ids for each in question["evidence"]))
                    sizes.append(len(text))
                routine += (bool(way(memory, prompt)[0]) for prompt in ROUTINE)
                others = (q for other, qs in projects if other is not memory for q in qs)
                prompts = (q["question"] for q in others if q["category"] != "command")
                foreign += (bool(way(memory, prompt)[0]) for prompt in prompts)
            shares = (100 * statistics.mean(each) for each in (shown, routine, foreign))
            rows.append([name, *shares, statistics.mean(sizes)])
    print_table(
        f"Coding conversations, {len(shown)} prompts, {MAX_TOKENS} tokens",
        ["", "% of evidence", "% of routine told", "% of other projects' told", "Characters"],
        rows,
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
                asked.append(recall(memory, question.text))
                evidence = (memory.get(each).content[-40:] for each in question.evidence)
                with_evidence += any(text in asked[-1] for text in evidence)
            unrelated += (recall(memory, prompt) for prompt in UNRELATED)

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
    parser.add_argument("--only", choices=("time", "coding", "relevance"))
    options = parser.parse_args()
    conversations = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "time"):
            measure_time(Corpus(conversations), options.records, options.runs, Path(folder))
        if options.only in (None, "coding"):
            measure_coding(Path(folder))
        if options.only in (None, "relevance"):
            measure_relevance(conversations, Path(folder))


if __name__ == "__main__":
    main()
