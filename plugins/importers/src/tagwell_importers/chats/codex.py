"""Codex's rollouts: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, or `.jsonl.zst`."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, any_line_has, json_lines
from tagwell_importers.chats.messages import (
    INJECTED,
    REASONING,
    TOOL_USE,
    Entry,
    as_object,
    as_text,
    as_time,
    text_of_blocks,
)
from tagwell_importers.chats.transcripts import COPIED, OTHER_EVENT, SUBAGENT, Transcript

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
HEAD_BYTES = 2**16
# A compressed rollout may expand to this much text.
EXPANDED_BYTES = 4 * 2**30
SPEAKERS = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")
UUID7 = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4})-7[0-9a-f]{3}-.{17}")
# A fork copies its parent's lines in one burst, as it is created.
COPYING_SECONDS = 1
ROLLED_BACK = tagwell.Skipped("messages that were rolled back")


class Codex(JsonImporter):
    """Reads prompts and answers, with secrets redacted."""

    @cached_property
    def _histories(self) -> dict[str, list[int]]:
        """For each session that has been read, the hash of each message."""
        return {}

    def recognizes(self, source: tagwell.Source) -> bool:
        if not source.head.startswith(ZSTD_MAGIC):
            return super().recognizes(source)
        try:
            with source.open() as file, zstd.open(file) as expanded:
                return self.fits(expanded.read(HEAD_BYTES).decode(errors="replace"))
        except (zstd.ZstdError, EOFError):
            return source.name.startswith("rollout-")

    def fits(self, head: str) -> bool:
        return '"session_meta"' in head and any_line_has(head, {"type", "payload.id"})

    def claims(self, folder: tagwell.Folder) -> bool:
        # It also holds credentials and an unredacted history, which must not become notes.
        return folder.name == ".codex" and "sessions" in folder.names()

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        rollout = _Rollout(source.name)
        for line in _lines(source):
            if not isinstance(line, dict):
                yield line
            elif skipped := rollout.add(line):
                yield skipped
        yield from rollout.entries(self._histories)


class _Message(NamedTuple):
    speaker: str
    text: str
    time: datetime | None
    folder: str
    turn_id: str


@dataclass
class _Rollout:
    """A file's messages. They are held to its end, because a later line can withdraw them."""

    name: str
    meta: dict[str, Any] = field(default_factory=dict)
    started: datetime | None = None
    folder: str = ""
    turn_id: str = ""
    events: list[_Message] = field(default_factory=list)
    """What the user saw."""
    model_items: list[_Message] = field(default_factory=list)
    """What the model saw: the same again, with injected context. Used if there are no events."""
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
        item = (
            as_object(payload.get("item")) if payload.get("type") == "item_completed" else payload
        )
        item_kind = as_text(item.get("type"))
        if kind == "event_msg" and item_kind in SPEAKERS:
            messages, speaker = self.events, SPEAKERS[item_kind]
        elif kind == "response_item" and item_kind == "message":
            messages, speaker = self.model_items, as_text(item.get("role"))
        else:
            if item_kind == "thread_rolled_back" and isinstance(item.get("num_turns"), int):
                self._roll_back(item["num_turns"])
            return _noise(item_kind)
        if speaker not in ("user", "assistant"):
            return INJECTED
        text = text_of_blocks(item.get("message") or item.get("content"), TEXT_BLOCKS)
        messages.append(_Message(speaker, text, time, self.folder, self.turn_id))
        return None

    def entries(self, histories: dict[str, list[int]]) -> Iterator[Entry]:
        """The records. A fork leaves out the start that it shares with its parent's history."""
        session = as_text(self.meta.get("id")) or self.name
        has_events = bool(self.events or self.rolled_back)
        if has_events and self.model_items:
            yield tagwell.Skipped("the model's copies of messages", len(self.model_items))
        if self.rolled_back:
            yield ROLLED_BACK._replace(entries=self.rolled_back)
        messages = self.events if has_events else self.model_items
        # The guardian is a subagent that is sent the conversation, to review a command.
        if "guardian" in str(self.meta.get("source")):
            yield SUBAGENT._replace(entries=len(messages))
            return
        parent = as_text(self.meta.get("forked_from_id"))
        history = histories[session] = [hash((each.speaker, each.text)) for each in messages]
        shared = sum(takewhile(bool, map(eq, history, histories.get(parent, ()))))
        transcript = Transcript("codex")
        for position, each in enumerate(messages):
            if parent and (position < shared or self._is_copy(each)):
                yield COPIED
            else:
                yield transcript.record(session, each.folder, each.speaker, each.text, each.time)

    def _roll_back(self, turns: int) -> None:
        while self.events and turns > 0:
            turns -= self.events.pop().speaker == "user"
            self.rolled_back += 1

    def _is_copy(self, message: _Message) -> bool:
        """Whether a fork took this message from its parent. The copy has a new timestamp."""
        # A version 7 UUID starts with its time, so it shows a turn older than the fork.
        turn, fork = map(UUID7.fullmatch, (message.turn_id, as_text(self.meta.get("id"))))
        if turn and fork:
            return turn[1] < fork[1]
        if not (message.time and self.started):
            return False
        return message.time.timestamp() - self.started.timestamp() < COPYING_SECONDS


def _noise(kind: str) -> tagwell.Skipped:
    if "reasoning" in kind.lower():
        return REASONING
    return TOOL_USE if "call" in kind.lower() or kind == "CommandExecution" else OTHER_EVENT


def _lines(source: tagwell.Source) -> Iterator[dict[str, Any] | tagwell.Skipped | tagwell.Problem]:
    if not source.head.startswith(ZSTD_MAGIC):
        with source.open_text() as stream:
            yield from json_lines(stream, source.label)
        return
    try:
        with source.open() as file, zstd.open(file) as expanded:
            # Measured first, because expanding is far quicker than parsing.
            if expanded.seek(EXPANDED_BYTES) == EXPANDED_BYTES:
                raise tagwell.InputError(f"it expands past the limit of {EXPANDED_BYTES >> 30} GiB")
        with source.open() as file, zstd.open(file, "rt", encoding="utf-8") as stream:
            yield from json_lines(stream, source.label)
    except (zstd.ZstdError, EOFError) as error:
        yield tagwell.Problem(source.label, f"the compressed file is damaged: {error}")
