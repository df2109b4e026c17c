"""Open files and pipes, made readable from their start as often as an importer needs."""

import io
import os
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from tagwell import InputError
from tagwell_importers.sources.files import HEAD_BYTES, File

IN_MEMORY_BYTES = 8 << 20


class Replay:
    """Random access to a stream. With `spool`, what is read is copied to a temporary file."""

    def __init__(self, stream: IO[bytes], *, spool: bool) -> None:
        self._unread = stream if spool else None
        self._copy: IO[bytes] = SpooledTemporaryFile(IN_MEMORY_BYTES) if spool else stream  # noqa: SIM115
        self._start = self._copy.tell()
        self._spooled = spool

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self), HEAD_BYTES)

    def read_at(self, position: int, size: int) -> bytes:
        self._fill(position + size)
        self._copy.seek(self._start + position)
        return self._copy.read(size)

    def size(self) -> int:
        self._fill(float("inf"))
        return self._copy.seek(0, os.SEEK_END) - self._start

    def close(self) -> None:
        if self._spooled:
            self._copy.close()

    def _fill(self, size: float) -> None:
        while self._unread and self._copy.seek(0, os.SEEK_END) < size:
            if not self._copy.write(self._unread.read(HEAD_BYTES)):
                self._unread = None


class _Cursor(io.RawIOBase):
    def __init__(self, replay: Replay) -> None:
        self._replay, self._position = replay, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET:
            offset += self._replay.size() if whence == os.SEEK_END else self._position
        if offset < 0:
            raise OSError("cannot seek before the start")
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        data = self._replay.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class Stream(File):
    """An open file or a pipe. Its `name`, which may be empty, is all that identifies it."""

    def __init__(self, stream: IO[bytes], name: str, label: str, encoding: str) -> None:
        if isinstance(stream, io.TextIOBase) or not hasattr(stream, "read"):
            raise InputError("a file to import is a path, or a file that is open in binary mode")
        seekable = hasattr(stream, "seekable") and stream.seekable()
        self._replay = Replay(stream, spool=not seekable)
        self._path = Path(name) if name else None
        size = self._replay.size() if seekable else None
        super().__init__(Path(name).name, label, self._replay.open, encoding, size=size)

    @property
    def location(self) -> Path | None:
        return self._path

    def close(self) -> None:
        super().close()
        self._replay.close()
