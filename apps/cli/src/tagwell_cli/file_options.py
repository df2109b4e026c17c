"""The options that say how to read a file, for `import` and `extract --file`."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from tagwell.contracts.drafts import checked_properties
from tagwell.contracts.text import checked_name
from tagwell_importers.layout import FIELDS, Extra, Format, Layout, field_named


@dataclass(frozen=True)
class FileOptions:
    format: Annotated[
        Format | None,
        Option(
            metavar="NAME",
            help="jsonl, json, csv, tsv, text or markdown; by default, what a file's name says.",
        ),
    ] = None
    encoding: Annotated[
        str, Option(metavar="NAME", help="The files' encoding, such as cp1252 or utf-16.")
    ] = "utf-8"
    map: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=COLUMN",
            help=f"Take a field ({', '.join(FIELDS)}) from this column. Repeatable.",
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
        Extra | None,
        Option(
            metavar="keep|ignore",
            help="Keep or ignore every other column, which is otherwise refused.",
        ),
    ] = None
    delimiter: Annotated[
        str | None,
        Option(metavar="CHARACTER", help="What separates cells; by default, what the header uses."),
    ] = None
    time_format: Annotated[
        str | None,
        Option(metavar="PATTERN", help="How written_at is spelt, such as '%d/%m/%Y %H:%M'."),
    ] = None
    split: Annotated[
        bool, Option("--split", help="Split documents at headings and paragraphs into a thread.")
    ] = False
    part_size: Annotated[
        int,
        Option(metavar="N", min=1, max=1_000_000, help="The most characters in a part of a split."),
    ] = 2000
    root: Annotated[
        str | None,
        Option(metavar="FOLDER", help="Name documents by their path from here, not the full one."),
    ] = None

    def layout(
        self, properties: list[str], thread: str | None, extra: Extra | None = None
    ) -> Layout:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError):
            raise BadParameter(f"there is no encoding named {self.encoding!r}") from None
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise BadParameter("--delimiter takes one character other than a quote, or 'tab'")
        return Layout(
            format=self.format,
            encoding=self.encoding,
            roles={
                **dict.fromkeys(self.ignore or (), "ignore"),
                **dict.fromkeys(self.keep or (), "keep"),
                **dict(_mapped(text) for text in self.map or ()),
            },
            extra=self.extra or extra,
            delimiter=delimiter,
            time_format=self.time_format,
            part_size=self.part_size if self.split else None,
            root=None if self.root is None else Path(self.root).resolve(),
            properties=checked_properties(properties),
            thread=None if thread is None else checked_name(thread, "thread"),
        )


def _mapped(text: str) -> tuple[str, str]:
    """The column and its field. Only one way round can make sense, so both are taken."""
    left, _, right = text.partition("=")
    for name, column in (left, right), (right, left):
        if column and (field := field_named(name)):
            return column, field
    raise BadParameter(f"--map takes FIELD=COLUMN, with one of {', '.join(FIELDS)}, not {text!r}")
