"""What differs between the coding agents that the hooks support."""

import os
from pathlib import Path
from typing import NamedTuple

import tagwell


class Client(NamedTuple):
    name: str
    folder_name: str
    folder_variable: str
    """The environment variable that moves the client's folder."""
    settings_names: tuple[str, ...]
    transcript_folders: tuple[str, ...]
    turn_key: str
    """The key of an event that identifies its turn."""
    after_install: str

    @property
    def folder(self) -> Path:
        return Path(os.getenv(self.folder_variable) or Path.home() / self.folder_name)

    @property
    def user_settings(self) -> Path:
        return self.folder / self.settings_names[0]

    def settings_files(self, project: Path) -> list[Path]:
        """Every file from which the client takes hooks in this project."""
        in_project = (project / self.folder_name / name for name in self.settings_names)
        return list(dict.fromkeys([self.user_settings, *in_project]))


CLIENTS = {
    client.name: client
    for client in (
        Client(
            name="claude-code",
            folder_name=".claude",
            folder_variable="CLAUDE_CONFIG_DIR",
            settings_names=("settings.json", "settings.local.json"),
            transcript_folders=("projects",),
            turn_key="prompt_id",
            after_install="Start a new Claude Code session to use them.",
        ),
        Client(
            name="codex",
            folder_name=".codex",
            folder_variable="CODEX_HOME",
            settings_names=("hooks.json",),
            transcript_folders=("sessions", "archived_sessions"),
            turn_key="turn_id",
            after_install="Codex runs them once you trust them: type /hooks there.",
        ),
    )
}


def client_named(name: str) -> Client:
    if name not in CLIENTS:
        raise tagwell.InputError(f"unknown client {name!r}; choose {' or '.join(CLIENTS)}")
    return CLIENTS[name]
