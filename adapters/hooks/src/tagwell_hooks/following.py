"""Following a client's transcript as it grows."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import tagwell
from tagwell_importers.coding.claude_code import ClaudeCodeParser
from tagwell_importers.coding.codex import CodexParser
from tagwell_importers.coding.gemini import GeminiParser
from tagwell_importers.coding.sessions import Session
from tagwell_importers.coding.steps import Parser, Step
from tagwell_importers.coding.transcripts import Transcript

PARSERS: dict[str, Callable[[], Parser]] = {
    "claude-code": ClaudeCodeParser,
    "codex": CodexParser,
    "gemini": GeminiParser,
}


def new_work(
    memory: tagwell.Memory,
    client: str,
    session: Session,
    reply: str = "",
    *,
    finished: bool = True,
) -> tuple[list[dict[str, Any]], str]:
    """The records of the work in the unread part of a transcript, and the last turn's answer."""
    added, end = session.transcript_from(session.stored_bytes)
    found = PARSERS[client]().steps(_objects(added), session.id)
    steps = [step for step in found if isinstance(step, Step)]
    # The transcript can lag behind the event.
    if reply:
        steps = steps[: -1 if steps and steps[-1].kind == "reply" else None]
        steps.append(Step("reply", reply, session=session.id))
    transcript = Transcript(client, session.folder)
    turns = list(transcript.turns(steps))
    # An earlier turn whose prompt is not stored is not ours to keep: a fork's history, or erased.
    stored = memory.existing(turn.prompt["id"] for turn in turns if turn.prompt)
    records = [
        record
        for turn in turns
        if (finished and turn is turns[-1]) or (turn.prompt and turn.prompt["id"] in stored)
        for record in turn.work
        if finished or "kind:edit" in record["properties"] or "kind:todo" in record["properties"]
    ]
    # What was private, and a plan that is not yet accepted, must be read again with the next turn.
    if not (transcript.secrets or transcript.proposal):
        session.stored_bytes = end
    return records, turns[-1].answer["content"] if turns and turns[-1].answer else ""


def _objects(lines: bytes) -> Iterator[dict[str, Any]]:
    for line in lines.splitlines():
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), dict):
                yield value
