"""Writing a file that takes the place of another only once it is whole."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tagwell.contracts.errors import InputError
from tagwell_engine.store.databases.sqlite_file import flush_to_disk


@contextmanager
def replacing(
    path: Path, store_label: str, objection: Callable[[Path], str | None] | None
) -> Iterator[Path]:
    """Gives a private, empty file to fill. `objection` says why a file must not be replaced."""
    with write_errors(path):
        path = path.resolve()
        if str(path).removesuffix("-wal").removesuffix("-shm") == str(Path(store_label).resolve()):
            raise InputError(f"{path} is the store itself; write to another file")
        # SQLite would apply the old file's log to the new one.
        if Path(f"{path}-wal").exists():
            raise InputError(f"{path} has a -wal file beside it, so it may be a store in use")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if objection and path.exists() and path.stat().st_size and (cause := objection(path)):
            raise InputError(f"{path} {cause}; write to another file, or use the overwrite option")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tagwell-") as folder:
            partial = Path(folder, "partial")
            partial.touch(mode=0o600)
            yield partial
            with partial.open("r+b") as file:
                flush_to_disk(file.fileno())
            partial.replace(path)
        # The new name is in the folder. Not every system lets a folder be opened and synced.
        with suppress(OSError):
            descriptor = os.open(path.parent, os.O_RDONLY)
            try:
                flush_to_disk(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        may_be_open = sys.platform == "win32" and isinstance(error, PermissionError)
        hint = "; Windows replaces no file that a program has open" if may_be_open else ""
        raise InputError(f"cannot write {path}: {error.strerror}{hint}") from None
