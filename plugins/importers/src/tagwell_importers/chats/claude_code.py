"""Claude Code's transcripts: `~/.claude/projects/PROJECT/SESSION.jsonl`."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, any_line_has, json_lines
from tagwell_importers.chats.messages import (
    INJECTED,
    NOTICE,
    REASONING,
    TOOL_USE,
    Entry,
    as_object,
    as_objects,
    as_text,
    as_time,
    digest,
    text_of_blocks,
)
from tagwell_importers.chats.transcripts import COPIED, OTHER_EVENT, SUBAGENT, Transcript

TRANSCRIPT_FILE = re.compile(r".*\.jsonl")
# A project's folder is named after its path: -home-ana-shop, or C--shop on Windows.
PROJECT_FOLDER = re.compile(r"([A-Za-z]-)?-.*")


class ClaudeCode(JsonImporter):
    """Reads prompts and answers, with secrets redacted."""

    @cached_property
    def _seen(self) -> set[str]:
        """The messages of earlier files. A resumed session repeats them, with each `uuid`."""
        return set()

    def fits(self, head: str) -> bool:
        return any_line_has(
            head,
            {"parentUuid", "isSidechain"},
            {"type", "sessionId", "message.content"},
            {"type", "uuid", "message.content"},
            {"type", "sessionId", "operation"},
            {"type", "leafUuid"},
            {"type", "messageId", "snapshot"},
        )

    def claims(self, folder: tagwell.Folder) -> bool:
        # These folders also hold credentials and tools' output, which must not become notes.
        if folder.name == ".claude" and "projects" in folder.names():
            return True
        in_projects = folder.parent is not None and folder.parent.name == "projects"
        is_project = in_projects or PROJECT_FOLDER.fullmatch(folder.name) is not None
        return is_project and self.recognizes_any(folder, TRANSCRIPT_FILE)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        transcript = Transcript("claude-code")
        is_subagent = source.folder is not None and source.folder.name == "subagents"
        session, folder = source.name.removesuffix(".jsonl"), ""
        in_file: set[str] = set()
        with source.open_text() as stream:
            for line in json_lines(stream, source.label):
                if not isinstance(line, dict):
                    yield line
                    continue
                session = as_text(line.get("sessionId")) or session
                folder = as_text(line.get("cwd")) or folder
                found = SUBAGENT if is_subagent else _message(line)
                if isinstance(found, tagwell.Skipped):
                    yield found
                    continue
                # A fork's copy of a message is that message, in the session where it was said.
                origin = as_object(line.get("forkedFrom"))
                home = as_text(origin.get("sessionId")) or session
                uuid = as_text(origin.get("messageUuid") or line.get("uuid"))
                key = digest(uuid, *found)
                if uuid and key in in_file:
                    yield COPIED
                    continue
                # Made even for a copy from another file, so that later repeats are numbered alike.
                record = transcript.record(home, folder, *found, as_time(line.get("timestamp")))
                yield COPIED if uuid and key in self._seen else record
                in_file.add(key)
        self._seen.update(in_file)


def _message(line: dict[str, Any]) -> tuple[str, str] | tagwell.Skipped:
    """A line's speaker and text, or why it has none."""
    kind, attachment = line.get("type"), as_object(line.get("attachment"))
    if line.get("isSidechain"):
        return SUBAGENT
    if line.get("isMeta") or line.get("isCompactSummary") or attachment.get("isMeta"):
        return INJECTED
    # A prompt that was typed while the agent was working.
    if attachment.get("type") == "queued_command":
        is_prompt = attachment.get("commandMode", "prompt") == "prompt"
        return ("user", text_of_blocks(attachment.get("prompt"))) if is_prompt else INJECTED
    if kind not in ("user", "assistant"):
        return OTHER_EVENT
    fields = as_object(line.get("message"))
    if line.get("isApiErrorMessage") or fields.get("model") == "<synthetic>":
        return NOTICE
    text = text_of_blocks(fields.get("content"))
    blocks = [block.get("type") for block in as_objects(fields.get("content"))]
    if not text and ("tool_use" in blocks or "tool_result" in blocks):
        return TOOL_USE
    return REASONING if not text and "thinking" in blocks else (kind, text)
