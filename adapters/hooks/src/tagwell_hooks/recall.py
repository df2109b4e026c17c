"""What earlier conversations hold about a prompt."""

import re
import textwrap
from collections.abc import Iterator
from math import ceil, floor, sqrt

import tagwell
from tagwell_hooks import brief
from tagwell_hooks.routine import GENERIC, is_routine
from tagwell_hooks.telling import Line, Telling, day, line, role, values

# A long prompt is mostly pasted material, with the request at its start or its end.
QUERY_LENGTH = 1000
# Text of this length fits in one snippet.
SNIPPET_LENGTH = 200
SUFFIX_LENGTH = 3
SHORTEST_STEM = 3
MOST_WORDS_NEEDED = 4
MANY_RECORDS = 200
FEWEST_TOKENS = 40
EDITS_TOLD = 3
# How far from an edit its prompt and its answer are looked for, in records.
TURN_LENGTH = 12

CATCHING_UP = re.compile(
    r"\b(?:le(?:ft|ave) off|where (?:were|was|are) (?:we|I)|where did (?:we|I) (?:stop|get to)"
    r"|what (?:were|was) (?:we|I) (?:doing|working)|what did (?:we|I) do (?:last|yesterday)"
    r"|catch me up|last (?:session|conversation))\b|^what'?s (?:next|left)\W*$",
    re.IGNORECASE,
)
FILE_NAME = re.compile(r"[\w.@/\[\]-]*\w\.[A-Za-z]\w*|\.\w{3,}|\b[A-Z][a-z]+file\b")
# How a prompt asks for each kind of command.
REQUESTS = {
    "test": r"(?:re)?run\b.{0,30}\b(?:tests?|specs?|suite|e2e)|tests?\b.{0,12}\b(?:pass|fail)\w*"
    r"|test (?:it|this|that)|fix\b.{0,20}\btests?",
    "lint": r"lint(?:er|ing)?|clippy",
    "typecheck": r"type[- ]?check\w*|mypy|tsc",
    "format": r"formatter|format (?:it|the code)",
    "build": r"(?:re)?build (?:it|the|and)|(?:re)?compile|^(?:re)?build",
    "install": r"install|add (?:a |the )?(?:dependency|package|lib\w*)",
    "migrate": r"migrat\w+",
    "benchmark": r"benchmarks?",
    "deploy": r"deploy|release|publish",
    "start": r"(?:(?:re)?start|run|launch) (?:the |a )?(?:dev |local )?(?:server|app)",
}


def add_recall(telling: Telling, max_tokens: int, prompt: str) -> None:
    """Add what the prompt calls for, and the model has not been told. It may be nothing."""
    telling.tokens_left = max_tokens
    if len(prompt) > QUERY_LENGTH:
        prompt = f"{prompt[: QUERY_LENGTH // 2]} {prompt[-QUERY_LENGTH // 2 :]}"
    if CATCHING_UP.search(prompt):
        brief.add_last_conversations(telling)
    if asked := [name for name, it in REQUESTS.items() if re.search(rf"(?i)\b(?:{it})\b", prompt)]:
        telling.add("Commands that worked:", brief.commands(telling, asked), 0.4)
    for edit in _edits(telling, FILE_NAME.findall(prompt.replace("\\", "/"))):
        telling.add(f"A change on {day(edit)}:", _turn_of(edit, telling), 0.8)
    if telling.tokens_left >= FEWEST_TOKENS and not is_routine(prompt):
        _add_related(telling, prompt)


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
    lines = textwrap.wrap(prompt, SNIPPET_LENGTH)
    words = {word for each in lines for word in _marked(memory.snippet(each, each))}
    subject = {_stem(word): word for word in words if not GENERIC.fullmatch(word)}
    records = memory.store.namespaces(prefix=memory.namespace).get(memory.namespace, 0)
    if not subject or not records:
        return
    # Search ranks whatever shares one word. More words are shared by chance with a longer prompt,
    # and among more records.
    rounded = ceil if records >= MANY_RECORDS else floor
    needed = min(rounded(sqrt(len(subject))), MOST_WORDS_NEEDED)
    context = memory.context(
        prompt,
        max_tokens=telling.tokens_left,
        standing=False,
        exclude_thread=telling.own_thread,
        exclude_ids=telling.told,
        keep=lambda hit: _shared(subject, _marked(hit.snippet)) >= needed,
    )
    telling.add_context(context)


def _marked(snippet: tagwell.Snippet) -> set[str]:
    """The words that matched. Search never marks a stop word."""
    return {snippet.text[start:end].casefold() for start, end in snippet.marks}


def _stem(word: str) -> str:
    return word[: max(len(word) - SUFFIX_LENGTH, SHORTEST_STEM)]


def _shared(subject: dict[str, str], matched: set[str]) -> int:
    """How many of the prompt's words a hit has, in some form or in part. A typo does not count."""
    return sum(
        any(each.startswith(stem) or each in word for each in matched)
        for stem, word in subject.items()
    )
