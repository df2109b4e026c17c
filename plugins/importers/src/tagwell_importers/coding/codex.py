"""Codex's rollouts: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, or `.jsonl.zst`."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from operator import eq
from typing import Any

import tagwell
from tagwell_importers.chats.messages import (
    INJECTED,
    REASONING,
    TOOL_USE,
    as_list,
    as_object,
    as_text,
    as_time,
    text_of_blocks,
)
from tagwell_importers.coding.steps import COPIED, OTHER_EVENT, SUBAGENT, Kind, Step, todo

MESSAGES: dict[str, Kind] = {
    "user_message": "prompt",
    "UserMessage": "prompt",
    "agent_message": "reply",
    "AgentMessage": "reply",
}
ROLES: dict[str, Kind] = {"user": "prompt", "assistant": "reply"}
TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")
REVIEWING = {
    "entered_review_mode": True,
    "EnteredReviewMode": True,
    "exited_review_mode": False,
    "ExitedReviewMode": False,
}
EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
UUID7 = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4})-7[0-9a-f]{3}-.{17}")
# A fork copies its parent's lines in one burst, as it is created.
COPYING_SECONDS = 1
ROLLED_BACK = tagwell.Skipped("messages that were rolled back")


def is_subagent(meta: dict[str, Any]) -> bool:
    """Whether a `session_meta` says that the prompts are another agent's, as in a review."""
    source = str(meta.get("source")).lower()
    return meta.get("thread_source") == "subagent" or "subagent" in source or "guardian" in source


class CodexParser:
    client = "codex"

    def __init__(self) -> None:
        # For each session that has been read, the hash of each step.
        self._histories: dict[str, list[int]] = {}

    def steps(
        self, lines: Iterable[dict[str, Any]], session: str
    ) -> Iterator[Step | tagwell.Skipped]:
        rollout = _Rollout()
        yield from filter(None, map(rollout.add, lines))
        if rollout.rolled_back:
            yield ROLLED_BACK._replace(entries=rollout.rolled_back)
        found = [each for each in rollout.found if not (each.is_echo and rollout.has_events)]
        if echoes := len(rollout.found) - len(found):
            yield tagwell.Skipped("the model's copies of messages", echoes)
        if is_subagent(rollout.meta):
            yield SUBAGENT._replace(entries=len(found))
            return
        session = as_text(rollout.meta.get("id")) or session
        parent = as_text(rollout.meta.get("forked_from_id"))
        history = self._histories[session] = [hash(each.step[:2]) for each in found]
        shared = sum(takewhile(bool, map(eq, history, self._histories.get(parent, ()))))
        for position, each in enumerate(found):
            is_copy = parent and (position < shared or rollout.is_older(each))
            yield COPIED if is_copy else each.step._replace(session=session)


@dataclass
class _Found:
    step: Step
    turn_id: str
    is_echo: bool
    """A message as the model saw it, among injected ones. It counts only if there are no events."""


@dataclass
class _Rollout:
    """A file's steps. They are held to its end, because a later line can withdraw them."""

    meta: dict[str, Any] = field(default_factory=dict)
    started: datetime | None = None
    folder: str = ""
    turn_id: str = ""
    found: list[_Found] = field(default_factory=list)
    calls: dict[str, dict[str, Any]] = field(default_factory=dict)
    has_events: bool = False
    reviewing: bool = False
    rolled_back: int = 0

    def add(self, line: dict[str, Any]) -> tagwell.Skipped | None:
        """Take in a line. Returns why it was left out, if that is known already."""
        kind, payload = line.get("type"), as_object(line.get("payload"))
        time = as_time(line.get("timestamp"))
        self.turn_id = as_text(payload.get("turn_id")) or self.turn_id
        # A fork repeats its parent's session_meta after its own.
        if kind == "session_meta" and not self.meta:
            self.meta, self.started, self.folder = payload, time, as_text(payload.get("cwd"))
        elif kind == "turn_context":
            self.folder = as_text(payload.get("cwd")) or self.folder
        completed = payload.get("type") == "item_completed"
        item = as_object(payload.get("item")) if completed else payload
        name = as_text(item.get("type"))
        self.reviewing = REVIEWING.get(name, self.reviewing and name != "turn_aborted")
        if name == "thread_rolled_back" and isinstance(item.get("num_turns"), int):
            self._roll_back(item["num_turns"])
        if self.reviewing:
            return SUBAGENT
        is_echo = kind == "response_item" and name == "message"
        text = text_of_blocks(item.get("message") or item.get("content"), TEXT_BLOCKS)
        if is_echo:
            if not (role := ROLES.get(as_text(item.get("role")))):
                return INJECTED
            steps = [Step(role, text)]
        elif kind == "event_msg" and name in MESSAGES:
            steps, self.has_events = [Step(MESSAGES[name], text)], True
        elif not (steps := list(self._work(name, item))):
            return REASONING if "reasoning" in name.lower() else OTHER_EVENT
        placed = (step._replace(folder=self.folder, time=time) for step in steps)
        self.found += (_Found(step, self.turn_id, is_echo) for step in placed)
        return TOOL_USE if name.endswith("_output") else None

    def is_older(self, found: _Found) -> bool:
        """Whether a fork took this step from its parent. The copy has a new timestamp."""
        # A version 7 UUID starts with its time, so it shows a turn older than the fork.
        turn, fork = map(UUID7.fullmatch, (found.turn_id, as_text(self.meta.get("id"))))
        if turn and fork:
            return turn[1] < fork[1]
        if not (found.step.time and self.started):
            return False
        return found.step.time.timestamp() - self.started.timestamp() < COPYING_SECONDS

    def _work(self, name: str, item: dict[str, Any]) -> Iterator[Step]:
        """Newer versions log what a call did as an event. Older ones have only its output."""
        call_id = as_text(item.get("call_id") or item.get("id"))
        if name.endswith("_call"):
            self.calls[call_id] = item
            yield Step("call")
        elif name == "Plan":
            yield Step("proposal", as_text(item.get("text")))
        elif name == "CommandExecution":
            self.calls.pop(call_id, None)
            if isinstance(code := item.get("exit_code"), int) and item.get("status") != "declined":
                output = as_text(item.get("aggregated_output"))
                yield Step("command", _script(item.get("command")), output, code != 0)
        elif name == "FileChange":
            self.calls.pop(call_id, None)
            if item.get("status") == "completed":
                yield from (
                    Step("edit", p, call_id=call_id) for p in as_object(item.get("changes"))
                )
        elif name.endswith("_call_output") and (call := self.calls.pop(call_id, None)):
            steps = _outcome(call, text_of_blocks(item.get("output"), TEXT_BLOCKS))
            yield from (step._replace(call_id=call_id) for step in steps)

    def _roll_back(self, turns: int) -> None:
        while self.found and turns > 0:
            if not (last := self.found.pop()).is_echo:
                turns -= last.step.kind == "prompt"
                self.rolled_back += 1


def _outcome(call: dict[str, Any], output: str) -> Iterator[Step]:
    arguments = _decoded(call.get("arguments")) or as_object(call.get("action"))
    if call.get("name") == "update_plan":
        yield todo(arguments.get("plan"), "step")
        return
    if wrapped := _decoded(output):
        code = as_text(as_object(wrapped.get("metadata")).get("exit_code"))
        output = as_text(wrapped.get("output"))
    else:
        heading, _, output = output.partition("Output:\n")
        code = stated[1] if (stated := EXIT_CODE.search(heading)) else ""
    command = _script(arguments.get("cmd") or arguments.get("command"))
    if paths := PATCHED.findall(as_text(call.get("input") or arguments.get("input")) or command):
        yield from (Step("edit", path.strip()) for path in paths if code == "0")
    elif command and code:
        yield Step("command", command, output, code != "0")


def _script(command: object) -> str:
    """A command as it would be typed, from text or from a list such as `bash -lc SCRIPT`."""
    words = [as_text(word) for word in as_list(command)]
    if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") and "sh" in words[0]:
        return words[-1]
    return shlex.join(words) or as_text(command)


def _decoded(text: object) -> dict[str, Any]:
    try:
        return as_object(json.loads(as_text(text)))
    except (ValueError, RecursionError):
        return {}
