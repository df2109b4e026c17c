"""Finding the files that the user named, and opening them."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from tagwell.archive.lines import is_archive
from tagwell.contracts.errors import InputError
from tagwell_importers.layout import Format, Layout
from tagwell_importers.problems import Problem

SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
}
HEAD_BYTES = 64 * 1024
NAMES_SHOWN = 5


class OpenFile(io.RawIOBase):
    """A file or a pipe whose start can be looked at before it is read."""

    def __init__(self, source: "Source", file: IO[bytes]) -> None:
        self.name, self.path = source.name, source.path
        self.head = file.read(HEAD_BYTES)
        self.is_archive = is_archive(self.head.lstrip().partition(b"\n")[0])
        self.position = 0
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head[self.position : self.position + len(buffer)]
        if not data and len(self.head) == HEAD_BYTES:
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def binary(self) -> IO[bytes]:
        return io.BufferedReader(self, HEAD_BYTES)


class Source(NamedTuple):
    name: str
    path: Path | None
    """None for standard input."""
    size: int | None

    @contextmanager
    def open(self) -> Iterator[OpenFile]:
        with self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer) as file:
            yield OpenFile(self, file)


def find_sources(
    names: Sequence[str], layout: Layout, report: Callable[[Problem], None]
) -> list[Source]:
    """Each file once, in order. One that is named and missing refuses them all."""
    found: dict[str, Source] = {}
    for name in names:
        if name == "-":
            found[name] = Source("standard input", None, None)
            continue
        try:
            # Path("") would be the current folder.
            is_folder = stat.S_ISDIR(os.stat(name).st_mode)  # noqa: PTH116
            for path in _walk(Path(name), layout, report) if is_folder else [Path(name)]:
                size = path.stat().st_size if path.is_file() else None
                found.setdefault(os.path.realpath(path), Source(str(path), path, size))
        except OSError as error:
            raise InputError(f"cannot read {name!r}: {error.strerror}") from None
    return list(found.values())


def _walk(top: Path, layout: Layout, report: Callable[[Problem], None]) -> list[Path]:
    def unreadable(error: OSError) -> None:
        report(Problem(error.filename, f"cannot read it: {error.strerror}"))

    files: list[Path] = []
    skipped: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(top, onerror=unreadable):
        inside, entered = set(subfolders), []
        for name in sorted(subfolders + names):
            path = Path(folder, name)
            if reason := _reason_to_skip(path, name in inside, layout):
                skipped.setdefault(reason, []).append(str(path.relative_to(top)))
            elif name in inside:
                entered.append(name)
            else:
                files.append(path)
        subfolders[:] = entered
    for reason, paths in skipped.items():
        more = f" and {len(paths) - NAMES_SHOWN:,} more" if len(paths) > NAMES_SHOWN else ""
        cause = f"skipped as {reason}: {', '.join(paths[:NAMES_SHOWN])}{more}"
        report(Problem(str(top), cause, refused=False))
    if not files:
        report(Problem(str(top), f"it holds no file named {', '.join(SUFFIXES)}"))
    return files


def _reason_to_skip(path: Path, is_folder: bool, layout: Layout) -> str | None:
    # Office marks its lock files with ~$, and macOS zips its metadata as __MACOSX.
    if path.name.startswith((".", "~$", "__MACOSX")):
        return "hidden"
    if is_folder:
        return "a link to a folder" if path.is_symlink() else None
    if not path.is_file():
        return "not a regular file"
    if layout.format is None and path.suffix.lower() not in SUFFIXES:
        return "of no known format"
    return None
