"""An event from a client, and storing the prompt or answer that it carries."""

import json
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import tagwell
from tagwell_hooks.clients import Client
from tagwell_importers.chats.turns import Turn, said
from tagwell_importers.coding.projects import Project, project_of

# For each event that we handle: the speaker, and the key that holds the text.
MESSAGES = {
    "UserPromptSubmit": ("user", "prompt"),
    "Stop": ("assistant", "last_assistant_message"),
}


class Event(NamedTuple):
    turn: Turn
    turn_id: str
    """The client's id for the prompt and its answer. Older clients give none."""
    project: Project


def parse_event(client: Client, raw: bytes) -> Event | None:
    """Read what the client sent. Returns None if it holds nothing to remember."""
    try:
        event = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise tagwell.InputError(f"the event is not JSON: {error}") from None
    if not isinstance(event, dict):
        raise tagwell.InputError("the event is not a JSON object")
    # A subagent's prompts are written by the main agent, and its answers are tool output.
    if (name := _text(event, "hook_event_name")) not in MESSAGES or event.get("agent_id"):
        return None
    speaker, key = MESSAGES[name]
    project = project_of(_text(event, "cwd") or Path.cwd())
    if project.off_file or not (text := said(_text(event, key))):
        return None
    if not (session := _text(event, "session_id")):
        raise tagwell.InputError("the event has no session_id")
    return Event(Turn(client.name, session, speaker, text), _text(event, client.turn_key), project)


def remember(memory: tagwell.Memory, event: Event) -> None:
    """Store the turn once, though the event may come twice, or the words again in a later turn."""
    data = {"turn": event.turn_id} if event.turn_id else None
    for occurrence in count(1):
        try:
            stored = memory.get(event.turn.id(occurrence))
        except tagwell.NotFoundError:
            memory.add(**event.turn.fields(occurrence), data=data)
            return
        if data is None or stored.data in (None, data):
            return


def _text(event: dict[str, Any], key: str) -> str:
    if not isinstance(value := event.get(key) or "", str):
        raise tagwell.InputError(f"the event's {key} is not text")
    return value
