"""Our entries in a client's settings: the hooks, and the MCP server."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from tagwell_hooks.clients import Client
from tagwell_hooks.files import SettingsFile

# The command that we write, or `tagwell hooks run` typed by hand.
OUR_COMMAND = re.compile(r"""\btagwell(?:_|(?:\.exe)?["']? )hooks run ([\w-]+)""")
# -P keeps the project's own files, such as a json.py, from being imported in place of ours.
HOOK_WORDS = ["-P", "-m", "tagwell_hooks", "run"]
SERVER_WORDS = ["-P", "-m", "tagwell", "mcp"]
# The second is for a user who has given the first to a server of their own.
SERVER_NAMES = ("tagwell", "tagwell-project")


class Hooks:
    """A client's hooks in one file."""

    def __init__(self, client: Client, file: SettingsFile) -> None:
        self.file, self._client = file, client
        for event in client.events:
            if not isinstance(file.table("hooks").get(event, []), list):
                raise file.refusal(f'"hooks.{event}" is not a list')

    def installed(self) -> dict[str, str]:
        """Our command for each event that has one."""
        events = self._client.events
        return {event: handler["command"] for event in events for _, handler in self._ours(event)}

    def install(self, arguments: list[str], seconds: int) -> None:
        """Add our entries, or bring them up to date. The command does not need the PATH."""
        words = [Path(sys.executable).as_posix(), *HOOK_WORDS, self._client.name, *arguments]
        command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        timeout = seconds * self._client.timeout_units
        for event in self._client.events:
            if not (handlers := [handler for _, handler in self._ours(event)]):
                handlers = [{}]
                groups = self.file.table("hooks").get(event, [])
                self.file.set("hooks", event, value=[*groups, {"hooks": handlers}])
            # In place, because Codex records its trust in a hook by the hook's position.
            for handler in handlers:
                handler.update(type="command", command=command, timeout=timeout)

    def uninstall(self) -> None:
        for event in self._client.events:
            for group, handler in self._ours(event):
                groups = self.file.table("hooks")[event]
                group["hooks"].remove(handler)
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    self.file.remove("hooks", event)

    def _ours(self, event: str) -> list[tuple[Any, Any]]:
        """Each of our handlers of an event, with the group that holds it."""
        return [
            (group, handler)
            for group in self.file.table("hooks").get(event, [])
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for handler in group["hooks"]
            if _client_of(handler) == self._client.name
        ]


class Server:
    """The MCP server that goes with the hooks in one file, and reaches the same projects."""

    def __init__(self, client: Client, hooks_file: SettingsFile) -> None:
        path, self._keys = _server_place(client, hooks_file.path)
        self.file = hooks_file if path == hooks_file.path else SettingsFile(path)
        self._servers = self.file.table(*self._keys)

    def installed(self) -> str | None:
        """The name of our entry, if there is one."""
        return next((name for name in SERVER_NAMES if _is_ours(self._servers.get(name))), None)

    def install(self, arguments: list[str]) -> str:
        """Add our entry, or bring it up to date. Returns its name."""
        free = (name for name in SERVER_NAMES if name not in self._servers)
        if not (name := self.installed() or next(free, None)):
            raise self.file.refusal(f"it has other servers named {' and '.join(SERVER_NAMES)}")
        entry = {"command": Path(sys.executable).as_posix(), "args": [*SERVER_WORDS, *arguments]}
        if name in self._servers:
            self._servers[name].update(entry)
        else:
            self.file.set(*self._keys, name, value=entry)
        return name

    def uninstall(self) -> None:
        if name := self.installed():
            self.file.remove(*self._keys, name)


def _server_place(client: Client, hooks: Path) -> tuple[Path, tuple[str, ...]]:
    """The file and the keys under which the client lists servers, for hooks in this file."""
    if client.name == "gemini":
        return hooks, ("mcpServers",)
    if client.name == "codex":
        return hooks.with_name("config.toml"), ("mcp_servers",)
    users = Path(os.getenv(client.folder_variable) or Path.home(), ".claude.json")
    if hooks == client.user_settings:
        return users, ("mcpServers",)
    if hooks.parent.name != client.folder_name:
        return hooks.with_name(".mcp.json"), ("mcpServers",)
    project = hooks.parent.parent
    if hooks.name == "settings.local.json":
        return users, ("projects", project.resolve().as_posix(), "mcpServers")
    return project / ".mcp.json", ("mcpServers",)


def _is_ours(server: object) -> bool:
    words = server.get("args") if isinstance(server, dict) else None
    return isinstance(words, list) and words[: len(SERVER_WORDS)] == SERVER_WORDS


def _client_of(handler: object) -> str:
    """The client that a handler of ours serves, or "" for anyone else's handler."""
    command = handler.get("command") if isinstance(handler, dict) else None
    found = OUR_COMMAND.search(command) if isinstance(command, str) else None
    return found[1] if found else ""
