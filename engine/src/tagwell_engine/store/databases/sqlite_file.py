"""A SQLite store as files: noticing that they were swapped, and wiping their unused bytes."""

import os
import re
import sqlite3
import struct
import sys
import threading
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from tagwell.contracts.errors import StoreError

Inode = tuple[int, int]

# The header's `user_version` counts commits modulo this, and `application_id` is random.
COUNTER_RANGE = 2**31 - 1
# A b-tree page's first byte, and the length of its header: sqlite.org/fileformat.html, 1.6.
HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
# Other pages start with a page number, whose first byte is 0 or 1 in a file this short.
MOST_PAGES_TO_WIPE = 2**25
PAGES_PER_READ = 256

# Closing any descriptor of a file drops all of the process's locks on it, SQLite's included.
# So the descriptor that wipes a file stays open until the last connection to that file closes.
_connections: Counter[Inode] = Counter()
_wipers: dict[Inode, BinaryIO] = {}
_counting = threading.RLock()
_open_at_fork: set[Inode] = set()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _open_at_fork.update(_connections))


def inode_of(path: str) -> Inode | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def flush_to_disk(descriptor: int) -> None:
    """On macOS, `fsync` alone leaves the data in the drive's cache."""
    getattr(os, "fdatasync", os.fsync)(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Some file systems lack it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


class StoreFile:
    def __init__(self, path: Path) -> None:
        self.label = str(path)
        self.path = path.resolve()
        # SQLite allows no host in a URI, so a Windows share goes in the path.
        self.uri = re.sub(r"^file://(?!/)", "file:////", self.path.as_uri())
        self.log = f"{self.path}-wal"
        self.shared_memory = f"{self.path}-shm"
        status = self.path.stat()
        self.inode = status.st_dev, status.st_ino
        self.fate: str | None = None
        """What became of the file, once it is no longer the one that was opened."""
        self.log_as_left = self.log_state()
        """The log after this store's last write. If it is unchanged, no other has written since."""
        self._modified = self._mark = self._count = 0
        self._checking = threading.Lock()

    def note_opened(self) -> None:
        with _counting:
            _connections[self.inode] += 1

    def note_closed(self) -> None:
        with _counting:
            _connections[self.inode] -= 1
            if not _connections[self.inode]:
                del _connections[self.inode]
                if wiper := _wipers.pop(self.inode, None):
                    wiper.close()

    def verify(self) -> None:
        """Refuse to go on with a file in which writes would be lost."""
        if self.inode in _open_at_fork:
            raise StoreError(
                f"this process was forked during a transaction on {self.label}, so SQLite cannot "
                "lock it here; fork between calls, or use the 'spawn' start method"
            )
        if fate := self.find_fate():
            raise StoreError(f"{self.label} was {fate} while it was open; open the store again")

    def find_fate(self) -> str | None:
        try:
            status = self.path.stat()
        except OSError:
            self.fate = self.fate or "deleted or moved"
            return self.fate
        if (status.st_dev, status.st_ino) != self.inode:
            self.fate = self.fate or "replaced"
        elif status.st_mtime_ns != self._modified and not self.fate:
            with self._checking:
                self._compare_header(status.st_mtime_ns)
        return self.fate

    def _compare_header(self, modified: int) -> None:
        """After `cp` onto it, the file has another store's mark or an earlier count of commits."""
        try:
            with closing(sqlite3.connect(f"{self.uri}?immutable=1", uri=True)) as without_log:
                (mark,) = without_log.execute("PRAGMA application_id").fetchone()
                (count,) = without_log.execute("PRAGMA user_version").fetchone()
        except sqlite3.Error as error:
            # A file in mid-checkpoint can look damaged, so only a wrong header counts.
            if self._count and error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                self.fate = "overwritten"
            return
        went_back = self._count and (count - self._count) % COUNTER_RANGE > COUNTER_RANGE // 2
        if went_back or self._mark not in (0, mark):
            self.fate = "overwritten"
        self._modified, self._mark, self._count = modified, mark, count

    def folder_is_writable(self) -> bool:
        """Windows grants access by lists that `os.access` ignores, so there it takes a try."""
        if sys.platform != "win32":
            return os.access(self.path.parent, os.W_OK)
        probe = f"{self.path}-{os.urandom(4).hex()}"
        with suppress(OSError):
            os.close(os.open(probe, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
            return True
        return False

    def log_state(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = os.stat(self.log)  # noqa: PTH116
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def wipe_unused_space(self, pages: range, page_size: int) -> None:
        """Zero the gap in each b-tree page. Call it with the write lock held and the log empty.

        `secure_delete` zeroes a deleted row, but not the copies that stayed in these gaps when
        the row moved between pages. SQLite never reads a gap, so a crash here does no harm.
        """
        with _counting:
            if self.inode not in _wipers:
                _wipers[self.inode] = self.path.open("r+b", buffering=0)
            file = _wipers[self.inode]
        zeros = bytes(page_size)
        for first in pages[::PAGES_PER_READ]:
            offset = file.seek(first * page_size)
            data = file.read(page_size * min(PAGES_PER_READ, pages.stop - first))
            for page in range(0, len(data) - page_size + 1, page_size):
                if header := HEADER_SIZES.get(data[page]):
                    cells, content = struct.unpack_from(">HH", data, page + 3)
                    start = header + 2 * cells
                    gap = zeros[start : content or page_size]
                    if not data.startswith(gap, page + start):
                        file.seek(offset + page + start)
                        file.write(gap)
        flush_to_disk(file.fileno())
