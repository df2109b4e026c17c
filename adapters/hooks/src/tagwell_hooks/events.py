"""An event from a client."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import tagwell
from tagwell_hooks.clients import Client, Moment
from tagwell_importers.chats.messages import as_object

TEXT_KEYS = {"prompt": ("prompt",), "stop": ("last_assistant_message", "prompt_response")}


class Event(NamedTuple):
    client: Client
    name: str
    moment: Moment
    session: str
    turn_id: str
    """The client's id for the prompt and its answer. Older clients give none."""
    folder: str
    transcript: str
    text: str
    """The prompt or the answer, as the client gave it."""
    source: str
    """Why a session starts: startup, resume, fork, clear or compact."""
    ephemeral: bool
    """Whether the client was told to keep nothing of this run."""


def parse_event(client: Client, raw: bytes) -> Event | None:
    """Read what the client sent. Returns None if it is not for us."""
    try:
        event = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise tagwell.InputError(f"the event is not JSON: {error}") from None
    if not isinstance(event, dict):
        raise tagwell.InputError("the event is not a JSON object")
    name, transcript = _text(event, "hook_event_name"), _text(event, "transcript_path")
    if not (moment := client.events.get(name)):
        return None
    # A subagent's prompts are written by the main agent, and its answers are tool output.
    if event.get("agent_id") or (client.name == "codex" and _is_subagents(transcript)):
        return None
    if not (session := _text(event, "session_id")):
        raise tagwell.InputError("the event has no session_id")
    return Event(
        client=client,
        name=name,
        moment=moment,
        session=session,
        turn_id=_text(event, client.turn_key),
        folder=_text(event, "cwd") or str(Path.cwd()),
        transcript=transcript,
        text=next(filter(None, (_text(event, key) for key in TEXT_KEYS.get(moment, ()))), ""),
        source=_text(event, "source"),
        ephemeral=_is_ephemeral(client, event),
    )


def _is_ephemeral(client: Client, event: dict[str, Any]) -> bool:
    if client.name == "claude-code":
        # Set by --no-session-persistence. The event still names a transcript, which is never made.
        return os.getenv("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1"
    return client.name == "codex" and event.get("transcript_path", "") is None


def _is_subagents(rollout: str) -> bool:
    """By the first line of a Codex rollout. A review's event shows in no other way what it is."""
    from tagwell_importers.coding.codex import is_subagent

    try:
        with Path(rollout).open("rb") as file:
            return is_subagent(as_object(as_object(json.loads(file.readline())).get("payload")))
    except (OSError, ValueError):
        return False


def _text(event: dict[str, Any], key: str) -> str:
    if not isinstance(value := event.get(key) or "", str):
        raise tagwell.InputError(f"the event's {key} is not text")
    return value
