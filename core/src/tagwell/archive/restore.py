"""Reading an archive into edits that restore or merge it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import groupby
from typing import IO, Any

import msgspec

from tagwell.archive.lines import (
    FOOTER,
    FORMAT,
    HEADER,
    NAMESPACE,
    from_line,
    from_purge_line,
    require_binary,
)
from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.paths import expanded
from tagwell.contracts.reports import Imported
from tagwell.contracts.rows import Row
from tagwell.contracts.text import checked_name
from tagwell.pipeline.executors import Executor
from tagwell.writing.edits import Merge
from tagwell.writing.writer import Writer, Written, counted

SAFE_TO_REPEAT = "what was read whole is stored, and importing a whole copy adds the rest"


def restore(
    file: str | os.PathLike[str] | IO[bytes],
    namespace: str | None,
    writer_for: Callable[[str], AbstractContextManager[Writer]],
    executor: Executor,
    progress: Callable[[int], None] | None,
) -> Imported:
    """`namespace=None` puts each record in the namespace that it was exported from."""

    def written(archive: Archive) -> Iterator[Written]:
        for name, pairs in groupby(_reporting(archive.merges(), progress), lambda pair: pair[0]):
            with writer_for(namespace or name) as writer:
                yield from writer.write((merge for _, merge in pairs), executor)
        for name, markers in archive.purges.items():
            with writer_for(namespace or name) as writer:
                yield from writer.merge_purges(markers)

    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            try:
                file = stack.enter_context(expanded(file).open("rb"))
            except OSError as error:
                raise InputError(f"cannot read {file}: {error.strerror}") from None
        archive = Archive(file, str(getattr(file, "name", "the archive")))
        if len(archive.namespaces) > 1 and namespace:
            raise InputError(
                f"the archive holds {len(archive.namespaces)} namespaces, which cannot go into "
                "one; import it without naming a namespace, or export one alone"
            )
        return counted(written(archive))


def _reporting(
    merges: Iterable[tuple[str, Merge]], progress: Callable[[int], None] | None
) -> Iterator[tuple[str, Merge]]:
    for number, merge in enumerate(merges, 1):
        if progress and number % 1000 == 0:
            progress(number)
        yield merge


class Archive:
    def __init__(self, file: IO[bytes], name: str) -> None:
        require_binary(file)
        self._file = file
        self._name = name
        self._line_number = 0
        self.purges: dict[str, dict[str, int]] = {}
        """By namespace, the purge markers read so far."""
        header = self._next_line() or {}
        if type(header.get(HEADER)) is not int or not isinstance(header.get("namespaces"), list):
            raise InputError(f"{name} is not a Tagwell archive")
        if header[HEADER] > FORMAT:
            raise InputError(
                f"{name} has archive format {header[HEADER]}, newer than this Tagwell's {FORMAT}; "
                "upgrade Tagwell to import it"
            )
        self.namespaces: list[str] = header["namespaces"]

    def merges(self) -> Iterator[tuple[str, Merge]]:
        """Each record's namespace and versions. A fault is raised after all that precedes it."""
        for (namespace, record_id), group in groupby(self._versions(), lambda v: (v[0], v[1].id)):
            yield namespace, Merge(record_id, [row for _, row in group])

    def _versions(self) -> Iterator[tuple[str, Row]]:
        namespace, count = None, 0
        while (line := self._next_line()) is not None:
            if FOOTER in line:
                if line.get("versions") != count:
                    raise self._fault(f"{line.get('versions')} versions were written, {count} read")
                if self._next_line() is not None:
                    raise self._fault("there is more after the end of the archive")
                return
            try:
                if line.keys() == {NAMESPACE}:
                    namespace = checked_name(line[NAMESPACE], "namespace")
                    continue
                if namespace is None:
                    raise InputError("a version comes before its namespace")
                if "id_hash" in line:
                    self.purges.setdefault(namespace, {}).update([from_purge_line(line)])
                    count += 1
                    continue
                row = from_line(line)
            except InputError as error:
                raise self._fault(str(error)) from None
            count += 1
            yield namespace, row
        raise self._fault("the archive is cut off: its last line is missing")

    def _next_line(self) -> dict[str, Any] | None:
        while text := self._file.readline(limits.LINE_BYTES):
            self._line_number += 1
            if text.isspace():
                continue
            try:
                line = msgspec.json.decode(text.decode("utf-8-sig"))
            except (ValueError, RecursionError):
                line = None
            if isinstance(line, dict):
                return line
            whole = text.endswith(b"\n")
            raise self._fault("not a JSON object" if whole else "the archive is cut off")
        return None

    def _fault(self, cause: str) -> InputError:
        outcome = f"; {SAFE_TO_REPEAT}" if self._line_number > 1 else ""
        return InputError(f"{self._name}, line {self._line_number}: {cause}{outcome}")
