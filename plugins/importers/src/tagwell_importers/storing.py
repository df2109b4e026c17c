"""Writing what a `Reader` reads to a memory."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from tagwell import InputError, Memory, Problem, Skipped
from tagwell_importers.chats.known_chats import CHATS_SCOPE, KnownChats
from tagwell_importers.chats.whatsapp import WhatsApp
from tagwell_importers.former_parts import note_former_parts
from tagwell_importers.guard import Guard, Stored
from tagwell_importers.items import Archive, DocumentDrafts, EntryDraft, Item, RowDraft
from tagwell_importers.known_zips import KnownZips
from tagwell_importers.origins import FILES_SCOPE, Origin, mirrored_folders
from tagwell_importers.reading import Reader
from tagwell_importers.reporting import Reporter
from tagwell_importers.sources.files import DiskFile, File
from tagwell_importers.sources.zips import Zip, ZipFolder

# Parts that were deleted by hand leave gaps, so look for more than the first.
PARTS_PROBED = 3
STORED_AS_THEY_ARE = RowDraft | EntryDraft | Archive
ERASED = Skipped("records of erased namespaces")


class Import:
    def __init__(
        self,
        memory: Memory,
        reader: Reader,
        reporter: Reporter,
        all_namespaces: bool,
        workers: dict[str, Any],
    ) -> None:
        self._memory, self._reader, self._reporter = memory, reader, reporter
        self._all_namespaces, self._workers = all_namespaces, workers
        self._homes: dict[str, int] | None = None
        self._erased_at = cache(memory.store.erased_at)
        self._guards: dict[str, Guard] = {}
        self._overlapping: File | None = None
        """The latest file that repeats an id of an earlier file."""
        self._zips = KnownZips(memory)
        reader.on_zip = self._zips.recognize
        reader.mirrored = mirrored_folders(memory)
        if isinstance(whatsapp := reader.importers.by_name.get("whatsapp"), WhatsApp):
            whatsapp.known = KnownChats(memory.state(CHATS_SCOPE))

    def run(self, items: Iterable[Item]) -> None:
        # A run of ordinary files is one stream, so that small files share batches and processes.
        for (home, _), group in groupby(self._storable(items), self._destination):
            if home is None:
                for archive in group:
                    self._restore(archive.file)
                continue
            memory = self._memory
            if home != memory.namespace:
                memory = memory.store.namespace(home)
                if home not in self._reporter.report.namespaces:
                    self._reporter.report.namespaces.append(home)
            if home not in self._guards:
                self._guards[home] = Guard(memory, self._reader.settings, self._reporter)
            self._reporter.add(memory.ingest(self._guards[home].admit(group), **self._workers))
        for guard in self._guards.values():
            guard.finish()
            if guard.documents:
                self._finish_documents(guard.documents)

    def _storable(self, items: Iterable[Item]) -> Iterator[Any]:
        for item in items:
            if type(item) is EntryDraft and self._was_erased(item):
                self._reporter.note(ERASED)
            elif isinstance(item, STORED_AS_THEY_ARE):
                self._reporter.advance(type(item) is not Archive)
                yield item
            elif isinstance(item, DocumentDrafts):
                self._reporter.advance(len(item.drafts))
                yield item
            else:
                self._reporter.note(item)

    def _was_erased(self, item: EntryDraft) -> bool:
        """Whether it is older than the erasure of its namespace."""
        if not (item.namespace and self._all_namespaces) or self._reader.settings.restore_purged:
            return False
        erased_at, written_at = self._erased_at(item.namespace), item.draft.written_at
        return erased_at is not None and (written_at is None or written_at <= erased_at)

    def _destination(self, item: Item) -> tuple[str | None, File | None]:
        """The namespace to write to, or None for an archive; and what starts a new stream.

        The rows of earlier files must be stored before one with the same id can be judged.
        """
        home: str | None = self._memory.namespace
        if type(item) is RowDraft:
            if item.repeats == "an earlier file":
                self._overlapping = item.file
        elif type(item) is Archive:
            home = None
        elif type(item) is EntryDraft and item.namespace and self._all_namespaces:
            if self._homes is None:
                self._homes = self._memory.store.namespaces()
            if item.namespace in self._homes or self._reader.settings.create_namespaces:
                home = item.namespace
        return home, self._overlapping

    def _restore(self, file: File) -> None:
        settings = self._reader.settings
        if settings.properties or settings.thread is not None:
            cause = "an archive is restored as it is, so it takes no --property or --thread"
            self._reporter.note(Problem(file.label, cause))
            return
        reported = 0

        def progress(records: int) -> None:
            nonlocal reported
            self._reporter.advance(records - reported)
            reported = records

        try:
            counts = self._memory.restore(
                file.open(),
                all_namespaces=self._all_namespaces,
                restore_purged=settings.restore_purged,
                progress=progress,
                **self._workers,
            )
        except InputError as error:
            where = "" if str(error).startswith(file.label) else f"{file.label}: "
            rest = "; the files after it were not read" if self._reader.has_more_files else ""
            raise InputError(f"{where}{error}{rest}") from None
        self._reporter.add(counts)
        self._reporter.report.archives.append(file.label)

    def _finish_documents(self, documents: dict[str, Stored]) -> None:
        losses = [(documents[id_].ids, lost) for id_, lost in self._stale_ids(documents)]
        note_former_parts(self._memory, ((ids[0], lost) for ids, lost in losses if ids))
        if stale := [lost for _, lost in losses]:
            self._reporter.report.deleted += self._memory.delete(stale)
            self._reporter.note_replaced(stale)
        origins: dict[str, Any] = {}
        zips: dict[str, Zip] = {}
        for document in documents.values():
            if isinstance(document.file, DiskFile):
                origins |= dict.fromkeys(document.ids, Origin.of(document.file).to_json())
            else:
                stale += document.ids
            if isinstance(folder := document.file.folder, ZipFolder):
                zips |= dict.fromkeys(document.ids, folder.zip)
        state = self._memory.state(FILES_SCOPE)
        state.discard(stale)
        state.update(origins)
        self._zips.save(zips)

    def _stale_ids(self, documents: dict[str, Stored]) -> Iterator[tuple[str, str]]:
        """A document's id, with each that an earlier import gave it and this one did not."""
        # Its number of parts, or None if it is one whole record.
        counts = {id_: None if ids == [id_] else len(ids) for id_, (ids, _) in documents.items()}
        probes = {
            id_: [f"{id_}#{(parts or 0) + step}" for step in range(1, PARTS_PROBED + 1)]
            + [id_] * (parts is not None)
            for id_, parts in counts.items()
        }
        present = self._memory.existing(each for ids in probes.values() for each in ids)
        for id_, parts in counts.items():
            if id_ in present:
                yield id_, id_
            if parts is not None or present.intersection(probes[id_]):
                numbers = {n for n in parts_in_thread(self._memory, id_) if n > (parts or 0)}
                numbers |= set(self._parts_after(id_, parts or 0))
                # Last first, so that an interrupted import leaves no gap.
                yield from ((id_, f"{id_}#{number}") for number in sorted(numbers, reverse=True))

    def _parts_after(self, id_: str, number: int) -> Iterator[int]:
        """Parts in a thread that the user named are found by counting on."""
        while self._memory.existing([f"{id_}#{(number := number + 1)}"]):
            yield number


def parts_in_thread(memory: Memory, id_: str) -> Iterator[int]:
    for entry in memory.timeline(thread=id_, limit=1 << 40):
        name, _, number = entry.record.id.rpartition("#")
        if name == id_ and number.isdecimal():
            yield int(number)
