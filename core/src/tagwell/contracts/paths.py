"""Paths as users type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` written out. `Path.expanduser` would raise on a name such as `~draft.db`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
