"""Our entries in a client's settings file. Everything else in the file is kept."""

import codecs
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import tagwell

EVENTS = ("UserPromptSubmit", "Stop")
# The command that we write, or `tagwell hooks run` typed by hand.
OUR_COMMAND = re.compile(r"""\btagwell(?:_|(?:\.exe)?["']? )hooks run ([\w-]+)""")


def command_line(arguments: list[str]) -> str:
    """The shell command for `hooks run` with these arguments. It does not need the PATH."""
    # -P keeps the project's own files, such as a json.py, from being imported in place of ours.
    words = [Path(sys.executable).as_posix(), "-P", "-m", "tagwell_hooks", "run", *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Settings:
    """A client's JSON settings. Reading raises `InputError` unless we can safely edit them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._original = path.read_bytes() if path.exists() else b""
            text = self._original.decode("utf-8-sig")
            self._values = json.loads(text) if text.strip() else {}
        except OSError as error:
            raise tagwell.InputError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not valid JSON in UTF-8 ({error})") from None
        hooks = self._values.get("hooks", {}) if isinstance(self._values, dict) else None
        if not isinstance(hooks, dict):
            raise self._refusal('it is not a JSON object with an object under "hooks"')
        self._hooks: dict[str, Any] = hooks
        for event in EVENTS:
            if not isinstance(hooks.get(event, []), list):
                raise self._refusal(f'"hooks.{event}" is not a list')

    def installed(self) -> dict[str, str]:
        """Our command for each client that has one here."""
        handlers = (handler for event in EVENTS for _, handler in self._ours(event))
        return {_client_of(handler): handler["command"] for handler in handlers}

    def install(self, client: str, command: str, timeout: int) -> bool:
        """Add our entries, or bring them up to date. Returns whether the file changed."""
        wanted = {"type": "command", "command": command, "timeout": timeout}
        changed = False
        for event in EVENTS:
            handlers = [handler for _, handler in self._ours(event, client)]
            if not handlers:
                handlers = [{}]
                self._hooks.setdefault(event, []).append({"hooks": handlers})
            # In place, because Codex records its trust in a hook by the hook's position.
            for handler in handlers:
                changed |= handler != handler | wanted
                handler.update(wanted)
        if changed:
            self._values["hooks"] = self._hooks
            self._save()
        return changed

    def uninstall(self, client: str | None) -> bool:
        """Remove our entries for one client, or for all. Returns whether the file changed."""
        found = [(event, *each) for event in EVENTS for each in self._ours(event, client)]
        for event, group, handler in found:
            group["hooks"].remove(handler)
            if not group["hooks"]:
                self._hooks[event].remove(group)
            if not self._hooks[event]:
                del self._hooks[event]
        if found:
            if not self._hooks:
                del self._values["hooks"]
            self._save()
        return bool(found)

    def _ours(self, event: str, client: str | None = None) -> list[tuple[Any, Any]]:
        """Each of our handlers of an event, with the group that holds it."""
        return [
            (group, handler)
            for group in self._hooks.get(event, [])
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for handler in group["hooks"]
            if (owner := _client_of(handler)) and client in (None, owner)
        ]

    def _save(self) -> None:
        """Replace the file in one step, keeping its layout, its permissions and any link to it."""
        indent = re.search(rb"\n([ \t]+)", self._original)
        text = json.dumps(
            self._values, indent=indent[1].decode() if indent else 2, ensure_ascii=False
        )
        content = f"{text}\n".encode(errors="backslashreplace")
        if b"\r\n" in self._original:
            content = content.replace(b"\n", b"\r\n")
        if self._original.startswith(codecs.BOM_UTF8):
            content = codecs.BOM_UTF8 + content
        target = self.path.resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                new = Path(folder, target.name)
                # A new file is private, because a store's URL can hold a password.
                new.touch(mode=0o600)
                new.write_bytes(content)
                if target.exists():
                    shutil.copymode(target, new)
                new.replace(target)
        except OSError as error:
            raise tagwell.InputError(f"cannot write {self.path}: {error.strerror}") from None

    def _refusal(self, cause: str) -> tagwell.InputError:
        return tagwell.InputError(f"{self.path} was left as it is, because {cause}")


def _client_of(handler: object) -> str:
    """The client that a handler of ours serves, or "" for anyone else's handler."""
    command = handler.get("command") if isinstance(handler, dict) else None
    found = OUR_COMMAND.search(command) if isinstance(command, str) else None
    return found[1] if found else ""
