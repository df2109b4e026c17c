"""When each hook last ran, and the last failure. In files, as the store may have failed."""

import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tagwell_importers.coding.redaction import redact
from tagwell_importers.coding.sessions import notes_folder

MESSAGE_LENGTH = 1000


def note_run(client: str, event: str) -> None:
    with suppress(OSError):
        notes_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        _run_path(client, event).touch()


def last_run(client: str, event: str) -> str | None:
    """In ISO 8601, or None if the client has never run this hook."""
    try:
        return _iso(datetime.fromtimestamp(_run_path(client, event).stat().st_mtime, UTC))
    except OSError:
        return None


def report(message: str) -> None:
    """Save the message for `hooks status`, and write it to standard error for the client's log."""
    message = redact(message)[:MESSAGE_LENGTH]
    with suppress(OSError):
        notes_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        error = {"at": _iso(datetime.now(UTC)), "message": message}
        (notes_folder() / "last-error.json").write_text(json.dumps(error), "utf-8")
    with suppress(OSError):
        print(f"tagwell: {message}", file=sys.stderr, flush=True)


def last_error() -> dict[str, str] | None:
    """The last error's `at` and `message`, if there has been one."""
    try:
        error: dict[str, str] = json.loads((notes_folder() / "last-error.json").read_bytes())
    except (OSError, ValueError):
        return None
    return error


def _run_path(client: str, event: str) -> Path:
    return notes_folder() / f"{client}-{event}.ran"


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
