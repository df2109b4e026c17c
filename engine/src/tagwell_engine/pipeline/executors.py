"""Where bulk derivation runs: in this process, on local processes or on a Dask cluster."""

import atexit
import gc
import os
import signal
import threading
from _thread import interrupt_main
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from tagwell.contracts.errors import InputError, PluginError, ProfileError
from tagwell.contracts.extras import install_advice
from tagwell.contracts.plugin import PluginVersion
from tagwell.pipeline.profile import Profile
from tagwell_engine.pipeline.pipeline import Job, Pipeline, Results

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Context = TypeVar("Context")

# Starting processes costs about as much as deriving this many records.
RECORDS_BEFORE_PROCESSES = 4000


class Pending(Protocol):
    def result(self) -> Results: ...


class Executor:
    """Runs jobs in this process. Subclasses run them elsewhere, `depth` at a time."""

    depth = 1

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def map(self, jobs: Iterable[tuple[Context, Job]]) -> Iterator[tuple[Context, Results]]:
        """Results in order. Only `depth` jobs are held at once, so memory stays flat."""
        running: deque[tuple[Context, Callable[[], Results]]] = deque()
        for context, job in jobs:
            running.append((context, self._start(job) if job.wanted else dict))
            while len(running) >= self.depth:
                done, result = running.popleft()
                yield done, result()
        for done, result in running:
            yield done, result()

    def _start(self, job: Job) -> Callable[[], Results]:
        return lambda: self._pipeline.run(job)

    def _remote_call(self, job: Job) -> Callable[[], Results]:
        """One opaque callable, so that Dask does not search every row for tasks of its own."""
        versions = [plugin.version for plugin in self._pipeline.plugins]
        profile = replace(self._pipeline.profile, trusted=True)
        return partial(run_in_worker, profile, versions, job)


class ProcessExecutor(Executor):
    """Starts its processes only once a job has proved large."""

    def __init__(self, pipeline: Pipeline, processes: int) -> None:
        super().__init__(pipeline)
        self._processes = processes
        self._records = 0
        self._pool: Any = None

    def _start(self, job: Job) -> Callable[[], Results]:
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        self._records += len(job.rows)
        if self._records <= RECORDS_BEFORE_PROCESSES:
            return super()._start(job)
        if self._pool is None:
            # A forked child would inherit open databases and other threads' locks.
            spawn = get_context("spawn")
            watched, held = spawn.Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(self._processes, spawn, _serve_parent, (watched,))
            self._resources.callback(watched.close)
            self._resources.callback(self._pool.shutdown, cancel_futures=True)
            self._resources.callback(held.close)
            self.depth = self._processes + 4  # Enough to keep them busy during a commit.
        died = PluginError("a worker process died; what was stored so far is kept")
        try:
            with _ctrl_c_held():
                pending = self._pool.submit(_unless_abandoned, self._remote_call(job))
        except BrokenExecutor:
            raise died from None
        return lambda: _wait(pending, BrokenExecutor, died)


class DaskExecutor(Executor):
    """The scheduler runs a lost worker's jobs again, so only this process writes to the store."""

    def __init__(self, pipeline: Pipeline, address: str) -> None:
        super().__init__(pipeline)
        try:
            import distributed
        except ImportError:
            raise PluginError(f"Dask is not installed; {install_advice('dask')}") from None
        connect: Any = distributed.Client
        self._lost = (distributed.KilledWorker, distributed.CancelledError, OSError)
        try:
            self._client = connect(address, timeout=10, set_as_default=False)
            self._resources.callback(self._client.close)
            self._client.wait_for_workers(1, timeout=30)
            refusals = self._client.run(self._remote_call(Job([], {})), on_error="return")
            for worker, refusal in refusals.items():
                if isinstance(refusal, Exception):
                    raise PluginError(f"the Dask worker at {worker} is refused: {refusal}")
        except (OSError, ValueError) as error:
            self._resources.close()
            raise PluginError(f"cannot use the Dask cluster at {address}: {error}") from None
        except PluginError:
            self._resources.close()
            raise
        self.depth = 2 * sum(self._client.nthreads().values()) + 1

    def _start(self, job: Job) -> Callable[[], Results]:
        pending = self._client.submit(self._remote_call(job), pure=False)
        lost = PluginError("the Dask cluster lost a job; what was stored so far is kept")
        return lambda: _wait(pending, self._lost, lost)


def executor_for(pipeline: Pipeline, jobs: int | None = 1, dask: str | None = None) -> Executor:
    """`jobs=None` means all cores."""
    if dask:
        return DaskExecutor(pipeline, dask)
    if jobs is None:
        jobs = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs!r}")
    return ProcessExecutor(pipeline, jobs) if jobs > 1 else Executor(pipeline)


def _wait(pending: Pending, trouble: Any, error: PluginError) -> Results:
    try:
        return pending.result()
    except trouble:
        raise error from None


_WORKER_PIPELINES: dict[str, Pipeline] = {}


def run_in_worker(profile: Profile, expected: list[PluginVersion], job: Job) -> Results:
    """Derive with this worker's own plugins, if they are the versions that will get the credit."""
    key = repr(profile.plugins)
    if key not in _WORKER_PIPELINES:
        try:
            _WORKER_PIPELINES[key] = Pipeline(profile)
        except ProfileError as error:
            raise PluginError(f"a worker cannot load the plugins: {error}") from None
    pipeline = _WORKER_PIPELINES[key]
    for plugin, wanted in zip(pipeline.plugins, expected, strict=True):
        if (own := plugin.version) != wanted:
            raise PluginError(
                f"a worker has {own.name} {own.version} ({own.fingerprint}) where this process has "
                f"{wanted.version} ({wanted.fingerprint}); install the same version on both"
            )
    return pipeline.run(job)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process that starts meanwhile inherits this, so Ctrl-C cannot break into its imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_abandoned = threading.Event()


def _unless_abandoned(call: Callable[[], Results]) -> Results:
    """Only a job is interrupted: a process that is cut off while it reports would hang the pool."""

    def give_up(*_: object) -> None:
        if _abandoned.is_set():
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, give_up)
    try:
        give_up()
        return call()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _serve_parent(pipe: "Connection") -> None:
    """Leave Ctrl-C to the parent. Drop work once it closes `pipe`, and end when it ends."""
    from multiprocessing import parent_process
    from multiprocessing.connection import wait

    def exit_with_parent() -> None:
        wait([pipe])
        _abandoned.set()
        interrupt_main()
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # The parent alone writes, so it is the bottleneck, and should never wait for a core.
    if hasattr(os, "nice"):
        os.nice(10)
    # Deriving makes many objects and almost no cycles, so collect seldom, and not at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
