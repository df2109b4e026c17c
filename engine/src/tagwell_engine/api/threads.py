"""The threads that run an `AsyncStore`'s calls.

Unlike a ThreadPoolExecutor's, they do not keep the process alive, and one whose call is slow or
hung is replaced, so that no namespace can take them all.
"""

import asyncio
import contextvars
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

Result = TypeVar("Result")

# More threads only contend for the interpreter, and starve the one that has the write lock.
THREADS = 4
# A call that has run for this long no longer counts towards THREADS.
SLOW_SECONDS = 0.25
MOST_THREADS = 128
MOST_FOR_A_NAMESPACE = 16
# How long closing waits for calls that nobody awaits any more.
ABANDONED_SECONDS = 5.0


@dataclass(eq=False)
class _Job:
    call: Callable[[], Any]
    namespace: str | None
    future: Future[Any] = field(default_factory=Future)
    began: float = 0.0
    is_awaited: bool = True


class Threads:
    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._has_work = threading.Condition(self._lock)
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._by_namespace: Counter[str | None] = Counter()
        self._idle = 0
        self._closed = False

    async def run(self, call: Callable[[], Result], namespace: str | None) -> Result:
        context = contextvars.copy_context()
        job = _Job(lambda: context.run(call), namespace)
        loop = asyncio.get_running_loop()

        def offer() -> None:
            self._wake()
            # By then, a running call may have turned out to be slow.
            if job.is_awaited and not job.began:
                loop.call_later(SLOW_SECONDS, offer)

        with self._lock:
            self._waiting.append(job)
        offer()
        try:
            result: Result = await asyncio.wrap_future(job.future)
            return result
        finally:
            with self._lock:
                job.is_awaited = False
                if not job.began:
                    self._waiting.remove(job)

    def close(self) -> None:
        """Wait for the calls under way, and end the threads."""
        deadline = time.monotonic() + ABANDONED_SECONDS
        while jobs := [job for job in (*self._waiting, *self._running) if not job.future.done()]:
            if time.monotonic() > deadline and not any(job.is_awaited for job in jobs):
                break
            time.sleep(0.01)
        self.end()

    def end(self) -> None:
        """Let each thread end once it is idle."""
        with self._lock:
            self._closed = True
            self._has_work.notify_all()

    def _wake(self) -> None:
        with self._lock:
            if not self._next():
                return
            if self._idle:
                self._idle -= 1
                self._has_work.notify()
            else:
                job = self._take()
                threading.Thread(
                    target=self._serve, args=[job], name=self._name, daemon=True
                ).start()

    def _next(self) -> _Job | None:
        """The first job that may start now."""
        since = time.monotonic() - SLOW_SECONDS
        quick = sum(job.began > since for job in self._running)
        if quick >= THREADS or len(self._running) >= MOST_THREADS:
            return None
        free = (j for j in self._waiting if self._by_namespace[j.namespace] < MOST_FOR_A_NAMESPACE)
        return next(free, None)

    def _take(self) -> _Job | None:
        if job := self._next():
            job.began = time.monotonic()
            self._waiting.remove(job)
            self._running.append(job)
            self._by_namespace[job.namespace] += 1
        return job

    def _serve(self, job: _Job | None) -> None:
        while job:
            if job.future.set_running_or_notify_cancel():
                try:
                    job.future.set_result(job.call())
                except BaseException as error:
                    job.future.set_exception(error)
            with self._lock:
                self._running.remove(job)
                self._by_namespace -= Counter([job.namespace])
                while not ((job := self._take()) or self._closed or self._idle >= THREADS):
                    self._idle += 1
                    self._has_work.wait()
