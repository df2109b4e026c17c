"""A coding agent's messages: what the person or the agent wrote, and its record's id."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from tagwell_importers.chats.messages import storable
from tagwell_importers.coding.redaction import redact

CONTEXT_TAG = "tagwell-memory"
# Blocks that a client, or our own hook, puts into a message.
INJECTED_TAGS = (
    CONTEXT_TAG,
    "system-reminder",
    "user-prompt-submit-hook",
    "task-notification",
    "cross-session-message",
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "ide_opened_file",
    "ide_selection",
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "turn_aborted",
    "hook_prompt",
    "oai-mem-citation",
    "user_action",
    "subagent_notification",
    "hook_context",
    "session_context",
    "state_snapshot",
)
OPENING_TAG = re.compile(rf"<({'|'.join(INJECTED_TAGS)})(?: [^<>]*)?>")
# Claude Code starts a new session with this, when the user accepts a plan and clears the context.
PLAN_PROMPT = "Implement the following plan:"
NOTICES = (
    PLAN_PROMPT,
    "[Request interrupted by user",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
)
# Codex in an editor lists the open files first, and then this heading.
REQUEST_HEADING = re.compile(r"\A# .*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
# Claude Code wraps what the user pasted in this tag. The paste itself is kept.
PASTE_TAG = re.compile(r"</?pasted_content(?: [^<>]*)?>")
# Gemini CLI follows a prompt with the files that it names with @.
REFERENCED_FILES = "--- Content from referenced files ---"


class Message(NamedTuple):
    """A prompt, an answer or a note of work. `text` has been through `said`."""

    client: str
    session: str
    speaker: str
    text: str

    def id(self, occurrence: int = 1) -> str:
        """A hash of the text, because a hook's event lacks the transcript's id for it.

        Stores hold these ids: changing how they are made would duplicate turns on import.

        Args:
            occurrence: 2 for the second time that this speaker says this in the session.
        """
        # A client joins a message's blocks in one way for hooks and another in transcripts.
        words = "".join(self.text.split())
        digest = blake2b(f"{self.speaker}\0{words}".encode(), digest_size=8).hexdigest()
        return f"{self.client}:{self.session}:{digest}" + f"-{occurrence}" * (occurrence > 1)

    def fields(
        self, occurrence: int = 1, *, key: str = "", properties: Iterable[str] = ()
    ) -> dict[str, Any]:
        """The record's fields, except its time.

        Args:
            occurrence: As for `id`.
            key: What to make the id from, in place of the text.
            properties: More properties.
        """
        return {
            "content": self.text,
            "id": self._replace(text=storable(key) or self.text).id(occurrence),
            "thread": self.session,
            "properties": [f"source:{self.client}", f"speaker:{self.speaker}", *properties],
        }


def typed(message: str) -> str:
    """What the person or the agent wrote, without what the client added. It may be empty.

    Args:
        message: A prompt or an answer, as the client gives it.
    """
    text = _without_injected_blocks(storable(message).partition(REFERENCED_FILES)[0])
    text = PASTE_TAG.sub("", text).strip()
    return "" if text.startswith(NOTICES) else REQUEST_HEADING.sub("", text).strip()


def said(message: str) -> str:
    """What may be stored of a message: `typed`, without secrets or private parts.

    Args:
        message: A prompt or an answer, as the client gives it.
    """
    return redact(typed(message)).strip()


def clip(text: str, length: int) -> str:
    """`text`, cut after a word if it is longer than `length`."""
    return text if len(text) <= length else text[:length].rsplit(None, 1)[0] + " …"


def _without_injected_blocks(text: str) -> str:
    kept, position, unclosed = [], 0, set()
    for opening in OPENING_TAG.finditer(text):
        if opening.start() < position or opening[1] in unclosed:
            continue
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(opening[1])
            continue
        kept.append(text[position : opening.start()])
        position = end + len(closing)
    return "".join([*kept, text[position:]])
