"""Claude Code's transcripts: `~/.claude/projects/PROJECT/SESSION.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import tagwell
from tagwell_importers.chats.messages import (
    NOTICE,
    REASONING,
    TOOL_USE,
    as_object,
    as_objects,
    as_text,
    as_time,
    text_of_blocks,
)
from tagwell_importers.coding.steps import COPIED, OTHER_EVENT, SUBAGENT, Step, todo
from tagwell_importers.coding.turns import PLAN_PROMPT

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
REFUSED = re.compile(
    r"(?:The user doesn't want to proceed|Permission for this tool use was denied)"
    r"(?:.*?the user said:\s*(?P<words>.*?)(?:\n\nNote: The user's next message.*)?\Z)?",
    re.DOTALL,
)
PLAN_PROMPT_END = "If you need specific details from before exiting plan mode"


class ClaudeCodeParser:
    client = "claude-code"

    def __init__(self) -> None:
        # A fork, and a resumed session of an older version, repeats lines with their `uuid`.
        self._sessions: dict[str, str] = {}

    def steps(
        self, lines: Iterable[dict[str, Any]], session: str
    ) -> Iterator[Step | tagwell.Skipped]:
        found: list[tuple[str, Step]] = []
        calls: dict[str, dict[str, Any]] = {}
        uuids: set[str] = set()
        folder, copied = "", 0
        for line in lines:
            session = as_text(line.get("sessionId")) or session
            folder = as_text(line.get("cwd")) or folder
            if (uuid := as_text(line.get("uuid"))) and uuid in uuids:
                yield COPIED
                continue
            uuids.add(uuid)
            place = {"session": session, "folder": folder, "time": as_time(line.get("timestamp"))}
            for step in _steps_of(line, calls):
                if isinstance(step, Step):
                    found.append((uuid, step._replace(**place)))  # type: ignore[arg-type]
                else:
                    yield step
            # A copy is the same message, in the session where it was said. Not every copied line
            # says where that was, but all that come before one that does are copies too.
            origin = as_object(line.get("forkedFrom")).get("sessionId")
            if (origin := as_text(origin or line.get("requestSessionId"))) not in ("", session):
                found[copied:] = [(u, step._replace(session=origin)) for u, step in found[copied:]]
                copied = len(found)
        for uuid, step in found:
            home = self._sessions.setdefault(uuid, step.session) if uuid else step.session
            yield step._replace(session=home)


def _steps_of(
    line: dict[str, Any], calls: dict[str, dict[str, Any]]
) -> Iterator[Step | tagwell.Skipped]:
    kind, attachment = line.get("type"), as_object(line.get("attachment"))
    message = as_object(line.get("message"))
    blocks = as_objects(message.get("content"))
    text = text_of_blocks(message.get("content"))
    results = [block for block in blocks if block.get("type") == "tool_result"]
    if line.get("isSidechain"):
        yield SUBAGENT
    elif attachment.get("type") == "queued_command":
        # A prompt that was typed while the agent was working.
        typed = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
        yield Step("prompt", text_of_blocks(attachment.get("prompt")) if typed else "")
    elif kind not in ("user", "assistant"):
        yield OTHER_EVENT
    elif line.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        yield NOTICE
    elif kind == "assistant":
        uses = [block for block in blocks if block.get("type") == "tool_use"]
        calls.update((as_text(use.get("id")), use) for use in uses)
        if text or not uses:
            yield Step("reply", text) if text else REASONING
        if uses:
            yield Step("call")
    elif results:
        yield TOOL_USE
        for result in results:
            call_id = as_text(result.get("tool_use_id"))
            steps = _outcome(calls.pop(call_id, {}), result, as_object(line.get("toolUseResult")))
            yield from (step._replace(call_id=call_id) for step in steps)
    elif line.get("isMeta") or line.get("isCompactSummary"):
        yield Step("prompt")
    else:
        yield Step("prompt", text)
        if text.startswith(PLAN_PROMPT):
            yield Step("plan", text.removeprefix(PLAN_PROMPT).partition(PLAN_PROMPT_END)[0])


def _outcome(call: dict[str, Any], result: dict[str, Any], more: dict[str, Any]) -> Iterator[Step]:
    """What a tool call did. `more` is the result as the client saw it, rather than the model."""
    name, arguments = as_text(call.get("name")), as_object(call.get("input"))
    output, failed = text_of_blocks(result.get("content")), bool(result.get("is_error"))
    command = as_text(arguments.get("command"))
    path = as_text(arguments.get("file_path") or arguments.get("notebook_path"))
    if failed and (refused := REFUSED.match(output)):
        yield Step("refusal", refused["words"] or "", command or f"{name} {path}".strip())
    elif name in SHELLS:
        # Any other error is the client's own, such as a missing permission: the command never ran.
        ran = output.startswith("Exit code") or "<tool_use_error>" not in output
        denied = failed and re.search(r"requires? approval|permission to use", output, re.I)
        unfinished = arguments.get("run_in_background") or more.get("backgroundTaskId")
        if ran and not (denied or unfinished or more.get("interrupted")):
            yield Step("command", command, output, failed)
    elif failed:
        return
    elif name in EDITORS:
        yield Step("edit", path)
    elif name in ("ExitPlanMode", "exit_plan_mode"):
        yield Step("plan", as_text(more.get("plan") or arguments.get("plan")))
    elif name == "TodoWrite":
        yield todo(arguments.get("todos"), "content")
    elif name == "AskUserQuestion":
        for question, answer in as_object(more.get("answers")).items():
            yield Step("choice", as_text(answer), question)
