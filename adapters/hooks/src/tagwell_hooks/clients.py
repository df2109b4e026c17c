"""What differs between the coding agents that the hooks support."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

import tagwell

Moment = Literal["start", "prompt", "stop"]


class Client(NamedTuple):
    name: str
    folder_name: str
    folder_variable: str
    """The environment variable that moves the client's folder."""
    settings_names: tuple[str, ...]
    transcript_globs: tuple[str, ...]
    events: dict[str, Moment]
    """The events that we handle, by the client's names."""
    turn_key: str
    """The key of an event that identifies its turn."""
    after_install: str
    timeout_units: int = 1
    """How many of the units of a hook's `timeout` make a second."""

    @property
    def folder(self) -> Path:
        if not (moved := os.getenv(self.folder_variable)):
            return Path.home() / self.folder_name
        return Path(moved, self.folder_name if self.name == "gemini" else "")

    @property
    def user_settings(self) -> Path:
        return self.folder / self.settings_names[0]

    def settings_files(self, project: Path) -> list[Path]:
        """Every file from which the client takes hooks in this project."""
        in_project = (project / self.folder_name / name for name in self.settings_names)
        return list(dict.fromkeys([self.user_settings, *in_project]))


USUAL_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
}
CLIENTS = {
    client.name: client
    for client in (
        Client(
            name="claude-code",
            folder_name=".claude",
            folder_variable="CLAUDE_CONFIG_DIR",
            settings_names=("settings.json", "settings.local.json"),
            transcript_globs=("projects/*/*.jsonl",),
            events=USUAL_EVENTS,
            turn_key="prompt_id",
            after_install="Start a new Claude Code session to use them.",
        ),
        Client(
            name="codex",
            folder_name=".codex",
            folder_variable="CODEX_HOME",
            settings_names=("hooks.json",),
            transcript_globs=("*sessions/**/*.jsonl", "*sessions/**/*.jsonl.zst"),
            events=USUAL_EVENTS,
            turn_key="turn_id",
            after_install="Codex runs them once you trust them: type /hooks there.",
        ),
        Client(
            name="gemini",
            folder_name=".gemini",
            folder_variable="GEMINI_CLI_HOME",
            settings_names=("settings.json",),
            transcript_globs=("tmp/*/chats/session-*.jsonl", "tmp/*/chats/session-*.json"),
            events={"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "stop"},
            turn_key="timestamp",
            after_install="Start a new Gemini CLI session to use them.",
            timeout_units=1000,
        ),
    )
}


def client_named(name: str) -> Client:
    if name not in CLIENTS:
        raise tagwell.InputError(f"unknown client {name!r}; choose one of {', '.join(CLIENTS)}")
    return CLIENTS[name]
