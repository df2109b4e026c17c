"""Waiting for changes to a folder, through watchfiles."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tagwell import ImportReport, InputError, StoreError

# An editor's save is several steps, so wait until the folder has been quiet for this long.
QUIET_MS = 200
CHECK_MS = 500
RETRY_SECONDS = 2


def changes(
    folders: Sequence[Path], suffixes: Collection[str], stop: threading.Event
) -> Iterator[None]:
    """Yields once as soon as the folders are watched, and again whenever one may have changed."""
    from watchfiles import Change, watch

    def matters(change: Change, name: str) -> bool:
        path = Path(name)
        inside = (path.relative_to(each) for each in folders if path.is_relative_to(each))
        if any(".git" in each.parts for each in inside):
            return False
        # Folders may have been moved or deleted. The store itself may lie in the folder.
        is_folder = change != Change.modified and not path.is_file()
        is_setting = path.parts[-2:] == (".obsidian", "app.json")
        return is_folder or is_setting or path.suffix.lower() in suffixes

    while not stop.is_set():
        if not (watched := _identities(folders)):
            stop.wait(CHECK_MS / 1000)
            continue
        batches = watch(
            *watched,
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
                deleted = any((Change.deleted, str(folder)) in batch for folder in watched)
                replaced = deleted or _identities(folders) != watched
                if batch or number == 0 or replaced:
                    yield
                if replaced:
                    break
        except FileNotFoundError:
            continue
        except OSError as error:
            names = ", ".join(map(str, watched))
            advice = "set WATCHFILES_FORCE_POLLING=1 to poll instead"
            raise InputError(f"cannot watch {names}: {error}; {advice}") from None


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


def _identities(folders: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    """The device and inode of each folder that exists."""
    found = {}
    for folder in folders:
        with suppress(OSError):
            status = folder.stat()
            found[folder] = status.st_dev, status.st_ino
    return found
