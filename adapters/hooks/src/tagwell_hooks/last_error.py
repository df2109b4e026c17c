"""The last failure of a hook. It is kept in a file, because the store may be what failed."""

import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from tagwell_importers.coding.redaction import redact

MESSAGE_LENGTH = 1000


def _path() -> Path:
    return platformdirs.user_data_path("tagwell", appauthor=False) / "hooks-last-error.json"


def report(message: str) -> None:
    """Save the message for `hooks status`, and write it to standard error for the client's log."""
    message = redact(message)[:MESSAGE_LENGTH]
    error = {"at": datetime.now(UTC).isoformat(timespec="seconds"), "message": message}
    with suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        _path().write_text(json.dumps(error), "utf-8")
    with suppress(OSError):
        print(f"tagwell: {message}", file=sys.stderr, flush=True)


def read() -> dict[str, str] | None:
    """The last error's `at` and `message`, if there has been one."""
    try:
        error: dict[str, str] = json.loads(_path().read_bytes())
    except (OSError, ValueError):
        return None
    return error
