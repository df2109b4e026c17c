"""Zips, read in place as folders. Nothing is unpacked to a path that a zip names."""

import os
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO

from tagwell import InputError, limits
from tagwell_importers.sources.files import HIDDEN, Directory, File, Kind
from tagwell_importers.sources.streams import Replay

EXPANDED_BYTES = 32 << 30
# Text shrinks about 5 times and repetitive JSON about 50. Bombs get near Deflate's best, 1,032.
RATIO, RATIO_APPLIES_FROM = 400, 64 << 20
NESTING = 2
UTF8_NAME, ENCRYPTED = 0x800, 0x1
# What zipfile raises for a damaged zip or member.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def is_zip(file: File) -> bool:
    """Office files, EPUBs and the like are zips too, but their suffixes say otherwise."""
    return file.suffix in (".zip", "") and file.head.startswith((b"PK\3\4", b"PK\5\6"))


class Allowance:
    """How far a zip may expand, together with the zips inside it."""

    def __init__(self, packed: int) -> None:
        self._limit = min(EXPANDED_BYTES, max(RATIO_APPLIES_FROM, packed * RATIO))
        self.used = 0

    def spend(self, archive: zipfile.ZipFile) -> None:
        # zipfile stops a stored or deflated member at its declared size, so this bounds the work.
        members = archive.infolist()
        self.used += sum(member.file_size for member in members)
        if self.used > self._limit:
            by_ratio = self._limit < EXPANDED_BYTES
            limit = f"{RATIO} times its own size" if by_ratio else f"{EXPANDED_BYTES >> 30} GiB"
            raise InputError(f"it expands to {self.used >> 20:,} MiB, past the limit of {limit}")
        if any(member.flag_bits & ENCRYPTED for member in members):
            raise InputError("it is protected by a password; unpack it first")
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise InputError("it is not compressed with Deflate; unpack it first")


class Zip:
    def __init__(self, file: File, archive: zipfile.ZipFile, allowance: Allowance) -> None:
        self.file, self.archive, self.allowance = file, archive, allowance
        self.location = file.location or Path()
        """What its files are named after. A copy of an earlier zip is given that one's."""
        self.is_identified, self.is_copy = file.is_identified, False
        self.depth: int = file.folder.zip.depth + 1 if isinstance(file.folder, ZipFolder) else 1
        self.members: dict[PurePosixPath, zipfile.ZipInfo] = {}
        self.tree: defaultdict[PurePosixPath, dict[str, Kind]] = defaultdict(dict)
        for member in archive.infolist():
            path = _path_of(member)
            if len(path.parts) > limits.NESTING_DEPTH:
                raise InputError(f"its folders nest past the limit of {limits.NESTING_DEPTH}")
            if path.name and not member.orig_filename.endswith(("/", "\\")):
                self.members[path] = member
                self.tree[path.parent][path.name] = "file"
                for folder in path.parents[:-1]:
                    self.tree[folder.parent][folder.name] = "folder"

    def checksums(self) -> Iterator[tuple[str, int]]:
        """Each file's path and CRC. Hidden and empty files are alike in unrelated zips."""
        for path, member in self.members.items():
            if member.file_size and not any(part.startswith(HIDDEN) for part in path.parts):
                yield str(path), member.CRC


class ZipFolder(Directory):
    def __init__(self, zip_: Zip, path: PurePosixPath, parent: Directory | None) -> None:
        self.zip, self._path, self._parent = zip_, path, parent
        self.name = path.name or zip_.file.name
        self.label = f"{zip_.file.label}/{path}" if path.name else zip_.file.label

    @property
    def location(self) -> Path:
        return self.zip.location / self._path

    @property
    def parent(self) -> Directory | None:
        return self._parent

    def entries(self) -> dict[str, Kind]:
        return dict(sorted(self.zip.tree.get(self._path, {}).items()))

    def has(self, name: str) -> bool:
        return name in self.zip.tree.get(self._path, {})

    def file(self, path: str) -> File | None:
        first, _, rest = path.partition("/")
        if rest:
            return self.subfolder(first).file(rest)
        if not (member := self.zip.members.get(self._path / path)):
            return None
        modified = None
        # A zip holds local times.
        with suppress(ValueError, OverflowError, OSError):
            modified = datetime(*member.date_time).astimezone()
        file = File(
            path,
            f"{self.label}/{path}",
            lambda: self.zip.archive.open(member),
            self.zip.file.encoding,
            folder=self,
            size=member.file_size,
            modified=modified,
        )
        file.is_identified = self.zip.is_identified
        return file

    def subfolder(self, name: str) -> "ZipFolder":
        return ZipFolder(self.zip, self._path / name, self)


@contextmanager
def open_seekable(file: File) -> Iterator[IO[bytes]]:
    """For random access. Each backward seek in a zip's member would inflate it from its start."""
    with file.open() as stream:
        if not isinstance(file.folder, ZipFolder):
            yield stream
            return
        with closing(Replay(stream, spool=True)) as copy:
            yield copy.open()


@contextmanager
def open_zip(file: File) -> Iterator[ZipFolder]:
    outer = file.folder.zip if isinstance(file.folder, ZipFolder) else None
    if outer and outer.depth >= NESTING:
        raise InputError(f"zips nest past the limit of {NESTING} levels; unpack the outer one")
    with ExitStack() as stack:
        stream = stack.enter_context(open_seekable(file))
        allowance = outer.allowance if outer else Allowance(stream.seek(0, os.SEEK_END))
        archive = stack.enter_context(zipfile.ZipFile(stream))
        allowance.spend(archive)
        yield ZipFolder(Zip(file, archive, allowance), PurePosixPath(), file.folder)


def _path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        # macOS and Slack write UTF-8 names without the flag, so zipfile takes them for cp437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))
