"""`Memory`, the one way in. Its methods are grouped by file: writes, reads and upkeep."""

import os
from pathlib import Path

from tagwell import files
from tagwell.memory.reads import Reads
from tagwell.memory.upkeep import Upkeep
from tagwell.memory.writes import Writes

DEFAULT_NAMESPACE = "default"


class Memory(Writes, Reads, Upkeep):
    """One namespace of an open store. It may be shared between threads."""

    import_files, sync, existing = files.import_files, files.sync, files.existing


def default_store() -> Path:
    import platformdirs

    return platformdirs.user_data_path("tagwell", appauthor=False) / "memory.db"


def open(  # noqa: A001
    store: str | os.PathLike[str] | None = None,
    *,
    profile: str | os.PathLike[str] | None = None,
    namespace: str = DEFAULT_NAMESPACE,
    create: bool = True,
    read_only: bool = False,
    adopt: bool = True,
    background: bool = True,
) -> Memory:
    """Open a SQLite file or a `postgresql://` URL; by default, a file in the user's data folder.

    `profile` is a shipped name or a YAML file. The store adopts it, and uses it from then on when
    none is given. With `adopt=False` the store's profile and plugin versions stay as they are.
    `background=False` leaves stale tags and deferred plugins to `retag` or to another process.
    """
    return Memory(
        default_store() if store is None else store,
        profile=profile,
        namespace=namespace,
        create=create,
        read_only=read_only,
        adopt=adopt and not read_only,
        background=background and not read_only,
    )
