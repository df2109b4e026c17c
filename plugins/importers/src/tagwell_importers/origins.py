"""What a memory's state says about where its records came from."""

import hashlib
import os
from base64 import b64decode, b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import msgspec
from xxhash import xxh3_64, xxh3_64_hexdigest, xxh32_digest

from tagwell import Memory
from tagwell_importers.sources.files import DiskFile

# An `Origin` for each record of a file on disk. The key is the record's id, so a purge removes it.
# `Memory.file_of` reads it too.
FILES_SCOPE = "tagwell.files"
# Each folder that is mirrored.
FOLDERS_SCOPE = "tagwell.folders"
FINGERPRINT_BYTES = 4


class Origin(msgspec.Struct, kw_only=True):
    """A file as it was when it was read."""

    path: str
    size: int
    modified: int
    """In nanoseconds."""
    digest: str

    @classmethod
    def of(cls, file: DiskFile, **more: Any) -> Self:
        path, status = printable(file.location), file.stat
        digest = digest_of(Path(file.label))
        return cls(
            path=path, size=status.st_size, modified=status.st_mtime_ns, digest=digest, **more
        )

    def to_json(self) -> Any:
        return msgspec.to_builtins(self)


class Fingerprints:
    """For each table or zip that was imported, short hashes of what it held.

    They show whether a file under another name is a copy of it, and reveal neither its text nor
    its name: a file goes by the `key_of` its path.
    """

    def __init__(self, memory: Memory, scope: str) -> None:
        self._state = memory.state(scope)
        self._new: dict[str, bytes] = {}
        self._holders: dict[bytes, set[str]] | None = None

    def holders(self, fingerprint: bytes) -> set[str]:
        """The keys of the files that held it."""
        if self._holders is None:
            self._holders = {}
            for key, packed in self._state.items():
                self._index(key, b64decode(packed))
            for key, joined in self._new.items():
                self._index(key, joined)
        return self._holders.get(fingerprint, set())

    def has(self, key: str) -> bool:
        return key in self._new or key in self._state

    def add(self, key: str, fingerprints: Iterable[bytes]) -> None:
        self._new[key] = b"".join(fingerprints)
        self._index(key, self._new[key])

    def save(self) -> None:
        if self._new:
            self._state.update({key: b64encode(new).decode() for key, new in self._new.items()})

    def _index(self, key: str, joined: bytes) -> None:
        if self._holders is not None:
            for start in range(0, len(joined), FINGERPRINT_BYTES):
                self._holders.setdefault(joined[start : start + FINGERPRINT_BYTES], set()).add(key)


def mirrored_folders(memory: Memory) -> dict[str, list[str]]:
    """The path of each folder that is synced, with the patterns that it excludes."""
    folders = (folder for _, folder in memory.state(FOLDERS_SCOPE).items())
    return {each["path"]: (each["options"] or {}).get("exclude", []) for each in folders}


def fingerprint(name: str | None, content: object) -> bytes:
    return xxh32_digest(f"{name}\0{content}".encode(errors="replace"))


def digest_of(path: Path) -> str:
    """A hash of the file's bytes, or "" if it cannot be read."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, xxh3_64).hexdigest()
    except OSError:
        return ""


def key_of(path: str | Path) -> str:
    """A hash, since a path may be private, or longer than a key of the state."""
    return xxh3_64_hexdigest(printable(path).encode())


def printable(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
