"""The importers of coding agents' transcripts."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, any_line_has, json_lines, paths_in
from tagwell_importers.chats.messages import Entry, as_object
from tagwell_importers.coding.claude_code import ClaudeCodeParser
from tagwell_importers.coding.codex import CodexParser
from tagwell_importers.coding.gemini import ROOT_FILE, GeminiParser
from tagwell_importers.coding.steps import SUBAGENT, Parser
from tagwell_importers.coding.transcripts import Transcript
from tagwell_importers.sources.files import DiskFile, DiskFolder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
HEAD_BYTES = 2**16
# A compressed rollout may expand to this much text.
EXPANDED_BYTES = 4 * 2**30
TRANSCRIPT_FILE = re.compile(r".*\.jsonl")
# Claude Code names a project's folder after its path: -home-ana-shop, or C--shop on Windows.
PROJECT_FOLDER = re.compile(r"([A-Za-z]-)?-.*")

Line = dict[str, Any] | tagwell.Skipped | tagwell.Problem


class TranscriptImporter(JsonImporter):
    """Reads prompts, answers and the work between them, with secrets redacted."""

    new_parser: ClassVar[Callable[[], Parser]]

    @cached_property
    def _parser(self) -> Parser:
        return type(self).new_parser()

    @cached_property
    def _ids(self) -> set[str]:
        return set()

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        faults: list[Entry] = []

        def objects() -> Iterator[dict[str, Any]]:
            for line in self._lines(source):
                if isinstance(line, dict):
                    yield line
                else:
                    faults.append(line)

        steps = self._parser.steps(objects(), source.name.removesuffix(".jsonl"))
        yield from Transcript(self._parser.client, self._folder(source), self._ids).entries(steps)
        yield from faults

    def _lines(self, source: tagwell.Source) -> Iterator[Line]:
        with source.open_text() as stream:
            yield from json_lines(stream, source.label)

    def _folder(self, source: tagwell.Source) -> str:
        """The working folder, for lines that name none."""
        return ""


class ClaudeCode(TranscriptImporter):
    new_parser = ClaudeCodeParser

    def fits(self, head: str) -> bool:
        return any_line_has(
            head,
            {"parentUuid", "isSidechain"},
            {"type", "sessionId", "message.content"},
            {"type", "uuid", "message.content"},
            {"type", "sessionId", "operation"},
            {"type", "leafUuid"},
            {"type", "messageId", "snapshot"},
        )

    def claims(self, folder: tagwell.Folder) -> bool:
        # These folders also hold credentials and tools' output, which must not become notes.
        if folder.name == ".claude" and "projects" in folder.names():
            return True
        in_projects = folder.parent is not None and folder.parent.name == "projects"
        is_project = in_projects or PROJECT_FOLDER.fullmatch(folder.name) is not None
        return is_project and self.recognizes_any(folder, TRANSCRIPT_FILE)

    def _lines(self, source: tagwell.Source) -> Iterator[Line]:
        if source.folder is not None and source.folder.name == "subagents":
            return iter([SUBAGENT])
        return super()._lines(source)


class Codex(TranscriptImporter):
    new_parser = CodexParser

    def recognizes(self, source: tagwell.Source) -> bool:
        if not source.head.startswith(ZSTD_MAGIC):
            return super().recognizes(source)
        try:
            with source.open() as file, zstd.open(file) as expanded:
                return self.fits(expanded.read(HEAD_BYTES).decode(errors="replace"))
        except (zstd.ZstdError, EOFError):
            return source.name.startswith("rollout-")

    def fits(self, head: str) -> bool:
        return '"session_meta"' in head and any_line_has(head, {"type", "payload.id"})

    def claims(self, folder: tagwell.Folder) -> bool:
        # It also holds credentials and an unredacted history, which must not become notes.
        return folder.name == ".codex" and "sessions" in folder.names()

    def _lines(self, source: tagwell.Source) -> Iterator[Line]:
        if not source.head.startswith(ZSTD_MAGIC):
            yield from super()._lines(source)
            return
        try:
            with source.open() as file, zstd.open(file) as expanded:
                # Measured first, because expanding is far quicker than parsing.
                if expanded.seek(EXPANDED_BYTES) == EXPANDED_BYTES:
                    limit = f"{EXPANDED_BYTES >> 30} GiB"
                    raise tagwell.InputError(f"it expands past the limit of {limit}")
            with source.open() as file, zstd.open(file, "rt", encoding="utf-8") as stream:
                yield from json_lines(stream, source.label)
        except (zstd.ZstdError, EOFError) as error:
            yield tagwell.Problem(source.label, f"the compressed file is damaged: {error}")


class Gemini(TranscriptImporter):
    new_parser = GeminiParser

    def fits(self, head: str) -> bool:
        return {"sessionId", "projectHash"} <= paths_in(head)

    def claims(self, folder: tagwell.Folder) -> bool:
        # These folders also hold credentials and an unredacted log, which must not become notes.
        return ROOT_FILE in folder.names() or (folder.name == ".gemini" and "tmp" in folder.names())

    def _lines(self, source: tagwell.Source) -> Iterator[Line]:
        if not source.name.endswith(".json"):
            yield from super()._lines(source)
            return
        try:
            with source.open_text() as stream:
                yield as_object(json.load(stream))
        except (json.JSONDecodeError, RecursionError) as error:
            yield tagwell.Problem(source.label, f"the JSON is damaged or cut short: {error}")

    def _folder(self, source: tagwell.Source) -> str:
        above = source.folder and source.folder.parent
        file = above and above.file(ROOT_FILE)
        return file.head_text.strip() if file else ""


def read_transcripts(
    client: str, paths: Iterable[Path], when: Callable[[str], tagwell.Interval]
) -> Iterator[Iterator[Entry]]:
    """The entries of each of a client's files, with each record's `namespace`.

    Args:
        client: The client's name.
        paths: Its transcripts. Of two that have the same message, the first keeps it.
        when: As for `tagwell.Importer`.
    """
    kind = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini}[client]
    importer = kind({}, when)
    folder_at = cache(lambda path: DiskFolder(path, "utf-8"))

    def entries(path: Path) -> Iterator[Entry]:
        try:
            source = DiskFile(folder_at(path.parent), path.name, str(path))
            with closing(source):
                yield from importer.read(source)
        except (OSError, UnicodeDecodeError, tagwell.InputError) as error:
            yield tagwell.Problem(str(path), str(error))

    return map(entries, paths)
