"""CSV and TSV, as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tagwell import Problem, limits
from tagwell_importers.problems import BadColumns, Unreadable, quoted
from tagwell_importers.rows.text import Text, undecoded
from tagwell_importers.rows.values import RawRow
from tagwell_importers.settings import Settings

DELIMITERS = ",;\t|"
# With one column nothing separates cells, so a comma in a row is part of its text.
NO_DELIMITER = "\x1f"
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE)
# Chat models put one around their tables.
FENCE = re.compile(r"\s*```\w*\s*")
LINES_BEFORE_HEADER = 50
ROW_LENGTH = limits.TABLE_ROW_LENGTH
TOO_LONG = f"the row is longer than the limit of {ROW_LENGTH >> 20} MiB"


class Header(NamedTuple):
    line: int
    last_line: int
    """A quoted name may hold line breaks."""
    names: tuple[str, ...]
    delimiter: str
    spaced: bool
    """Whether a space follows each delimiter."""


def find_header(head: str, settings: Settings, delimiters: str = DELIMITERS) -> Header | None:
    """The line near the top that names the content and the most other known columns."""
    lines = head.split("\n", 2 * LINES_BEFORE_HEADER)[: 2 * LINES_BEFORE_HEADER]
    declared = DECLARED.match(lines[0])
    best, most = None, 0
    for number, line in enumerate(lines[:LINES_BEFORE_HEADER], 1):
        for delimiter in settings.delimiter or (declared[1] if declared else delimiters):
            names, height = _names(lines[number - 1 :], delimiter)
            roles = {role for name in names for role in settings.roles.of(name) or ["other"]}
            if "content" in roles and len(roles) > most:
                spaced = delimiter != " " and f"{delimiter} " in line
                # A spreadsheet saves every column that was ever formatted.
                width = max(place for place, name in enumerate(names, 1) if name)
                between = delimiter if len(names) > 1 else NO_DELIMITER
                best = Header(number, number + height - 1, names[:width], between, spaced)
                most = len(roles)
    return best


def no_header(head: str, settings: Settings) -> Unreadable:
    lines = head.split("\n")[:LINES_BEFORE_HEADER]
    widest = max((_names(lines[n:], each)[0] for n in range(5) for each in DELIMITERS), key=len)
    found = ", ".join(map(quoted, widest[:20]))
    return BadColumns(
        f"no header row has a column {settings.roles.content_column!r} (found {found}); "
        "name the column that holds the text with --map content=COLUMN",
        widest,
        1,
    )


class Table:
    def __init__(self, text: Text, header: Header) -> None:
        self._text, self._header = text, header
        self._lines = text.lines(ROW_LENGTH)
        self._number = header.last_line
        self._row_lines: list[str] = []
        self._row_length = 0
        # The csv module's own limit is 128 KiB a cell. Whole rows are measured here instead.
        csv.field_size_limit(max(csv.field_size_limit(), 2 * ROW_LENGTH))

    def rows(self) -> Iterator[RawRow | Problem]:
        yield from self._titles()
        reader = self._parser(self._counted_lines())
        while True:
            self._row_lines.clear()
            self._row_length, line = 0, self._number + 1
            try:
                cells = next(reader, None)
            except csv.Error:
                yield from self._line_by_line(line)
                continue
            if cells is None:
                return
            if not self._row_lines[0]:
                yield Problem(self._text.name, TOO_LONG, line)
            elif self._merges_rows(cells):
                cause = "a quote is taken as part of the text, since each line is a whole row"
                yield Problem(self._text.name, cause, line, refused=False)
                yield from self._line_by_line(line)
            else:
                yield from self._row(cells, line, self._row_lines[-1].endswith("\n"))

    def _titles(self) -> Iterator[Problem]:
        titles = list(islice(self._lines, self._header.line - 1))
        header = islice(self._lines, self._header.last_line - len(titles))
        if undecoded("".join(line or "" for line in header)):
            raise Unreadable(self._text.not_text, self._header.line)
        for number, title in enumerate(titles, 1):
            if title and not DECLARED.match(title) and (words := title.strip(f'{DELIMITERS} "\n')):
                cause = f"skipped {quoted(words)}, which is above the header"
                yield Problem(self._text.name, cause, number, refused=False)

    def _merges_rows(self, cells: list[str]) -> bool:
        """Whether two stray quotes in a TSV without quoting have paired up across cells."""
        width = len(self._header.names)
        if self._header.delimiter != "\t" or (len(self._row_lines) == 1 and len(cells) >= width):
            return False
        tabs = {line.count("\t") for line in self._row_lines if line != "\n"}
        return tabs == {width - 1} and any("\t" in cell for cell in cells)

    def _counted_lines(self) -> Iterator[str]:
        for line in self._lines:
            self._row_length += ROW_LENGTH if line is None else len(line)
            if self._row_length > ROW_LENGTH:
                cause = f"{TOO_LONG}, or a quote is never closed; the rest was not read"
                raise Unreadable(cause, self._number + 1 - len(self._row_lines))
            self._number += 1
            self._row_lines.append(line or "")
            yield line or ""

    def _parser(self, lines: Iterator[str]) -> Iterator[list[str]]:
        delimiter, spaced = self._header.delimiter, self._header.spaced
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)

    def _row(self, cells: list[str], line: int, ended: bool) -> Iterator[RawRow | Problem]:
        name, names = self._text.name, self._header.names
        joined = "".join(cells)
        header_again = len(names) > 1 and tuple(cells[: len(names)]) == names
        if header_again or not joined or joined.isspace():
            return
        if len(cells) == 1 < len(names) and FENCE.fullmatch(joined):
            yield Problem(name, "skipped a code fence", line, refused=False)
        elif undecoded(joined):
            yield Problem(name, self._text.not_text, line)
        elif len(cells) > len(names) and "".join(cells[len(names) :]).strip():
            cause = (
                f"{len(cells)} cells under a header of {len(names)}; "
                f"put quotes around a cell that holds {self._header.delimiter!r}"
            )
            yield Problem(name, cause, line)
        elif len(cells) < len(names) and not ended:
            yield Problem(name, "the file is cut off: this row lacks its last cells", line)
        else:
            if len(cells) < len(names):
                cause = "fewer cells than the header has; the last ones are taken as empty"
                yield Problem(name, cause, line, refused=False)
            yield RawRow(line, names, cells + [""] * (len(names) - len(cells)))

    def _line_by_line(self, first: int) -> Iterator[RawRow | Problem]:
        """Read again the lines that a stray quote took in, and keep those that are whole rows."""
        width, delimiter = len(self._header.names), self._header.delimiter
        for number, line in enumerate(self._row_lines, first):
            try:
                cells = next(self._parser(iter([line])))
            except csv.Error:
                cells = []
            if delimiter == "\t" and len(cells) < width:
                # Many programs write TSV with no quoting at all.
                cells = line.removesuffix("\n").split("\t")
            if len(cells) >= width > 1:
                yield from self._row(cells, number, ended=True)
            elif line.strip():
                cause = (
                    f"a quote on line {first} is never closed, or is not doubled inside its cell"
                )
                yield Problem(self._text.name, cause, number)


def _names(lines: list[str], delimiter: str) -> tuple[tuple[str, ...], int]:
    """The cells of the row that starts at the first of `lines`, and how many lines it takes."""
    # Only a strict reading goes past the first line, so that a stray quote in a title does not.
    for strict, some in (True, lines), (False, lines[:1]):
        with suppress(csv.Error, ValueError):
            reader = csv.reader(
                (f"{line}\n" for line in some),
                delimiter=delimiter,
                skipinitialspace=delimiter != " ",
                strict=strict,
            )
            cells = next(reader, [])
            return tuple(_on_one_line(cell) for cell in cells), reader.line_num
    return (), 1


def _on_one_line(name: str) -> str:
    return " ".join(name.split()) if "\n" in name else name.strip()
