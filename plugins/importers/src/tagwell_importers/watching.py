"""Waiting for changes to a folder, through watchfiles."""

import threading
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from tagwell import ImportReport, InputError, StoreError

# An editor's save is several steps, so wait until the folder has been quiet for this long.
QUIET_MS = 200
CHECK_MS = 500
RETRY_SECONDS = 2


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
        try:
            for number, batch in enumerate(batches):
                # A folder that was replaced or mounted again must be watched anew.
                replaced = _identity(folder) != watched or (Change.deleted, str(folder)) in batch
                if batch or number == 0 or replaced:
                    yield
                if replaced:
                    break
        except FileNotFoundError:
            continue
        except OSError as error:
            advice = "set WATCHFILES_FORCE_POLLING=1 to poll it instead"
            raise InputError(f"cannot watch {folder}: {error}; {advice}") from None


def persistently(
    sync: Callable[[], ImportReport], stop: threading.Event, warn: Callable[[str], None]
) -> ImportReport | None:
    """One round of a watch. A store that is locked or unreachable is tried again."""
    while True:
        try:
            return sync()
        except InputError as error:
            # The folder is missing or empty, and its return is the next change.
            warn(str(error))
            return None
        except StoreError as error:
            warn(str(error))
            if stop.wait(RETRY_SECONDS):
                return None


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
