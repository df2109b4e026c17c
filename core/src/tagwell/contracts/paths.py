"""Paths as users type them."""

import os
from pathlib import Path

from tagwell.contracts.errors import InputError


def checked_path(path: str | os.PathLike[str], what: str) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        raise InputError(f"{what} is named by text or a path, not {type(text).__name__}")
    if "\0" in text:
        raise InputError(f"the name of {what} holds a NUL character")
    return text


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` written out. `Path.expanduser` would raise on a name such as `~draft.db`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
