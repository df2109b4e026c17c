"""Writing a file that takes the place of another only once it is whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagwell.contracts.errors import InputError


@contextmanager
def replacing(path: Path, store_label: str) -> Iterator[Path]:
    """Gives a private, empty file to fill."""
    with write_errors(path):
        path = path.resolve()
        if str(path).removesuffix("-wal").removesuffix("-shm") == str(Path(store_label).resolve()):
            raise InputError(f"{path} is the store itself; write to another file")
        # SQLite would apply the old file's log to the new one.
        if Path(f"{path}-wal").exists():
            raise InputError(f"{path} has a -wal file beside it, so it may be a store in use")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tagwell-") as folder:
            partial = Path(folder, "partial")
            partial.touch(mode=0o600)
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
