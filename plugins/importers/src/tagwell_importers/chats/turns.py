"""A coding agent's prompts and answers as records.

The hooks and the transcript importers both build records here, so each gives a turn the same id.
"""

import re
from hashlib import blake2b
from typing import Any, NamedTuple

from tagwell_importers.chats.redaction import redact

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
)
OPENING_TAG = re.compile(rf"<({'|'.join(INJECTED_TAGS)})(?: [^<>]*)?>")
NOTICES = (
    "[Request interrupted by user",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
)
# Codex in an editor lists the open files first, and then this heading.
REQUEST_HEADING = re.compile(r"\A# .*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
# Claude Code wraps what the user pasted in this tag. The paste itself is kept.
PASTE_TAG = re.compile(r"</?pasted_content(?: [^<>]*)?>")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Turn(NamedTuple):
    """One prompt or answer. `text` is what `said` returned."""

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

    def fields(self, occurrence: int = 1) -> dict[str, Any]:
        """The record's fields, except its time.

        Args:
            occurrence: As for `id`.
        """
        return {
            "content": self.text,
            "id": self.id(occurrence),
            "thread": self.session,
            "properties": [f"source:{self.client}", f"speaker:{self.speaker}"],
        }


def said(message: str) -> str:
    """What the person or the agent wrote, without injected blocks or secrets. It may be empty.

    Args:
        message: A prompt or an answer, as the client gives it.
    """
    text = PASTE_TAG.sub("", _without_injected_blocks(storable(message))).strip()
    if text.startswith(NOTICES):
        return ""
    return redact(REQUEST_HEADING.sub("", text).strip())


def storable(text: str) -> str:
    """Replace what no store can keep: NUL, and the half of an emoji that a client cut in two.

    Args:
        text: Text from another program.
    """
    return UNSTORABLE.sub("\ufffd", text)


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
