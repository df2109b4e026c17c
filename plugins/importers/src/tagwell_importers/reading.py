"""One import's reading of its files: each becomes drafts, skips and problems, in order."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any

from tagwell import (
    Draft,
    Importer,
    ImportOptions,
    InputError,
    Interval,
    Problem,
    Skipped,
    TagwellError,
)
from tagwell_importers.coding.importers import TranscriptImporter
from tagwell_importers.coding.transcripts import UNREDACTED_ID
from tagwell_importers.documents.base import DocumentImporter
from tagwell_importers.identity import Tally, id_from
from tagwell_importers.items import Archive, DocumentDrafts, EntryDraft, Item, RowDraft, is_archive
from tagwell_importers.problems import Unreadable, Unsupported, not_text
from tagwell_importers.registry import Importers
from tagwell_importers.roles import spelling
from tagwell_importers.rows.importers import RowImporter
from tagwell_importers.settings import Settings
from tagwell_importers.sources.files import Directory, DiskFile, File
from tagwell_importers.sources.walk import Unread, Walk
from tagwell_importers.sources.zips import DAMAGE, Zip, ZipFolder, is_zip, open_zip
from tagwell_importers.standard import StandardImporter
from tagwell_importers.times import TimeReader

REPEATED_ID = "its id came earlier in this import, so it replaces that record as a new version"
NO_RECORDS = "it holds no records"
EXPORT_FILES = "other files of an export"


class Reader:
    def __init__(self, options: ImportOptions, when: Callable[[str], Interval]) -> None:
        self.settings = Settings(options)
        self.importers = Importers(options, self.settings, when)
        self._times = TimeReader(when, self.settings)
        self.on_zip: Callable[[Zip], None] = lambda _: None
        """Is shown each zip before its files are read."""
        self.mirrored: Mapping[str, list[str]] = {}
        """The folders that are synced, with the patterns that each excludes."""
        self._repeats = Tally()
        """How often each row without an id has come."""
        self._file_by_id = Tally()
        """For each id, the number of the last file that had it."""
        self._files_read: set[tuple[int, int, str]] = set()
        self._files_chosen = 0
        self._without_records: dict[Importer, str | None] = {}
        """For each importer, its first file, until it has given a record or a refusal."""
        self._current: File | None = None
        self._files_left = self._bytes_done = 0
        self._bytes_total: int | None = 0

    @property
    def progress(self) -> tuple[int, int | None]:
        """The bytes read, and their total if it is known."""
        position = self._current.position if self._current else 0
        return self._bytes_done + position, self._bytes_total

    @property
    def has_more_files(self) -> bool:
        return self._files_left > 1

    def read(self, located: Iterable[File | Directory]) -> Iterator[Item]:
        for cause in self.importers.broken.values():
            yield Problem("tagwell", cause, refused=False)
        tops = [each if isinstance(each, File) else self._walk(each) for each in located]
        self.expect(top for top in tops if isinstance(top, File))
        for top in tops:
            if isinstance(top, File):
                yield from self.guarded(top, self._file(top, None, named=True), named=True)
            else:
                yield from self._folder(top, None, named=True)
        yield from self._last_problems()

    def expect(self, files: Iterable[File]) -> None:
        """Add files to the total of `progress`."""
        for file in files:
            self._files_left += 1
            known = self._bytes_total is not None and file.size is not None
            self._bytes_total = (self._bytes_total or 0) + (file.size or 0) if known else None

    def guarded(self, file: File, items: Iterator[Item], *, named: bool) -> Iterator[Item]:
        """`items`, ending in a problem if the file cannot be read. The import goes on."""
        self._current = file
        try:
            yield from items
        except Unsupported as error:
            yield Problem(file.label, str(error), refused=named)
        except InputError as error:
            line, columns = getattr(error, "line", 0), getattr(error, "columns", ())
            yield Problem(file.label, str(error), line, columns=columns)
        except TagwellError:
            raise
        except UnicodeError:
            yield Problem(file.label, f"{not_text(file.encoding)}; the rest was not read")
        except DAMAGE as error:
            yield Problem(file.label, f"it is damaged or cut off: {error}")
        except OSError as error:
            yield Problem(file.label, f"cannot read it: {error.strerror or error}")
        except Exception as error:
            yield Problem(file.label, f"its importer failed: {type(error).__name__}: {error}")
        finally:
            file.close()
            self._current = None
            self._files_left -= 1
            self._bytes_done += file.size or 0

    def document(self, importer: DocumentImporter, file: File, id_: str | None) -> Iterator[Item]:
        """A document is stored whole or not at all. `id_` overrides the id that it would have."""
        document = importer.document(file, id_)
        is_copy = isinstance(file.folder, ZipFolder) and file.folder.zip.is_copy
        if self._file_by_id.swap(document.id, self._files_chosen or 1) and not is_copy:
            raise Unreadable(f"an earlier file or row of this import has the id {document.id!r}")
        drafts = [self._draft(record) for record in document.records]
        for cause in document.warnings if drafts else [NO_RECORDS]:
            yield Problem(file.label, cause, refused=False)
        yield DocumentDrafts(document, drafts, file)

    def _walk(self, folder: Directory) -> Walk:
        walk = Walk(folder, self.settings.exclude, self.importers.claimant, mirrored=self.mirrored)
        self.expect(found.file for found in walk.files)
        return walk

    def _folder(
        self, walk: Walk, outer_claimant: Importer | None, *, named: bool
    ) -> Iterator[Item]:
        chosen_before = self._files_chosen
        for file, path, own_claimant in walk.files:
            claimant = own_claimant or outer_claimant
            chosen, refused = self._files_chosen, False
            for item in self.guarded(file, self._file(file, claimant, named=False), named=False):
                refused = refused or type(item) is Problem
                yield item
            if self._files_chosen > chosen or refused:
                continue
            if claimant:
                yield Skipped(EXPORT_FILES)
                yield Unread(EXPORT_FILES, [file.label])
            else:
                walk.passed_over["of no known format"].append(path)
        yield from walk.report()
        if named and self._files_chosen == chosen_before:
            yield Problem(walk.top.label, "it holds no file of a known format")

    def _file(self, file: File, claimant: Importer | None, *, named: bool) -> Iterator[Item]:
        if self._was_read(file):
            self._files_chosen += 1
            return
        if is_archive(file):
            self._files_chosen += 1
            yield Archive(file)
            return
        if claimant:
            importer = self.importers.within_export(claimant, file)
        else:
            importer = self.importers.recognizing(file)
        if not importer and (is_zip(file) or file.suffix == ".zip"):
            with open_zip(file) as folder:
                self.on_zip(folder.zip)
                # Progress counts its members in its place.
                self._bytes_done -= file.size or 0
                self._bytes_total = self._bytes_total and self._bytes_total - (file.size or 0)
                yield from self._folder(self._walk(folder), claimant, named=named)
            return
        if not importer and not claimant:
            importer = self.importers.fallback(file, named=named)
        if importer:
            self._files_chosen += 1
            if isinstance(importer, DocumentImporter):
                yield from self.document(importer, file, None)
            else:
                yield from self._records(importer, file)

    def _was_read(self, file: File) -> bool:
        """A file that is named twice, or reached through a link, is read once."""
        if not isinstance(file, DiskFile):
            return False
        # Hard links are separate files, and some file systems have no inode numbers.
        unique = file.stat.st_nlink == 1 and file.stat.st_ino
        key = (file.stat.st_dev, file.stat.st_ino, "" if unique else str(file.location))
        was_read = key in self._files_read
        self._files_read.add(key)
        return was_read

    def _records(self, importer: Importer, file: File) -> Iterator[Item]:
        is_rows, empty = isinstance(importer, RowImporter), True
        first_file = self._without_records.setdefault(importer, None if is_rows else file.label)
        self._without_records[importer] = None
        for item in importer.read(file):
            if isinstance(item, tuple):
                empty = empty and not (isinstance(item, Problem) and item.refused)
                yield item
                continue
            empty = False
            fields = item if is_rows and type(item) is dict else dict(item)
            line, home = fields.pop("line", 0), fields.pop("namespace", None)
            array_item = fields.pop("item", 0) if is_rows else 0
            unredacted_id = None if is_rows else fields.pop(UNREDACTED_ID, None)
            has_id = "id" in fields
            try:
                draft = self._draft(fields if is_rows else self._normalized(fields))
            except InputError as error:
                cause = f"item {array_item}: {error}" if array_item else str(error)
                yield Problem(file.label, cause, line)
                continue
            if not is_rows:
                is_transcript = isinstance(importer, TranscriptImporter)
                yield EntryDraft(draft, home or None, is_transcript, unredacted_id)
            elif not (before := has_id and self._file_by_id.swap(fields["id"], self._files_chosen)):
                yield RowDraft(draft, file, line, None)
            elif before == self._files_chosen:
                yield Problem(file.label, REPEATED_ID, line, refused=False)
                yield RowDraft(draft, file, line, "this file")
            else:
                yield RowDraft(draft, file, line, "an earlier file")
        if empty and is_rows:
            yield Problem(file.label, NO_RECORDS, refused=False)
        elif empty:
            self._without_records[importer] = first_file

    def _normalized(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """Any importer's record, with a zone for its times and its properties as a list."""
        fields = {key: value for key, value in record.items() if value is not None}
        for key in fields.keys() & ("written_at", "expires_at"):
            if isinstance(time := fields[key], datetime):
                fields[key] = self._times.place(time)
            elif isinstance(time, str | date):
                fields[key] = self._times.read(str(time))
        if "id" not in fields or self.settings.properties:
            fields["properties"] = list(Draft.of(fields).properties)
        return fields

    def _draft(self, fields: dict[str, Any]) -> Draft:
        settings = self.settings
        if settings.properties:
            fields["properties"] = [*fields["properties"], *settings.properties]
        if settings.thread is not None:
            fields.setdefault("thread", settings.thread)
        if "id" not in fields:
            fields["id"] = id_from(fields, self._repeats)
        return Draft.of(fields)

    def _last_problems(self) -> Iterator[Problem]:
        for importer, label in self._without_records.items():
            if label:
                name = self.importers.names[importer]
                yield Problem(label, f"it was read as {name}, but holds nothing to import")
        standard = [each for each in self.importers.names if isinstance(each, StandardImporter)]
        seen = {column for importer in standard for column in importer.columns_seen}
        for column, role in self.settings.roles.named if self._files_chosen else ():
            if spelling(column) not in seen:
                option = f"--{role}" if role in ("keep", "ignore") else "--map"
                yield Problem(option, f"no file has a column {column!r}", refused=False)
