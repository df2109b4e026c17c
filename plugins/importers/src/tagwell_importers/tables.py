"""CSV and TSV, as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tagwell.contracts import limits
from tagwell_importers.layout import Layout
from tagwell_importers.problems import Problem, Unreadable, quoted
from tagwell_importers.text import Text, undecoded
from tagwell_importers.values import RawRow

DELIMITERS = ",;\t|"
# With one column nothing separates cells, so a comma in a row is part of its text.
NO_DELIMITER = "\x1f"
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE)
LINES_BEFORE_HEADER = 50
ROW_LENGTH = limits.TABLE_ROW_LENGTH
TOO_LONG = f"the row is longer than the limit of {ROW_LENGTH >> 20} MiB"


class Header(NamedTuple):
    line: int
    names: tuple[str, ...]
    delimiter: str
    spaced: bool
    """Whether a space follows each delimiter."""


def find_header(head: str, layout: Layout, delimiters: str = DELIMITERS) -> Header | None:
    """The line near the top that names the content and the most other known columns."""
    lines = head.split("\n", LINES_BEFORE_HEADER)[:LINES_BEFORE_HEADER]
    declared = DECLARED.match(lines[0])
    best, most = None, 0
    for number, line in enumerate(lines, 1):
        for delimiter in layout.delimiter or (declared[1] if declared else delimiters):
            names = _names(line, delimiter)
            roles = set(map(layout.role_of, names))
            if "content" in roles and len(roles) > most:
                spaced = delimiter != " " and f"{delimiter} " in line
                # A spreadsheet saves every column that was ever formatted.
                width = max(place for place, name in enumerate(names, 1) if name)
                between = delimiter if len(names) > 1 else NO_DELIMITER
                best = Header(number, names[:width], between, spaced)
                most = len(roles)
    return best


def no_header(head: str, layout: Layout) -> Unreadable:
    lines = head.split("\n")[:LINES_BEFORE_HEADER]
    widest = max((_names(line, each) for line in lines[:5] for each in DELIMITERS), key=len)
    found = ", ".join(map(quoted, widest[:20]))
    return Unreadable(
        f"no header row has a column {layout.content_column!r} (found {found}); "
        "name the column that holds the text with --map content=COLUMN",
        1,
    )


class Table:
    def __init__(self, text: Text, header: Header) -> None:
        self._text, self._header = text, header
        self._lines = text.lines(ROW_LENGTH)
        self._number = header.line
        self._row_lines: list[str] = []
        self._row_length = 0
        # The csv module's own limit is 128 KiB a cell. Whole rows are measured here instead.
        csv.field_size_limit(max(csv.field_size_limit(), 2 * ROW_LENGTH))

    def rows(self) -> Iterator[RawRow | Problem]:
        yield from self._titles()
        reader = self._parser(self._fed())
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
            else:
                yield from self._row(cells, line, self._row_lines[-1].endswith("\n"))

    def _titles(self) -> Iterator[Problem]:
        *titles, header = islice(self._lines, self._header.line)
        if undecoded(header or ""):
            raise Unreadable(self._text.not_text, self._header.line)
        for number, title in enumerate(titles, 1):
            if title and not DECLARED.match(title) and (words := title.strip(f'{DELIMITERS} "\n')):
                cause = f"skipped {quoted(words)}, which is above the header"
                yield Problem(self._text.name, cause, number, refused=False)

    def _fed(self) -> Iterator[str]:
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
        if undecoded(joined):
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
        """A stray quote swallows the lines after it. Each that is a whole row is still one."""
        width, delimiter = len(self._header.names), self._header.delimiter
        for number, line in enumerate(self._row_lines, first):
            try:
                cells = next(self._parser(iter([line])))
            except csv.Error:
                # Many programs write TSV with no quoting at all.
                whole = delimiter == "\t" and line.endswith("\n")
                cells = line[:-1].split("\t") if whole else []
            if len(cells) >= width > 1:
                yield from self._row(cells, number, ended=True)
            elif line.strip():
                cause = (
                    f"a quote on line {first} is never closed, or is not doubled inside its cell"
                )
                yield Problem(self._text.name, cause, number)


def _names(line: str, delimiter: str) -> tuple[str, ...]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "))
    except (csv.Error, ValueError):
        return ()
    return tuple(cell.strip() for cell in cells)
