"""Importing files with progress and a report, and exporting."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

import tagwell
from tagwell_server.explorer.pages import CurrentView, View
from tagwell_server.http.downloads import archive_of
from tagwell_server.http.errors import refusal_for
from tagwell_server.http.limits import UPLOAD_BYTES

PROGRESS_SECONDS = 0.3

router = APIRouter()


@dataclass
class Import:
    """One file's import. It has ended once it has a `report` or an `error`."""

    name: str
    fraction: float = 0
    records: int = 0
    report: tagwell.ImportReport | None = None
    error: str | None = None


@router.get("/import")
def import_form(view: CurrentView) -> Response:
    return view.render("transfer.html", limit=UPLOAD_BYTES)


@router.post("/import")
def import_files(
    view: CurrentView,
    files: list[UploadFile],
    split: Annotated[bool, Form()] = False,
    keep_columns: Annotated[bool, Form()] = False,
) -> Response:
    """Progress is streamed in this reply, because a later request might reach another worker."""
    options = tagwell.ImportOptions(split=split or None, extra="keep" if keep_columns else None)
    steps = (step for file in files for step in _steps(view, file, options))
    return view.stream("transfer.html", limit=UPLOAD_BYTES, steps=steps)


@router.get("/export")
def export(view: CurrentView) -> Response:
    return archive_of(view.memory)


def _steps(view: View, file: UploadFile, options: tagwell.ImportOptions) -> Iterator[Import]:
    """The import's state a few times a second, until it has ended."""
    state = Import(file.filename or "upload")

    def note(done: int, total: int | None, records: int) -> None:
        state.fraction, state.records = done / total if total else 0, records

    thread = ThreadPoolExecutor(1, "tagwell-import")
    job = thread.submit(
        view.memory.import_files, file.file, name=state.name, progress=note, **options
    )
    thread.shutdown(wait=False)
    yield state
    while not wait([job], PROGRESS_SECONDS).done:
        yield state
    try:
        state.report = job.result()
    except tagwell.TagwellError as error:
        state.error = refusal_for(error, view.token).message
    yield state
