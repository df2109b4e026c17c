"""Reading an archive's lines. Nothing leaves here before its checksum has been verified."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import Row
from tagwell.contracts.text import checked_name
from tagwell_engine.archive import checksums
from tagwell_engine.archive.lines import (
    FOOTER,
    FORMAT,
    HEADER,
    NAMESPACE,
    from_line,
    from_purge_line,
    require_binary,
)
from tagwell_engine.store.records.purges import Marker

SAFE_TO_REPEAT = "what was read whole is stored, and importing a whole copy adds the rest"


class ArchiveReader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        require_binary(file, "readline")
        self._file = file
        self._name = name
        self._line_number = 0
        self._checksums: checksums.Checksums | None = None
        self.purges: dict[str, list[Marker]] = {}
        """By namespace, the purge markers read so far."""
        text, header = self._read() or (b"", {})
        if type(header.get(HEADER)) is not int or not isinstance(header.get("namespaces"), list):
            raise InputError(f"{name} is not a Tagwell archive, or its first line is damaged")
        if header[HEADER] > FORMAT:
            raise InputError(
                f"{name} has archive format {header[HEADER]}, newer than this Tagwell's {FORMAT}; "
                "upgrade Tagwell to import it"
            )
        # A damaged format number must not turn the checks off.
        if header[HEADER] != 1 or checksums.KEY in header:
            self._checksums = checksums.Checksums()
        self.namespaces: list[str] = self._verified(text, header)["namespaces"]

    def versions(self) -> Iterator[tuple[str, Row]]:
        """Each version, with its namespace. A fault is raised after all that precedes it."""
        namespace, count = None, 0
        while read := self._read():
            line = self._verified(*read)
            if FOOTER in line:
                if line.get("versions") != count:
                    raise self._fault(f"{line.get('versions')} versions were written, {count} read")
                if self._read():
                    raise self._fault("there is more after the end of the archive")
                return
            try:
                if line.keys() == {NAMESPACE}:
                    namespace = checked_name(line[NAMESPACE], "namespace")
                    continue
                if namespace is None:
                    raise InputError("a version comes before its namespace")
                count += 1
                if "id_hash" in line or "purged_at" in line:
                    self.purges.setdefault(namespace, []).append(from_purge_line(line))
                    continue
                row = from_line(line)
            except InputError as error:
                raise self._fault(str(error)) from None
            yield namespace, row
        raise self._fault("the archive is cut off: its last line is missing")

    def _read(self) -> tuple[bytes, dict[str, Any]] | None:
        while raw := self._file.readline(limits.LINE_BYTES):
            self._line_number += 1
            if not (text := raw.removeprefix(BOM_UTF8).strip()):
                continue
            try:
                line = msgspec.json.decode(text)
            except (ValueError, RecursionError):
                line = None
            if isinstance(line, dict):
                return text, line
            whole = raw.endswith(b"\n")
            raise self._fault("damaged: not a JSON object" if whole else "the archive is cut off")
        return None

    def _verified(self, text: bytes, line: dict[str, Any]) -> dict[str, Any]:
        if self._checksums:
            if not self._checksums.verify(text, line):
                raise self._fault("damaged, edited or out of place: its checksum does not match")
            del line[checksums.KEY]
        return line

    def _fault(self, cause: str) -> InputError:
        outcome = f"; {SAFE_TO_REPEAT}" if self._line_number > 1 else ""
        return InputError(f"{self._name}, line {self._line_number}: {cause}{outcome}")
