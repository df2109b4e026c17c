"""What the hooks note about conversations, in files in the user's data folder.

The notes hold no text of a conversation. They are not in a store, because they must be written
while a project is turned off, and they hold for an import into any store.
"""

import os
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

RECENT_SESSIONS = 30
# The most of a transcript that one hook reads, from its end. An import reads the rest.
MOST_BYTES = 16 * 2**20

Note = TypeVar("Note")


class Session(msgspec.Struct, omit_defaults=True):
    """One conversation."""

    id: str = ""
    folder: str = ""
    """The working folder in which it began."""
    root: str = ""
    """The project in which it began. It stays there when the agent changes folder."""
    hidden: set[str] = set()
    """The ids of prompts and answers that came while the project was turned off."""
    turn_hidden: bool = False
    """Whether nothing is to be kept of the turn that is under way."""
    unanswered: bool = False
    """Whether the last prompt has had no answer."""
    told: set[str] = set()
    """The records that the model has in its context."""
    compacted: bool = False
    transcript: str = ""
    stored_bytes: int = 0
    """How much of the transcript has had its work stored."""
    scanned_bytes: int = 0
    """How much of it has been searched for a compaction."""

    @staticmethod
    def load(client: str, id: str) -> "Session":
        return _read(_session_path(client, id), Session) or Session()

    def transcript_from(self, start: int) -> tuple[bytes, int]:
        """The transcript's whole lines from an offset, and the offset after them."""
        try:
            with Path(self.transcript).open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                start = file.seek(max(start if start <= size else 0, size - MOST_BYTES))
                added = file.read()
        except (OSError, ValueError):
            return b"", start
        whole = added.rfind(b"\n") + 1
        return added[:whole], start + whole

    def save(self, client: str, id: str) -> None:
        _write(_session_path(client, id), self)


class Pause(msgspec.Struct):
    """A time during which a folder was turned off, in Unix seconds."""

    folder: str
    start: float
    end: float


def notes_folder() -> Path:
    return platformdirs.user_data_path("tagwell", appauthor=False) / "hooks"


def sessions_in(client: str, root: str) -> list[Session]:
    """A project's conversations, of the client's last few."""
    paths = sorted((notes_folder() / client).glob("*.json"), key=lambda path: path.stat().st_mtime)
    sessions = (_read(path, Session) for path in paths[-RECENT_SESSIONS:])
    return [session for session in sessions if session and session.root == root]


def pauses() -> list[Pause]:
    return _read(notes_folder() / "pauses.json", list[Pause]) or []


def add_pause(pause: Pause) -> None:
    _write(notes_folder() / "pauses.json", [*pauses(), pause])


def _session_path(client: str, id: str) -> Path:
    name = blake2b(id.encode(errors="replace"), digest_size=12).hexdigest()
    return notes_folder() / client / f"{name}.json"


def _read(path: Path, kind: type[Note]) -> Note | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def _write(path: Path, note: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    new = path.with_suffix(f".{os.getpid()}")
    new.write_bytes(msgspec.json.encode(note))
    new.replace(path)
