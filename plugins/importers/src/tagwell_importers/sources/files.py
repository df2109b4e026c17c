"""Files and folders, as importers see them."""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Literal

HEAD_BYTES = 64 * 1024
BOM = "\ufeff"
# Office marks its lock files with ~$, and macOS zips its metadata as __MACOSX.
HIDDEN = (".", "~$", "__MACOSX")

Kind = Literal["file", "folder", "a link to a folder", "not a regular file"]


class File:
    """Implements `tagwell.Source`."""

    def __init__(
        self,
        name: str,
        label: str,
        opener: Callable[[], IO[bytes]],
        encoding: str,
        *,
        folder: "Directory | None" = None,
        size: int | None = None,
        modified: datetime | None = None,
    ) -> None:
        self.name, self.label, self.folder, self.modified = name, label, folder, modified
        self.encoding, self.size = encoding, size
        self.suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122
        self.is_identified = False
        """Whether `location` means this file alone. Two uploads may well have the same name."""
        self._opener = opener
        self._head: bytes | None = None
        self._head_text: str | None = None
        self._streams: list[IO[bytes]] = []

    @property
    def location(self) -> Path | None:
        """The path that identifies it. None for a stream without a name."""
        return self.folder.location / self.name if self.folder else None

    @property
    def head(self) -> bytes:
        if self._head is None:
            with self._opener() as stream:
                self._head = stream.read(HEAD_BYTES)
        return self._head

    @property
    def head_text(self) -> str:
        if self._head_text is None:
            text = io.TextIOWrapper(io.BytesIO(self.head), self.encoding, "replace").read()
            self._head_text = text.lstrip(BOM)
        return self._head_text

    @property
    def position(self) -> int:
        """How far it has been read, for a progress bar."""
        return next((each.tell() for each in self._streams if not each.closed), 0)

    def open(self) -> IO[bytes]:
        self._streams = [*(each for each in self._streams if not each.closed), self._opener()]
        return self._streams[-1]

    def open_text(self, errors: str = "strict") -> IO[str]:
        encoding = "utf-8-sig" if self.encoding.lower() in ("utf-8", "utf8") else self.encoding
        return io.TextIOWrapper(self.open(), encoding, errors)

    def close(self) -> None:
        """Close what importers left open, and free the head: a folder may hold many files."""
        for stream in self._streams:
            stream.close()
        self._head = self._head_text = None


class Directory(ABC):
    """Implements `tagwell.Folder`."""

    name: str
    label: str

    @property
    @abstractmethod
    def location(self) -> Path:
        """The path that identifies it, with links resolved."""

    @property
    @abstractmethod
    def parent(self) -> "Directory | None": ...

    @abstractmethod
    def entries(self) -> dict[str, Kind]:
        """What it holds, in order of name. Raises OSError if it cannot be listed."""

    @abstractmethod
    def file(self, path: str) -> File | None: ...

    @abstractmethod
    def subfolder(self, name: str) -> "Directory": ...

    def has(self, name: str) -> bool:
        return name in self.names()

    def names(self) -> list[str]:
        try:
            return list(self.entries())
        except OSError:
            return []


class DiskFile(File):
    def __init__(self, folder: "DiskFolder", name: str, label: str) -> None:
        self.stat = os.stat(label)  # noqa: PTH116
        super().__init__(
            name,
            label,
            lambda: Path(label).open("rb"),  # noqa: SIM115
            folder.encoding,
            folder=folder,
            size=self.stat.st_size,
            modified=datetime.fromtimestamp(self.stat.st_mtime, UTC).astimezone(),
        )
        self.is_identified = True

    @property
    def location(self) -> Path:
        return Path(self.label).resolve()


class DiskFolder(Directory):
    def __init__(self, path: Path, encoding: str, parent: "DiskFolder | None" = None) -> None:
        self.label, self.encoding = str(path), encoding
        self._path, self._parent = path, parent
        self._prefix = "" if self.label == "." else os.path.join(self.label, "")  # noqa: PTH118
        self._entries: dict[str, Kind] | None = None
        self.name = self.location.name

    @cached_property
    def location(self) -> Path:
        return self._parent.location / self._path.name if self._parent else self._path.resolve()

    @cached_property
    def parent(self) -> "DiskFolder | None":
        if self._parent or self.location.parent == self.location:
            return self._parent
        return DiskFolder(self.location.parent, self.encoding)

    def entries(self) -> dict[str, Kind]:
        if self._entries is None:
            with os.scandir(self.label) as entries:
                self._entries = dict(sorted((entry.name, _kind(entry)) for entry in entries))
        return self._entries

    def has(self, name: str) -> bool:
        return os.path.lexists(self._prefix + name)

    def file(self, path: str) -> DiskFile | None:
        first, _, rest = path.partition("/")
        if rest:
            return self.subfolder(first).file(rest)
        label = self._prefix + path
        try:
            # A pipe or a device would block whoever opened it.
            listed = self._entries is not None and self._entries.get(path) == "file"
            return DiskFile(self, path, label) if listed or Path(label).is_file() else None
        except (OSError, ValueError):
            return None

    def subfolder(self, name: str) -> "DiskFolder":
        return DiskFolder(self._path / name, self.encoding, None if name == ".." else self)


def _kind(entry: os.DirEntry[str]) -> Kind:
    try:
        if entry.is_dir():
            return "a link to a folder" if entry.is_symlink() else "folder"
        return "file" if entry.is_file() else "not a regular file"
    except OSError:
        return "not a regular file"
