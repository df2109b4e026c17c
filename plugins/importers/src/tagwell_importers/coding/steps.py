"""What happens in a conversation, in the same terms for every client."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

import tagwell
from tagwell_importers.chats.messages import as_objects, as_text

COPIED = tagwell.Skipped("messages copied from another session")
OTHER_EVENT = tagwell.Skipped("other events")
SUBAGENT = tagwell.Skipped("subagents' messages")

Kind = Literal[
    "prompt",  # `text` is empty if the client, and not the user, started the turn
    "reply",
    "call",  # any tool call: it shows that the reply before it was narration
    "edit",  # `text` is the file's path
    "command",  # `detail` is its output
    "plan",  # one that the user accepted
    "proposal",  # a plan that the next prompt may accept
    "todo",  # `text` has the unfinished items, one to a line
    "refusal",  # `text` is what the user typed, and `detail` the call
    "choice",  # `text` is the user's answer, and `detail` the agent's question
]


class Step(NamedTuple):
    kind: Kind
    text: str = ""
    detail: str = ""
    failed: bool = False
    call_id: str = ""
    session: str = ""
    folder: str = ""
    time: datetime | None = None


class Parser(Protocol):
    """Reads one client's transcripts. It may remember a file, to know its copies in later ones."""

    client: str

    def steps(
        self, lines: Iterable[dict[str, Any]], session: str
    ) -> Iterable[Step | tagwell.Skipped]:
        """The steps in a transcript's lines. `session` is for lines that name none."""


def todo(items: object, key: str) -> Step:
    """The step for a to-do list, whose items have a `status`, and their words under `key`."""
    left = [each for each in as_objects(items) if each.get("status") in ("pending", "in_progress")]
    return Step("todo", "\n".join(as_text(each.get(key)) for each in left))
