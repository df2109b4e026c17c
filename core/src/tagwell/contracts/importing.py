"""The contract between `import_files` and the importers, which each read one file format."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from os import PathLike
from typing import IO, Any, ClassVar, Literal, NamedTuple, Protocol, TypedDict

from tagwell.contracts.reports import Imported
from tagwell.contracts.tags import Interval

File = str | PathLike[str] | IO[bytes]

_FLAG = re.compile(r"(?<![^\s(])--([a-z]+(?:-[a-z]+)*)")


class ImportOptions(TypedDict, total=False):
    """How to read files. None is the same as leaving an option out.

    Attributes:
        format: The importer to use for every file, rather than the one that recognises it.
        encoding: The encoding of text files. UTF-8 by default.
        map: For a record's field, the column or dotted key that fills it.
        keep: Columns that become properties.
        ignore: Columns to leave out.
        extra: What to do with all other columns, which are otherwise refused.
        delimiter: What separates a table's cells. By default, what its header uses.
        time_format: A `strptime` pattern for times.
        date_order: How to read a date such as 03/04/2027, where the file does not show it.
        timezone: The IANA zone of times that name none. By default, the profile's.
        split: Store each text or Markdown file as a thread of parts.
        part_size: The most characters in a part. 2,000 by default.
        root: Name documents by their path from this folder, not by their full path.
        exclude: Patterns, as in `.gitignore`, for what to leave out of folders and zips.
        properties: Properties for every record, such as `["source:crm"]`.
        thread: The thread of records that name none.
        create_namespaces: With `all_namespaces`, send a record to the namespace that its importer
            names, such as a transcript's project, even if the store does not have it yet.
        replace: Overwrite records that have the same ids, even if they seem to be other data.
        restore_purged: Store records again that were purged. They are otherwise skipped.
    """

    format: str | None
    encoding: str | None
    map: Mapping[str, str] | Sequence[str] | None
    keep: Sequence[str] | None
    ignore: Sequence[str] | None
    extra: Literal["keep", "ignore"] | None
    delimiter: str | None
    time_format: str | None
    date_order: Literal["dmy", "mdy"] | None
    timezone: str | None
    split: bool | None
    part_size: int | None
    root: str | PathLike[str] | None
    exclude: Sequence[str] | None
    properties: Sequence[str] | Mapping[str, Any] | None
    thread: str | None
    create_namespaces: bool | None
    replace: bool | None
    restore_purged: bool | None


class Folder(Protocol):
    """A folder on disk or in a zip. A zip is the folder of what it holds."""

    @property
    def name(self) -> str:
        """Its own name, without its path."""

    @property
    def parent(self) -> "Folder | None":
        """The folder that holds it."""

    def names(self) -> Sequence[str]:
        """The names of the files and folders in it, sorted."""

    def file(self, path: str) -> "Source | None":
        """A file in it, if there is one.

        Args:
            path: From this folder, such as `users.json` or `logseq/config.edn`.
        """


class Source(Protocol):
    """A file on disk, a member of a zip, or a stream such as standard input.

    Attributes:
        name: The file's own name, such as `conversations.json`.
        label: What messages call it: its path as the user gave it.
        modified: When it was last changed, if that is known.
    """

    name: str
    label: str
    modified: datetime | None

    @property
    def folder(self) -> Folder | None:
        """The folder that holds it. None for a stream."""

    @property
    def head(self) -> bytes:
        """The first 64 KiB."""

    @property
    def head_text(self) -> str:
        """`head` as `open_text` reads it, with U+FFFD for what cannot be decoded."""

    def open(self) -> IO[bytes]:
        """Open it at its start, as often as needed."""

    def open_text(self) -> IO[str]:
        """`open`, decoded in the import's encoding. Lines end in a line feed; there is no BOM."""


class Skipped(NamedTuple):
    """Entries that were left out on purpose. `reason` names their kind, such as "tool calls"."""

    reason: str
    entries: int = 1


class Problem(NamedTuple):
    """What is wrong with a file or a row.

    Attributes:
        source: The file.
        cause: The fault and then, after a semicolon, any advice that names a flag.
        line: Where in the file, or 0.
        refused: Whether something could not be stored. If not, it is only a warning.
        columns: The file's columns, if the fault is in what they are for.
    """

    source: str
    cause: str
    line: int = 0
    refused: bool = True
    columns: tuple[str, ...] = ()

    @property
    def options(self) -> tuple[str, ...]:
        """The `ImportOptions` that the advice names, for a form to offer."""
        return _options_named(self.cause.partition("; ")[2])

    @property
    def fault(self) -> str:
        """`cause` without the advice that names flags."""
        first, *rest = self.cause.split("; ")
        return "; ".join([first, *(clause for clause in rest if not _options_named(clause))])

    def to_json(self) -> dict[str, Any]:
        """Its fields, with `options` and `columns` only where there are any."""
        fields = {**self._asdict(), "columns": list(self.columns), "options": list(self.options)}
        return {name: value for name, value in fields.items() if value != []}

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.cause}"


def _options_named(text: str) -> tuple[str, ...]:
    names = dict.fromkeys(flag.replace("-", "_") for flag in _FLAG.findall(text))
    return tuple(name for name in names if name in ImportOptions.__annotations__)


class NoteFile(NamedTuple):
    """The file that a note or a document was read from, and how it stands now."""

    path: str
    status: Literal["current", "changed", "gone"]


class Importer:
    """Reads one file format. Register a subclass in the entry point group `tagwell.importers`.

    One instance reads all the files of one import.

    Args:
        options: What the user said about their files.
        when: Reads a time such as "March 2027" as the memory's profile does.
    """

    suffixes: ClassVar[Sequence[str]] = ()
    """It gets files with these suffixes, such as `.srt`, if no importer recognises them."""
    exclusive: ClassVar[bool] = True
    """If False, notes, documents and other exports are still read in a folder that it `claims`."""

    def __init__(self, options: ImportOptions, when: Callable[[str], Interval]) -> None:
        self.options, self.when = options, when

    def recognizes(self, source: Source) -> bool:
        """Whether a file is in this format, whatever its name.

        Args:
            source: Any file of the import. Look only at its `head`, as there may be many.
        """
        return False

    def claims(self, folder: Folder) -> bool:
        """Whether a folder is one export, so that only recognised files in it are read.

        Args:
            folder: Any folder or zip of the import, unless one above it was claimed.
        """
        return False

    def read(self, source: Source) -> Iterable[Mapping[str, Any] | Skipped | Problem]:
        """Yield the records in `source`, with the keys of `Memory.add`'s arguments.

        A `written_at` without a zone is given the import's, and a record without an `id` gets a
        hash of its fields. The extra key `line` places a record in messages. The extra key
        `namespace` names its home, which is used if the import is for all namespaces and that one
        exists. Raise `InputError` if the rest of the file cannot be read.

        Args:
            source: A file that it recognised, or was given for its suffix or by `format`.
        """
        raise NotImplementedError


@dataclass
class ImportReport(Imported):
    """What an import or a sync did.

    Attributes:
        refused: The rows and files that could not be stored.
        skipped: The entries that were left out on purpose.
        skipped_by_reason: The same, by kind.
        namespaces: Other namespaces that records went to, because they are at home there.
        problems: The first 1,000 refusals and warnings.
        replaced: The ids of the first 1,000 records whose text was replaced, or that were deleted.
        skipped_files: By reason, the first 1,000 files that were not read.
        archives: The files that were archives. One that changes nothing holds only versions that
            are here already, or that later changes, deletions or purges have overtaken.
    """

    refused: int = 0
    skipped: int = 0
    skipped_by_reason: dict[str, int] = field(default_factory=dict)
    namespaces: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    skipped_files: dict[str, list[str]] = field(default_factory=dict)
    archives: list[str] = field(default_factory=list)
