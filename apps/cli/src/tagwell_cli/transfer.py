"""The commands that move records in bulk: from files, and to and from the archive."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Annotated

from typer import Argument, Exit, Option

from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import InputError
from tagwell.contracts.reports import Imported
from tagwell.memory import Memory
from tagwell_cli import terminal
from tagwell_cli.file_options import FileOptions
from tagwell_cli.opening import writing
from tagwell_cli.options import Common, Workers
from tagwell_cli.problems import ProblemLog
from tagwell_cli.progress import progress_bar
from tagwell_importers.documents import Document, drop_stale_parts
from tagwell_importers.layout import Layout
from tagwell_importers.problems import Problem
from tagwell_importers.reader import FileReader
from tagwell_importers.sources import OpenFile, Source, find_sources

ROWS_BETWEEN_UPDATES = 200


def import_files(
    common: Common,
    workers: Workers,
    file_options: FileOptions,
    files: Annotated[
        list[str],
        Argument(metavar="FILE...", help="Files, folders or archives, or - for standard input."),
    ],
    properties: Annotated[
        list[str] | None,
        Option(
            "--property",
            "-p",
            metavar="LABEL:VALUE",
            help="A property for every record. Repeatable.",
        ),
    ] = None,
    thread: Annotated[
        str | None, Option(metavar="NAME", help="The thread of records that name none.")
    ] = None,
) -> None:
    """Load files and folders, or restore or merge an archive.

    Reads JSON Lines, JSON, CSV, TSV, text and Markdown. Importing again adds no duplicates. Good
    rows are stored, each bad one is reported, and then the exit status is 1. An archive's records
    keep their namespaces unless one is named.
    """
    layout = file_options.layout(properties=properties or [], thread=thread)
    log = ProblemLog()
    sources = find_sources(files, layout, log.add)
    if sources:
        with writing(common, create=True) as memory:
            with progress_bar("Importing") as advance:
                report = _Import(memory, layout, common, workers, log, advance).run(sources)
            log.finish()
            counts = {**report.to_json(), "refused": log.refused}
            said = ", ".join(f"{n:,} {what}" for what, n in counts.items() if n or what == "added")
            terminal.show_each([counts], lambda _: [said], common.json)
    if log.refused:
        raise Exit(1)


class _Import:
    def __init__(
        self,
        memory: Memory,
        layout: Layout,
        common: Common,
        workers: Workers,
        log: ProblemLog,
        advance: Callable[[int, int | None, int], None],
    ) -> None:
        self._memory, self._layout, self._log, self._advance = memory, layout, log, advance
        self._all_namespaces, self._workers = common.all_namespaces, workers
        self._reader = FileReader(layout, memory.when)
        self._documents: list[Document] = []
        self._report = Imported()
        self._size: int | None = None
        self._bytes_done = self._records = 0
        self._last_name = ""

    def run(self, sources: list[Source]) -> Imported:
        sizes = [source.size for source in sources if source.size is not None]
        self._size = sum(sizes) if len(sizes) == len(sources) else None
        self._last_name = sources[-1].name
        # A run of ordinary files is one stream, so that small files share batches and processes.
        for archives, files in groupby(self._opened(sources), lambda file: file.is_archive):
            if archives:
                for file in files:
                    self._restore(file)
            else:
                self._count(self._memory.ingest(self._drafts(files), **vars(self._workers)))
        for document in self._documents:
            self._report.deleted += drop_stale_parts(self._memory, document)
        return self._report

    def _opened(self, sources: list[Source]) -> Iterator[OpenFile]:
        for source in sources:
            try:
                with source.open() as file:
                    yield file
                self._bytes_done += file.position
            except OSError as error:
                self._log.add(Problem(source.name, f"cannot read it: {error.strerror}"))

    def _drafts(self, files: Iterable[OpenFile]) -> Iterator[Draft]:
        for file in files:
            for item in self._reader.read(file):
                if type(item) is Draft:
                    self._records += 1
                    if self._records % ROWS_BETWEEN_UPDATES == 1:
                        self._advance(self._bytes_done + file.position, self._size, self._records)
                    yield item
                elif isinstance(item, Document):
                    self._documents.append(item)
                elif isinstance(item, Problem):
                    self._log.add(item)

    def _restore(self, file: OpenFile) -> None:
        if self._layout.properties or self._layout.thread is not None:
            cause = "an archive is restored as it is, so it takes no --property or --thread"
            self._log.add(Problem(file.name, cause))
            return
        try:
            report = self._memory.restore(
                file.binary(),
                all_namespaces=self._all_namespaces,
                progress=lambda records: self._advance(
                    self._bytes_done + file.position, self._size, self._records + records
                ),
                **vars(self._workers),
            )
        except InputError as error:
            where = "" if str(error).startswith(file.name) else f"{file.name}: "
            rest = "" if file.name == self._last_name else "; the files after it were not read"
            raise InputError(f"{where}{error}{rest}") from None
        self._records += sum(vars(report).values())
        self._count(report)

    def _count(self, report: Imported) -> None:
        for effect, number in vars(report).items():
            vars(self._report)[effect] += number
