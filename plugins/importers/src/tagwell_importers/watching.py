"""Waiting for changes to a folder, through watchfiles."""

import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

# An editor's save is several steps, so wait until the folder has been quiet for this long.
QUIET_MS = 200
CHECK_MS = 500


def changes(folder: Path, suffixes: Collection[str], stop: threading.Event) -> Iterator[None]:
    """Yields once as soon as the folder is watched, and again whenever it may have changed."""
    from watchfiles import Change, watch

    def matters(change: Change, name: str) -> bool:
        path = Path(name)
        if ".git" in path.parts[len(folder.parts) :]:
            return False
        # Folders may have been moved or deleted. The store itself may lie in the folder.
        is_folder = change != Change.modified and not path.is_file()
        return is_folder or path.suffix.lower() in suffixes

    while not stop.is_set():
        if (watched := _identity(folder)) is None:
            stop.wait(CHECK_MS / 1000)
            continue
        batches = watch(
            folder,
            watch_filter=matters,
            step=QUIET_MS,
            rust_timeout=CHECK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        with suppress(FileNotFoundError):
            for number, batch in enumerate(batches):
                # A folder that was replaced or mounted again must be watched anew.
                replaced = _identity(folder) != watched or (Change.deleted, str(folder)) in batch
                if batch or number == 0 or replaced:
                    yield
                if replaced:
                    break


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
