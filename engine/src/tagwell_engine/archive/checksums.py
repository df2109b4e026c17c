"""The checksum that ends each line of an archive.

It is the CRC-32 of the line's bytes up to `,"crc32"`. The CRC of a version's line starts from
that of the line before if the id is the same, and otherwise from that of its namespace's line.
So a line that is lost or out of place is noticed before an older version is taken for the latest.
"""

import zlib
from collections.abc import Mapping
from typing import Any

KEY = "crc32"
_ENDING = b',"crc32":"%08x"}'
_ENDING_LENGTH = len(_ENDING % 0)


class Checksums:
    """Give it an archive's lines in order, each as bytes and as parsed."""

    def __init__(self) -> None:
        self._section = self._last = 0
        self._id: object = None

    def add_to(self, text: bytes, line: Mapping[str, Any]) -> bytes:
        return self._completed(text.removesuffix(b"}"), line)

    def verify(self, text: bytes, line: Mapping[str, Any]) -> bool:
        return self._completed(text[:-_ENDING_LENGTH], line) == text

    def _completed(self, start: bytes, line: Mapping[str, Any]) -> bytes:
        record_id = line.get("id") or line.get("id_hash")
        if record_id is None:
            self._section = self._last = zlib.crc32(start)
        else:
            self._last = zlib.crc32(start, self._last if record_id == self._id else self._section)
        self._id = record_id
        return start + _ENDING % self._last
