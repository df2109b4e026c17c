"""The options that say how to read files. Each has the name of one of `tagwell.ImportOptions`."""

from dataclasses import dataclass
from typing import Annotated, Any

import tagwell
from tagwell_cli.parameters import Option, UsageError

Properties = Annotated[
    list[str] | None,
    Option(
        "--property", "-p", metavar="LABEL:VALUE", help="A property for every record. Repeatable."
    ),
]
Thread = Annotated[str | None, Option(metavar="NAME", help="The thread of records that name none.")]


@dataclass(frozen=True)
class NoteOptions:
    """The options that apply to notes, and so to `sync`."""

    exclude: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Leave out what matches, as in .gitignore. Repeatable."),
    ] = None
    encoding: Annotated[
        str | None,
        Option(metavar="NAME", help="The files' encoding if not UTF-8, such as cp1252 or utf-16."),
    ] = None
    map: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=COLUMN",
            help="Take a field, such as content, id, thread or written_at, from this column or "
            "dotted key. Repeatable.",
        ),
    ] = None
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Keep this column as a property of that name. Repeatable."),
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave this column out. Repeatable.")
    ] = None
    extra: Annotated[
        str | None,
        Option(
            metavar="keep|ignore",
            help="Keep or ignore every other column. Rows refuse them otherwise; notes keep them.",
        ),
    ] = None
    time_format: Annotated[
        str | None,
        Option(metavar="PATTERN", help="How written_at is spelt, such as '%d/%m/%Y %H:%M'."),
    ] = None
    date_order: Annotated[
        str | None,
        Option(metavar="dmy|mdy", help="How to read 03/04/2027, where a file does not show it."),
    ] = None
    timezone: Annotated[
        str | None,
        Option(
            metavar="ZONE",
            help="The zone of times that name none; by default, the profile's or the machine's.",
        ),
    ] = None
    split: Annotated[
        bool, Option("--split", help="Split notes at headings and paragraphs into a thread.")
    ] = False
    part_size: Annotated[
        int | None,
        Option(
            metavar="N", min=1, max=1_000_000, help="The most characters in a part; 2,000 if unset."
        ),
    ] = None
    replace: Annotated[
        bool, Option("--replace", help="Overwrite other records that have the same ids.")
    ] = False
    restore_purged: Annotated[
        bool, Option("--restore-purged", help="Store records again that were purged.")
    ] = False

    def checked(self) -> dict[str, Any]:
        """The options as keywords. A bad one is refused here, before a store is made."""
        try:
            tagwell.read_files([], **vars(self))
        except tagwell.InputError as error:
            raise UsageError(str(error)) from None
        # A flag that was left out must not turn off an option that sync remembers.
        return {name: value or None for name, value in vars(self).items()}


@dataclass(frozen=True)
class FileOptions(NoteOptions):
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The importer to use, such as csv or markdown; by default, the one that "
            "recognises each file.",
        ),
    ] = None
    delimiter: Annotated[
        str | None,
        Option(metavar="CHARACTER", help="What separates cells; by default, what the header uses."),
    ] = None
    root: Annotated[
        str | None,
        Option(metavar="FOLDER", help="Name documents by their path from here, not the full one."),
    ] = None
