"""Imports that go on by themselves. Their progress is in the store, where any worker sees it."""

import asyncio
import secrets
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field

import tagwell
from tagwell_server.explorer.pages import View
from tagwell_server.explorer.uploads import OFFERED, Choices, Upload
from tagwell_server.http.errors import log, refusal_for
from tagwell_server.http.scheduling import Lane

PROGRESS_SECONDS = 1
# An import that has not reported for this long went down with its process.
SILENT_SECONDS = 120
# How long an upload stays on disk, to be read again with other choices.
UPLOAD_KEPT_SECONDS = 3600
STOPPING_SECONDS = 10
JOBS_KEPT = 10
# The most problems, replaced records and skipped files that a report names.
NAMED = 50
STOPPED = "the server stopped before this import had ended; import it again to add the rest"


class Job(BaseModel):
    """One upload, and what has become of it."""

    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    upload: Upload
    choices: Choices
    status: Literal["waiting", "running", "ended"] = "waiting"
    started_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    reported_at: float = 0
    fraction: float = 0
    records: int = 0
    report: tagwell.ImportReport | None = None
    error: str | None = None

    @property
    def needs_choices(self) -> bool:
        """Whether it has yet to start, or other choices might get more of it in."""
        problems = self.report.problems if self.report else []
        return self.status == "waiting" or any(OFFERED & {*each.options} for each in problems)


class Jobs:
    """A namespace's latest imports."""

    def __init__(self, memory: tagwell.Memory) -> None:
        self._memory = memory
        self._ids = memory.state("explorer.imports")
        # Keyed by the record's id, so that purging a record also takes its name out of the report.
        self._replaced = memory.state("explorer.replaced")

    def latest(self) -> list[Job]:
        entries = (self._entry(each).items() for each in self._ids)
        jobs = [Job.model_validate(entry[-1][1]) for entry in entries if entry]
        for job in jobs:
            if job.status == "running" and time.time() - job.reported_at > SILENT_SECONDS:
                job.status, job.error = "ended", STOPPED
        return sorted(jobs, key=lambda job: job.started_at, reverse=True)

    def get(self, id: str) -> Job | None:
        return next((job for job in self.latest() if job.id == id), None)

    def replaced_by(self, job: Job) -> list[str]:
        return [record for record, job_id in self._replaced.items() if job_id == job.id]

    def save(self, job: Job) -> None:
        job.reported_at = time.time()
        if job.report and job.report.replaced:
            self._replaced.update(dict.fromkeys(job.report.replaced[:NAMED], job.id))
            job.report.replaced = []
        entry = self._entry(job.id)
        # Under the id of the note that it makes, or of its first part, it is purged with that note.
        name = job.upload.name[: tagwell.limits.NAME_LENGTH - 2]
        key = min(self._memory.existing([f"{name}#1"]), default=name)
        entry[key] = job.model_dump(mode="json")
        if outdated := entry.keys() - {key}:
            entry.discard(outdated)

    def add(self, job: Job) -> None:
        for old in self.latest()[JOBS_KEPT - 1 :]:
            self.dismiss(old)
        self._ids.discard([each for each in self._ids if not self._entry(each)])
        self.save(job)
        self._ids[job.id] = True

    def restart(self, id: str, choices: Choices) -> Job | None:
        """The job afresh and marked as running, if it can be run."""
        old = self.get(id)
        if not old or old.status == "running" or not old.upload.path.exists():
            return None
        self.save(job := Job(id=id, upload=old.upload, choices=choices, status="running"))
        return job

    def dismiss(self, job: Job) -> None:
        if job.status != "running":
            job.upload.remove()
            self._replaced.discard(self.replaced_by(job))
            self._entry(job.id).clear()
            self._ids.discard([job.id])

    def _entry(self, id: str) -> tagwell.State:
        return self._memory.state(f"explorer.import.{id}")


class Stopping(Exception):
    """Ends an import between two records."""


class Import:
    """One run of a job."""

    def __init__(self, view: View, job: Job) -> None:
        self._view, self._job, self._jobs = view, job, Jobs(view.memory)
        self.stopping = threading.Event()

    async def run(self) -> None:
        job, scheduler = self._job, self._view.request.state.scheduler
        work = asyncio.ensure_future(scheduler.run(self._view.namespace, Lane.BULK, self._import))
        while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
            await asyncio.to_thread(self._report)
        try:
            job.report = work.result()
        except Stopping:
            job.error = STOPPED
        except Exception as error:
            job.error = refusal_for(error, self._view.token).message
        job.status = "ended"
        if not (job.needs_choices or job.error):
            job.upload.remove()
        await asyncio.to_thread(self._report)

    def _import(self) -> tagwell.ImportReport:
        job = self._job

        def progress(done: int, total: int | None, records: int) -> None:
            if self.stopping.is_set():
                raise Stopping
            job.fraction, job.records = done / total if total else 0, records

        self._report()
        progress(0, None, 0)
        with job.upload.open() as file:
            report = self._view.memory.import_files(
                file, progress=progress, **job.choices.options()
            )
        report.problems = sorted(report.problems, key=lambda each: not each.refused)[:NAMED]
        report.skipped_files = {why: paths[:NAMED] for why, paths in report.skipped_files.items()}
        return report

    def _report(self) -> None:
        try:
            if self._jobs.get(self._job.id):
                self._jobs.save(self._job)
            else:
                # The namespace has been erased, and going on would bring it back.
                self.stopping.set()
                self._job.upload.remove()
        except tagwell.TagwellError as error:
            log.warning("an import's progress was not saved: %s", error)


class Runner:
    """This process's uploads and running imports."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running: dict[asyncio.Task[None], Import] = {}
        self._starting = WeakValueDictionary[str, asyncio.Lock]()

    def new_path(self) -> Path:
        """A place for an upload, which is cleared after a while."""
        path = self._folder / secrets.token_hex(8)
        clear = partial(path.unlink, missing_ok=True)
        asyncio.get_running_loop().call_later(UPLOAD_KEPT_SECONDS, clear)
        return path

    async def start(self, view: View, id: str, choices: Choices) -> None:
        """Does nothing if the job is running already, as after a double click, or is gone."""
        async with self._starting.setdefault(id, asyncio.Lock()):
            job = await asyncio.to_thread(Jobs(view.memory).restart, id, choices)
        if job:
            run = Import(view, job)
            self._running[task := asyncio.create_task(run.run())] = run
            task.add_done_callback(self._running.pop)

    async def stop(self) -> None:
        for run in self._running.values():
            run.stopping.set()
        if self._running:
            await asyncio.wait(self._running, timeout=STOPPING_SECONDS)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[dict[str, Runner]]:
    with tempfile.TemporaryDirectory(prefix="tagwell-uploads-") as folder:
        runner = Runner(Path(folder))
        try:
            yield {"imports": runner}
        finally:
            await runner.stop()
