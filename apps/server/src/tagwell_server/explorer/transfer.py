"""The pages for importing files and exporting an archive."""

import asyncio
import zoneinfo
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from pydantic import FiniteFloat, TypeAdapter
from starlette.datastructures import FormData, UploadFile

import tagwell
from tagwell_server.explorer import imports
from tagwell_server.explorer.imports import Job, Jobs, Runner
from tagwell_server.explorer.pages import CurrentView, View
from tagwell_server.explorer.uploads import Choices, Upload
from tagwell_server.http.access import authorize
from tagwell_server.http.downloads import archive_of
from tagwell_server.http.limits import BODY_BYTES
from tagwell_server.http.scheduling import Lane, Scheduler

MOST_FILES = 50_000
# The choices that the upload form itself has.
ON_UPLOAD = {"split", "extra"}
SECONDS = TypeAdapter(list[FiniteFloat])

router = APIRouter(lifespan=imports.lifespan)
# These can take minutes, so they do not queue with the pages.
bulk_router = APIRouter()


@router.get("/import")
def import_page(view: CurrentView) -> Response:
    jobs = Jobs(view.memory)
    latest = jobs.latest()
    return view.render(
        "transfer.html",
        jobs=latest,
        replaced={job.id: jobs.replaced_by(job) for job in latest},
        choices=latest[0].choices if latest else Choices(),
    )


@bulk_router.post("/import")
async def upload(view: CurrentView) -> Response:
    runner: Runner = view.request.state.imports
    async with view.request.form(max_files=MOST_FILES, max_part_size=BODY_BYTES) as form:
        job, should_ask = await asyncio.to_thread(_receive, view, form, runner.new_path())
    if should_ask:
        return view.redirect(f"/import/choices/{job.id}")
    await runner.start(view, job.id, job.choices)
    return view.redirect("/import")


@router.get("/import/choices/{id}")
def choices_page(view: CurrentView, id: str, choices: Annotated[Choices, Query()]) -> Response:
    authorize(view.request, view.namespace, write=True)
    job, shown = _uploaded(view, id), dict[str, Any]()
    if view.request.query_params.keys() <= {"namespace"}:
        choices = _likely_choices(view, job)
    with view.showing_problems():
        shown["preview"] = job.upload.preview(choices)
    columns = job.upload.columns(choices.encoding)
    return view.render(
        "choices.html", job=job, choices=choices, columns=columns, zones=_zones(), **shown
    )


@router.post("/import/choices/{id}")
async def start(view: CurrentView, id: str, choices: Annotated[Choices, Form()]) -> Response:
    await view.request.state.imports.start(view, id, choices)
    return view.redirect("/import")


@router.post("/import/dismiss")
def dismiss(view: CurrentView, id: Annotated[str, Form()]) -> Response:
    jobs = Jobs(view.memory)
    if job := jobs.get(id):
        jobs.dismiss(job)
    return view.redirect("/import")


@bulk_router.get("/export")
async def export(view: CurrentView) -> Response:
    scheduler: Scheduler = view.request.state.scheduler
    return await scheduler.run(view.namespace, Lane.BULK, lambda: archive_of(view.memory))


def _receive(view: View, form: FormData, path: Path) -> tuple[Job, bool]:
    """The upload's job, and whether to show a preview before it starts."""
    files = [
        each for each in form.getlist("files") if isinstance(each, UploadFile) and each.filename
    ]
    if not files:
        raise tagwell.InputError("choose a file or a folder to import")
    try:
        modified = SECONDS.validate_json(str(form.get("modified", "[]")))
    except ValueError:
        raise tagwell.InputError("modified must be a JSON list of times in seconds") from None
    jobs, received = Jobs(view.memory), Upload.save(files, modified, path)
    choices = Choices(
        split="split" in form, extra="keep" if "extra" in form else "", timezone=view.zone.key
    )
    # A newer copy of a file is read as the last one was, once the preview has been seen.
    namesake = next((job for job in jobs.latest() if job.upload.name == received.name), None)
    earlier = namesake.choices.for_another_upload() if namesake else choices
    has_own = earlier.model_dump(exclude=ON_UPLOAD) != choices.model_dump(exclude=ON_UPLOAD)
    job = Job(upload=received, choices=earlier if has_own else choices)
    jobs.add(job)
    return job, has_own or "preview" in form


def _uploaded(view: View, id: str) -> Job:
    job = Jobs(view.memory).get(id)
    if not (job and job.upload.path.exists()):
        raise tagwell.NotFoundError("that upload is no longer on the server; send the file again")
    return job


def _likely_choices(view: View, job: Job) -> Choices:
    """Its own or, if those fail, the latest of another import's that read it with no refusal."""
    others = (each.choices.for_another_upload() for each in Jobs(view.memory).latest())
    candidates = {each.model_dump_json(): each for each in (job.choices, *others)}
    for choices in candidates.values():
        with suppress(tagwell.InputError):
            if job.upload.preview(choices).is_clean:
                return choices
    return job.choices


@cache
def _zones() -> list[str]:
    return sorted(zoneinfo.available_timezones())
