"""What a browser sent, as one file on disk, and the choices of how to read it."""

import io
import shutil
import time
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from pydantic import BaseModel
from starlette.datastructures import UploadFile

import tagwell

# A preview reads this many records and problems, and shows the first few of each.
PREVIEW_READ, PREVIEW_SHOWN = 200, 4
# The times that a zip can hold: 1980 to 2099.
ZIP_SECONDS = (315_532_800, 4_102_444_799)
# What importers call a file that has no name, as a packed upload has not.
NAMELESS = "the file"


class Choices(BaseModel):
    """How to read an upload. The first three name the columns that fill those fields."""

    content: str = ""
    written_at: str = ""
    thread: str = ""
    extra: Literal["", "keep", "ignore"] = ""
    encoding: str = ""
    date_order: Literal["", "dmy", "mdy"] = ""
    time_format: str = ""
    timezone: str = ""
    split: bool = False
    new_ids: bool = False
    replace: bool = False
    restore_purged: bool = False

    def options(self) -> tagwell.ImportOptions:
        columns = {"content": self.content, "written_at": self.written_at, "thread": self.thread}
        return tagwell.ImportOptions(
            map={name: column for name, column in columns.items() if column} or None,
            ignore=["id"] if self.new_ids else None,
            extra=self.extra or None,
            encoding=self.encoding or None,
            date_order=self.date_order or None,
            time_format=self.time_format or None,
            timezone=self.timezone.strip() or None,
            split=self.split or None,
            replace=self.replace or None,
            restore_purged=self.restore_purged or None,
        )

    def for_another_upload(self) -> "Choices":
        """Consent to overwrite or bring back records holds for one upload only."""
        return self.model_copy(update={"replace": False, "restore_purged": False})


# The options of an import that these choices can set.
OFFERED = {"map", *Choices.model_fields}


@dataclass
class Preview:
    records: list[tagwell.Draft] = field(default_factory=list)
    problems: list[tagwell.Problem] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return bool(self.records) and not any(each.refused for each in self.problems)


class Upload(BaseModel):
    """Several files, or a folder, are packed in a zip, whose paths give notes their ids."""

    name: str
    path: Path
    is_packed: bool

    @classmethod
    def save(cls, files: Sequence[UploadFile], modified: Sequence[float], path: Path) -> "Upload":
        """`modified` has each file's time, in seconds since 1970, if the browser told them."""
        names = [file.filename or "" for file in files]
        if len(files) == 1 and "/" not in names[0]:
            with path.open("wb") as copy:
                shutil.copyfileobj(files[0].file, copy)
            return cls(name=names[0], path=path, is_packed=False)
        with zipfile.ZipFile(path, "w") as archive:
            times = modified if len(modified) == len(files) else [time.time()] * len(files)
            for file, name, seconds in zip(files, _distinct(names), times, strict=True):
                seconds_in_range = min(max(ZIP_SECONDS[0], seconds), ZIP_SECONDS[1])
                member = zipfile.ZipInfo(name, time.gmtime(seconds_in_range)[:6])
                with archive.open(member, "w") as copy:
                    shutil.copyfileobj(file.file, copy)
        first, *others = dict.fromkeys(name.partition("/")[0] for name in names)
        name = f"{first} and {len(others):,} more" if others else first
        return cls(name=name, path=path, is_packed=True)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Under the name that importers should know it by."""
        with io.FileIO(self.path) as raw:
            raw.name = "" if self.is_packed else self.name
            yield io.BufferedReader(raw)

    def place_of(self, problem: tagwell.Problem) -> str:
        """By the names that were sent, since the zip is none of the sender's making."""
        source = problem.source
        if not self.is_packed:
            return source
        return self.name if source == NAMELESS else source.removeprefix(f"{NAMELESS}/")

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def preview(self, choices: Choices) -> Preview:
        """The first records, as these choices would store them."""
        preview = Preview()
        with self.open() as file:
            for item in islice(tagwell.read_files(file, **choices.options()), PREVIEW_READ):
                if isinstance(item, tagwell.Problem):
                    preview.problems.append(item)
                elif isinstance(item, tagwell.Draft):
                    preview.records.append(item)
        preview.problems.sort(key=lambda problem: not problem.refused)
        return Preview(preview.records[:PREVIEW_SHOWN], preview.problems[:PREVIEW_SHOWN])

    def columns(self, encoding: str) -> list[str]:
        """Those of the tables that cannot be read until someone says what their columns are for."""
        with suppress(tagwell.InputError):
            problems = self.preview(Choices(encoding=encoding)).problems
            return list(dict.fromkeys(name for each in problems for name in each.columns))
        return []


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Files that are dragged from several folders can have the same name."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        suffix = PurePosixPath(name).suffix
        yield name if seen[name] == 1 else f"{name.removesuffix(suffix)} ({seen[name]}){suffix}"
