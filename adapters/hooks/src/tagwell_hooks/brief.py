"""What a conversation is told before its first prompt, and again after compaction."""

import re
from collections import defaultdict
from collections.abc import Iterator

import tagwell
from tagwell_hooks.routine import is_routine
from tagwell_hooks.telling import Line, Telling, day, line, role, values
from tagwell_importers.coding.preferences import ALL_PROJECTS

# Codex cuts a hook's context at about 2,500 tokens, and Claude Code at 10,000 characters.
MOST_TOKENS = 2000
CONVERSATIONS, FILES, REFUSALS, COMMANDS_FOR_A_PURPOSE = 3, 12, 4, 2
RUNNERS = ("npm", "npx", "pnpm", "yarn", "bun", "uv", "poetry", "python", "run", "exec", "-m")
# How many of the latest records of each kind are looked at.
LOOKED_AT = 60
# In characters, for the latest conversation. The others get half.
PROMPT_LENGTH, ANSWER_LENGTH, PLAN_LENGTH = 240, 400, 400
LINE_LENGTH = 400
# An answer that is shorter than this only acknowledges.
SHORTEST_NEWS = 60
NEXT_STEP = (
    r"(?i)\b(?:next\b(?!\.js)|still (?:to|needs?|open|fail\w*)|to ?do\b|remain(?:s|ing)|left to"
    r"|not (?:started|done)|yet\b|open question|follow[- ]up|blocked|tomorrow)"
)
SENTENCE_END = r"(?<=[.!?])\s+(?=[A-Z`*#])|\n{2,}"


def add_brief(telling: Telling, max_tokens: int, session: str, all_projects: bool = True) -> None:
    """It gets twice a prompt's budget. Each part may take a share of what is then left."""
    telling.tokens_left = min(2 * max_tokens, MOST_TOKENS)
    if all_projects:
        lines = _standing(telling.memory.store.namespace(ALL_PROJECTS), telling)
        telling.add("The user's standing instructions for all projects, latest first:", lines, 0.25)
    lines = _standing(telling.memory, telling)
    telling.add("The user's standing instructions here, latest first:", lines, 0.4)
    telling.add("What the user said on refusing a tool call:", _refusals(telling), 0.2)
    telling.add("Commands that worked:", commands(telling), 0.3)
    telling.add("Files that were changed last:", _files(telling), 0.2)
    add_last_conversations(telling, session)


def add_last_conversations(telling: Telling, session: str | None = None) -> None:
    """Where the latest conversations stopped. `session`, if it has been compacted, comes first."""
    prompts = telling.latest(5 * LOOKED_AT, where=["speaker:user"])
    threads = dict.fromkeys([session, *(prompt.thread for prompt in prompts)])
    others = [thread for thread in threads if thread not in (None, telling.own_thread)]
    shown = 0
    for thread in others[: 3 * CONVERSATIONS]:
        records = telling.latest(LOOKED_AT, thread=thread)
        if not (lines := list(_ending(records, telling, 2 if shown else 1))):
            continue
        which = "This conversation, before it was compacted" if thread == session else None
        heading = f"{which or 'A conversation'}, where it stopped on {day(records[0])}:"
        # Few of its records are told whole, so the ending has a mark of its own.
        if (mark := f"ending at {records[0].id}") not in telling.told:
            telling.add(heading, [(text, [*ids, mark]) for text, ids in lines])
        if (shown := shown + 1) == CONVERSATIONS:
            break


def commands(telling: Telling, purposes: list[str] | None = None) -> Iterator[Line]:
    """The latest commands that worked, for each purpose or for each of `purposes`."""
    wanted = {"purpose": {"$in": purposes} if purposes else {"$exists": True}}
    latest: dict[str, dict[str, tagwell.Record]] = defaultdict(dict)
    later = ""
    for record in telling.latest(LOOKED_AT, where=["kind:command"], filter=wanted):
        command = record.content.partition("`")[2].partition("`")[0]
        by_program, program = latest[values(record, "purpose")[0]], _program(command)
        known = by_program.get(program)
        # The way round a failure is worth more than a later run of that program on one file.
        is_better = known and "` failed" in record.content and "` failed" not in known.content
        if (not known or is_better) and f"`{command}` failed" not in later:
            by_program[program] = record
        later += record.content
    # Each purpose has its first before any has its second.
    for rank in range(COMMANDS_FOR_A_PURPOSE):
        records = (each for found in latest.values() for each in [*found.values()][rank : rank + 1])
        for record in filter(telling.is_new, records):
            yield (
                line("", record, LINE_LENGTH, record.content.partition(" with: ")[0])[0],
                [record.id],
            )


def _program(command: str) -> str:
    """`vitest` for `pnpm vitest run src/cart`."""
    words = command.rpartition("&&")[2].split()
    return next((word for word in words if word not in RUNNERS and "=" not in word), "")


def _standing(memory: tagwell.Memory, telling: Telling) -> Iterator[Line]:
    brief = memory.brief(max(telling.tokens_left, 1), exclude_ids=telling.told)
    excerpts = {each.id: each.text for each in brief.excerpts if each.standing}
    records = memory.get_many(excerpts.keys()).values()
    for record in sorted(records, key=lambda record: record.written_at, reverse=True):
        ids = [record.id]
        if isinstance(record.data, dict) and isinstance(source := record.data.get("from_id"), str):
            stated = telling.memory.get_many([source])
            # Its prompt may hold more, such as an instruction for this project alone.
            ids += [each.id for each in stated.values() if each.content == record.content]
        label = "" if "speaker:user" in record.properties else "(a note, not the user's own words) "
        text = excerpts[record.id] if len(record.content) > 2 * SHORTEST_NEWS else None
        yield line(label, record, LINE_LENGTH, text)[0], ids


def _refusals(telling: Telling) -> list[Line]:
    records = filter(telling.is_new, telling.latest(LOOKED_AT, where=["kind:refusal"]))
    # A question was about that moment, and is no guide to later ones.
    told = (each for each in records if not each.content.rpartition("\n(")[0].endswith("?"))
    return [line("", record, PROMPT_LENGTH) for record in told][:REFUSALS]


def _files(telling: Telling) -> list[Line]:
    edits = telling.latest(FILES, where=["kind:edit"])
    names = list(dict.fromkeys(name for edit in edits for name in values(edit, "file")))
    return [(f"- {', '.join(names[:FILES])}", [])] if names else []


def _ending(records: list[tagwell.Record], telling: Telling, shortening: int) -> Iterator[Line]:
    """The last real request and what came of it. `records` are a thread's, latest first."""
    prompts = [n for n, record in enumerate(records) if role(record) == "user"]
    if not prompts:
        return
    is_news = {
        n: not is_routine(records[n].content) and not _was_told(records[n], telling)
        for n in prompts
    }
    start = next(filter(is_news.get, prompts), prompts[-1])
    prompt, since = records[start], records[:start]
    answers = [record for record in since if role(record) == "assistant"]
    # "Commit it" and "thanks" often follow, and their answers say little.
    answer = max(answers, key=lambda record: len(record.content), default=None)
    has_news = any(values(r, "kind") or len(r.content) >= SHORTEST_NEWS for r in since)
    if not (is_news[start] or has_news):
        return
    if not _was_told(prompt, telling):
        yield line("User: ", prompt, PROMPT_LENGTH // shortening)
    if answer and answer.id not in telling.told:
        yield line("Agent: ", answer, ANSWER_LENGTH // shortening, _gist(answer, shortening))
    if answers and answers[0] is not answer:
        yield line("Agent, last: ", answers[0], PROMPT_LENGTH // shortening)
    if not any(role(record) == "assistant" for record in records[: prompts[0]]):
        yield "- The last prompt was not answered.", []
    for kind in "todo", "failure", "plan":
        pool = records if kind == "plan" and shortening == 1 else _last_turn(since)
        record = next((each for each in pool if role(each) == kind), None)
        if record and record.id not in telling.told:
            yield line("", record, PLAN_LENGTH // shortening)


def _was_told(prompt: tagwell.Record, telling: Telling) -> bool:
    """Of a prompt with several sentences, only a standing instruction may have been told."""
    return prompt.id in telling.told and not re.search(SENTENCE_END, prompt.content)


def _last_turn(records: list[tagwell.Record]) -> list[tagwell.Record]:
    """The latest records, back to the start of the last turn in which any work was done."""
    found: list[tagwell.Record] = []
    for record in records:
        if role(record) == "user" and any(values(each, "kind") for each in found):
            break
        found.append(record)
    return found


def _gist(answer: tagwell.Record, shortening: int) -> str:
    """The answer's start, with room left for what it says comes next."""
    length = ANSWER_LENGTH // shortening
    sentences = re.split(SENTENCE_END, answer.content)
    later = next((n for n, each in enumerate(sentences) if n and re.search(NEXT_STEP, each)), None)
    if len(answer.content) <= length or later is None:
        return answer.content
    start = " ".join(sentences[:later])
    if len(start) > length // 3:
        start = start[: length // 3].rsplit(None, 1)[0] + " …"
    return f"{start} {' '.join(sentences[later:])}"
