"""A file's text, line by line and within the limits."""

import re
from collections.abc import Iterator

from tagwell_importers.problems import Unreadable, not_text
from tagwell_importers.sources.files import BOM, File

UNDECODED = re.compile("[\udc80-\udcff]")
SKIPPED_AT_ONCE = 1 << 20


class Text:
    """A byte that cannot be decoded is kept as a surrogate, so that it spoils only its row."""

    def __init__(self, file: File) -> None:
        self.name, self.head = file.label, file.head_text
        self.not_text = not_text(file.encoding)
        if "\0" in self.head[:8]:
            raise Unreadable(self.not_text)
        stream = file.open_text("surrogateescape")
        self.read, self._readline = stream.read, stream.readline

    def lines(self, limit: int) -> Iterator[str | None]:
        """Each line, or None in the place of one that is longer than `limit`."""
        while line := self._readline(limit):
            if len(line) == limit and line[-1] != "\n":
                yield None
                while line and line[-1] != "\n":
                    line = self._readline(SKIPPED_AT_ONCE)
            else:
                # Files that were concatenated have a byte-order mark at each joint.
                yield line.lstrip(BOM) if line[0] == BOM else line


def undecoded(text: str) -> re.Match[str] | None:
    """The first byte that could not be decoded."""
    return None if text.isascii() else UNDECODED.search(text)
