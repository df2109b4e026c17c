"""A file's text, within the limits."""

import io
import re
from collections.abc import Iterator

from tagwell_importers.sources import OpenFile

BOM = "\ufeff"
UNDECODED = re.compile("[\udc80-\udcff]")
SKIPPED_AT_ONCE = 1 << 20


class Text:
    """Lines end in \\n, however they were saved. A byte that is not text spoils only its row."""

    def __init__(self, file: OpenFile, encoding: str) -> None:
        self.name = file.name
        self.head = io.TextIOWrapper(io.BytesIO(file.head), encoding, "replace").read().lstrip(BOM)
        self.read = (stream := io.TextIOWrapper(file.binary(), encoding, "surrogateescape")).read
        self._readline = stream.readline
        self.not_text = (
            f"not {encoding.upper()} text; name its encoding, such as --encoding cp1252 for a file "
            'from Excel or Windows, or --encoding utf-16 for "Unicode text"'
        )

    def lines(self, limit: int) -> Iterator[str | None]:
        """Each line, or None in the place of one that is longer than `limit`."""
        while line := self._readline(limit):
            if len(line) == limit and line[-1] != "\n":
                yield None
                while line and line[-1] != "\n":
                    line = self._readline(SKIPPED_AT_ONCE)
            else:
                # Files that were joined end to end have a mark at each seam.
                yield line.lstrip(BOM) if line[0] == BOM else line


def undecoded(text: str) -> re.Match[str] | None:
    """The first byte that was not text."""
    return None if text.isascii() else UNDECODED.search(text)
