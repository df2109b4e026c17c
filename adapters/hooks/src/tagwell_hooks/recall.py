"""What earlier conversations hold about a prompt."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from math import ceil, floor, sqrt
from pathlib import PurePosixPath

import tagwell
from tagwell_hooks import brief
from tagwell_hooks.routine import is_generic, is_routine
from tagwell_hooks.telling import Line, Telling, day, line, role, values
from tagwell_importers.coding.redaction import REDACTED

# A long prompt is mostly pasted material, with the request at its start or its end.
QUERY_LENGTH = 1000
# Text of this length fits in one snippet.
SNIPPET_LENGTH = 200
SUFFIXES = (
    "ations",
    "ation",
    "ments",
    "ment",
    "ings",
    "ing",
    "ies",
    "ied",
    "ed",
    "es",
    "s",
    "e",
    "y",
)
SHORTEST_STEM = 3
# Shared words count if they are within this many words of each other, near a record's start.
WINDOW, SEARCHED_LENGTH = 40, 10_000
MOST_WORDS_NEEDED = 4
MANY_RECORDS = 200
FEWEST_TOKENS = 40
EDITS_TOLD = 3
# How far from an edit its prompt and its answer are looked for, in records.
TURN_LENGTH = 12

# They are matched against the prompt's words, in lower case and with a space between each two.
CATCHING_UP = (
    *("left off", "leave off", "where were we", "where was i", "where are we", "where did we stop"),
    *("where did we get to", "were we doing", "were we working", "was i working", "catch me up"),
    *("last session", "last conversation", "did we do yesterday", "what s next", "whats next"),
)
REQUESTS = {
    "test": ("test", "tests", "specs", "suite", "e2e"),
    "lint": ("lint", "linter", "linting", "clippy"),
    "typecheck": ("typecheck", "type check", "type checker", "mypy", "tsc"),
    "format": ("formatter", "format it", "format the code"),
    "build": ("build", "rebuild", "compile"),
    "install": ("install", "dependency", "dependencies"),
    "migrate": ("migrate", "migration", "migrations"),
    "benchmark": ("benchmark", "benchmarks"),
    "deploy": ("deploy", "release", "publish"),
    "start": ("dev server", "start the server", "start the app", "run the app", "run the server"),
}
FILE_NAME = re.compile(r"(?<![\w.@/-])[\w.@/\[\]-]*(?:\.[A-Za-z]\w*|[A-Z][a-z]+file\b)")
SPEAKERS = {"user": "User: ", "refusal": "User: ", "choice": "User: ", "assistant": "Agent: "}


def add_recall(telling: Telling, max_tokens: int, prompt: str) -> None:
    """Add what the prompt calls for, and the model has not been told. It may be nothing."""
    telling.tokens_left = max_tokens
    if len(prompt) > QUERY_LENGTH:
        prompt = f"{prompt[: QUERY_LENGTH // 2]} {prompt[-QUERY_LENGTH // 2 :]}"
    words = " " + " ".join(re.findall(r"\w+", prompt.casefold())) + " "

    def says(phrases: tuple[str, ...]) -> bool:
        return any(f" {phrase} " in words for phrase in phrases)

    if says(CATCHING_UP):
        brief.add_last_conversations(telling)
    if asked := [purpose for purpose, phrases in REQUESTS.items() if says(phrases)]:
        telling.add("Commands that worked:", brief.commands(telling, asked), 0.4)
    prompt = prompt.replace("\\", "/")
    for edit in _edits(telling, FILE_NAME.findall(prompt)):
        telling.add(f"A change on {day(edit)}:", _turn_of(edit, telling), 0.8)
    if telling.tokens_left >= FEWEST_TOKENS and not is_routine(prompt):
        # Many files share a folder or a suffix.
        _add_related(telling, FILE_NAME.sub(lambda path: _searched_part(path[0]), prompt))


def _searched_part(path: str) -> str:
    return PurePosixPath(path).stem if "/" in path else path


def _edits(telling: Telling, paths: list[str]) -> list[tagwell.Record]:
    """The latest changes to the files that a prompt names, by their paths or the ends of them."""
    if not paths:
        return []
    paths = [path.removeprefix("@").removeprefix("./") for path in paths]
    names = sorted({path.rpartition("/")[2] for path in paths})

    def is_named(file: str) -> bool:
        return any(f"/{file}".endswith(f"/{path}") or path.endswith(f"/{file}") for path in paths)

    edits = telling.latest(brief.LOOKED_AT, filter={"filename": {"$in": names}})
    named = [edit for edit in edits if any(map(is_named, values(edit, "file")))]
    others = [edit for edit in named if edit.thread != telling.own_thread]
    return list(filter(telling.is_new, others[:EDITS_TOLD]))


def _turn_of(edit: tagwell.Record, telling: Telling) -> Iterator[Line]:
    """A change, with the request that led to it and the answer that explains it."""
    before, after = telling.memory.around(edit.id, TURN_LENGTH)
    prompts = (r for r in before[::-1] if role(r) == "user" and not is_routine(r.content))
    if (prompt := next(prompts, None)) and telling.is_new(prompt):
        yield line("User: ", prompt, brief.PROMPT_LENGTH)
    yield line("", edit, brief.PROMPT_LENGTH)[0], [edit.id]
    answer = next((each for each in after if role(each) in ("user", "assistant")), None)
    if answer and role(answer) == "assistant" and telling.is_new(answer):
        yield line("Agent: ", answer, brief.ANSWER_LENGTH)[0], [answer.id]


def _add_related(telling: Telling, prompt: str) -> None:
    memory = telling.memory
    parts = textwrap.wrap(prompt, SNIPPET_LENGTH)
    words = {word for each in parts for word in _marked(memory.snippet(each, each))}
    subject = {_stem(word) for word in _words(" ".join(words)) if not is_generic(word)}
    records = memory.store.namespaces(prefix=memory.namespace).get(memory.namespace, 0)
    if not subject or not records:
        return
    # Search ranks whatever shares one word. More words are shared by chance with a longer prompt,
    # and among more records.
    rounded = ceil if records >= MANY_RECORDS else floor
    needed = min(rounded(sqrt(len(subject))), MOST_WORDS_NEEDED)

    def is_related(hit: tagwell.Hit) -> bool:
        is_hit = hit.matched and role(hit.record) != "edit"
        return is_hit and _shared(subject, hit.record.content) >= needed

    context = memory.context(
        prompt,
        max_tokens=telling.tokens_left,
        standing=False,
        exclude_thread=telling.own_thread,
        exclude_ids=telling.told,
        keep=is_related,
    )
    found = memory.get_many(context.ids)
    excerpts = [(found[each.id], each.text) for each in context.excerpts if each.id in found]
    for date, group in groupby(excerpts, lambda excerpt: day(excerpt[0])):
        lines = (
            (
                line(SPEAKERS.get(role(record), ""), record, len(text) + len(REDACTED), text)[0],
                [record.id],
            )
            for record, text in group
        )
        # The context has kept to the budget, by its own count.
        telling.add(f"On {date}:", lines, share=None)


def _marked(snippet: tagwell.Snippet) -> set[str]:
    """The words that matched. Search never marks a stop word."""
    return {snippet.text[start:end].casefold() for start, end in snippet.marks}


def _words(text: str) -> list[str]:
    """Chinese and Japanese have no spaces, so each of their characters counts as a word."""
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{2,}", text.casefold())


def _stem(word: str) -> str:
    stems = (word.removesuffix(suffix) for suffix in SUFFIXES if word.endswith(suffix))
    return next((stem for stem in stems if len(stem) >= SHORTEST_STEM), word)


def _shared(subject: set[str], content: str) -> int:
    """The most stems of `subject` in one stretch of a record. Its snippet would be far slower."""
    starts = tuple(subject)
    words = enumerate(_words(content[:SEARCHED_LENGTH]))
    stems = ((at, _stem(word)) for at, word in words if word.startswith(starts))
    last_seen: dict[str, int] = {}
    most = 0
    for at, stem in stems:
        if stem in subject:
            last_seen[stem] = at
            most = max(most, sum(at - seen < WINDOW for seen in last_seen.values()))
    return most
