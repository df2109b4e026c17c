"""Reading files. The work is done by the distribution `tagwell-importers`."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Protocol, Unpack, cast

from xxhash import xxh3_64

from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import PluginError
from tagwell.contracts.importing import (
    File,
    ImportOptions,
    ImportReport,
    NoteFile,
    Problem,
    Skipped,
)
from tagwell.pipeline.profile import DEFAULT, load_profile
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.when import read_when

# The scope of `Memory.state` in which the importers note, by record id, the file that it came from.
FILES_SCOPE = "tagwell.files"


class Implementation(Protocol):
    """The module that is registered in the entry point group `tagwell.files`."""

    read_files: Callable[..., Iterator[Draft | Skipped | Problem]]
    import_files: Callable[..., ImportReport]
    sync: Callable[..., ImportReport]


@cache
def implementation() -> Implementation:
    for point in entry_points(group="tagwell.files"):
        return cast(Implementation, point.load())
    raise PluginError("reading files needs the distribution tagwell-importers; install it")


def note_file(states: Callable[[str], Mapping[str, Any]], id_: str) -> NoteFile | None:
    """The body of `Memory.file_of`. It is here so that a search need not load the importers."""
    if not (origin := states(FILES_SCOPE).get(id_)):
        return None
    path = Path(origin["path"])
    try:
        if not path.is_file():
            return NoteFile(str(path), "gone")
        status = path.stat()
        is_same = status.st_size == origin["size"] and (
            status.st_mtime_ns == origin["modified"] or _digest(path) == origin["digest"]
        )
    except OSError:
        return NoteFile(str(path), "gone")
    return NoteFile(str(path), "current" if is_same else "changed")


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_64).hexdigest()


def read_files(
    paths: File | Iterable[File],
    *,
    name: str | None = None,
    profile: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    **options: Unpack[ImportOptions],
) -> Iterator[Draft | Skipped | Problem]:
    """Read files as `Memory.import_files` does, without a store.

    Args:
        paths: Files, folders, zips, `-` for standard input, or files open in binary mode.
        name: The name of an open file, which gives a document its format and its id.
        profile: The profile that reads times, as for `Store`.
        options: How to read the files; see `ImportOptions`.
    """
    parser = cache(lambda: Pipeline(load_profile(DEFAULT if profile is None else profile)).parser)
    return implementation().read_files(paths, name, options, lambda text: read_when(text, parser()))
