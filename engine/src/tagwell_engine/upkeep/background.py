"""The background worker, which re-derives stale tags: a short step for each namespace in turn.

An idle worker sends no query. It looks for work when the store opens, when this process uses the
store, when a failure is due to be retried, and when another process has written to a SQLite file.
"""

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence

from tagwell.pipeline.host import LoadedPlugin
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.store.databases.pool import after_fork
from tagwell_engine.store.indexes.derivations import namespaces_behind
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.storage import Storage
from tagwell_engine.upkeep.sweep import Redone, Sweep
from tagwell_engine.writing.traffic import Traffic

POLL_SECONDS = 1.0
# Calls prompt a look for other processes' writes at most this often.
SURVEY_SECONDS = 10.0
STEP_SECONDS = 0.03
CLOSING_SECONDS = 0.5

log = logging.getLogger("tagwell")


class Worker:
    """One thread for the inline plugins, and one for each deferred plugin, since that may hang."""

    def __init__(self, storage: Storage, pipeline: Pipeline, traffic: Traffic) -> None:
        self.traffic = traffic
        self.storage = storage
        self.pipeline = pipeline
        self.only: Collection[str] | None = None
        self.stopped = threading.Event()
        self._lanes: list[_Lane] = []
        self._last_survey = time.monotonic()
        self._pid = os.getpid()
        after_fork(self._renew_events)

    def _renew_events(self) -> None:
        """One of the parent's threads may have held an event's lock."""
        if not self.stopped.is_set():
            self.stopped = threading.Event()
        for lane in self._lanes:
            lane.woken = threading.Event()

    def start(self, only: Collection[str] | None) -> None:
        """Serve the namespaces in `only`, or all of them."""
        self.only, self._pid = only, os.getpid()
        self._lanes = [_Lane(self, plugins) for plugins in self.pipeline.groups if plugins]
        for lane in self._lanes:
            lane.start()

    def stop(self) -> None:
        self.stopped.set()
        deadline = time.monotonic() + CLOSING_SECONDS
        for lane in self._lanes:
            lane.woken.set()
        for lane in self._lanes:
            if lane is not threading.current_thread():
                lane.join(max(0, deadline - time.monotonic()))

    def survey(self) -> None:
        """Look for stale tags in every namespace."""
        self._last_survey = time.monotonic()
        if self._lanes and self._pid != os.getpid():  # Threads do not survive a fork.
            self.start(self.only)
        for lane in self._lanes:
            lane.survey_at = 0
            lane.woken.set()

    def notify(self, namespace: str, failures: bool) -> None:
        """Note a write. It leaves work for deferred plugins, and for inline ones that failed."""
        for lane in self._lanes:
            if failures or lane.plugins[0].deferred:
                lane.written.add(namespace)
                lane.woken.set()

    def survey_if_due(self) -> None:
        if self._lanes and (
            time.monotonic() - self._last_survey > SURVEY_SECONDS or self._pid != os.getpid()
        ):
            self.survey()


class _Lane(threading.Thread):
    """Takes turns among the namespaces in which some plugins have work."""

    def __init__(self, worker: Worker, plugins: Sequence[LoadedPlugin]) -> None:
        # A daemon, so that a plugin that hangs cannot keep the process alive.
        super().__init__(name="tagwell-retag", daemon=True)
        self.plugins = plugins
        self.woken = threading.Event()
        self.written: set[str] = set()
        """Namespaces that need a sweep, besides any that they have under way."""
        self.survey_at = 0.0
        self._worker = worker
        self._sweeps: dict[str, Iterator[list[Redone]]] = {}
        self._file_states: deque[object] = deque(maxlen=3)
        self._poll_at = 0.0

    def run(self) -> None:
        complaint = None
        while not self._worker.stopped.is_set():
            self.woken.clear()
            try:
                self._find_work()
                if not self._sweeps:
                    self.woken.wait(POLL_SECONDS)
                elif self._worker.traffic.wait_for_lull(self._worker.stopped):
                    self._step()
            except Exception as error:  # A damaged index, say, which a repair can mend meanwhile.
                if str(error) != complaint and not self._worker.stopped.is_set():
                    log.warning("re-tagging has paused, and will go on: %s", error)
                complaint, self.survey_at = str(error), 0
                self._worker.stopped.wait(POLL_SECONDS)

    def _find_work(self) -> None:
        worker = self._worker
        if self._file_has_changed() or time.time() >= self.survey_at:
            self.survey_at = math.inf
            with worker.storage.reading_store() as session:
                registry = Registry(session)
                for plugin in self.plugins:
                    if registry.leading(plugin.version):
                        taggers = registry.equivalents(plugin.version)
                        self.written.update(namespaces_behind(session, taggers))
        for name in sorted(self.written.copy() - self._sweeps.keys()):
            self.written.discard(name)
            if worker.only is None or name in worker.only:
                self._sweeps[name] = self._sweep(name)

    def _file_has_changed(self) -> bool:
        if time.monotonic() < self._poll_at:
            return False
        self._poll_at = time.monotonic() + POLL_SECONDS
        # A commit shows in the file just before it can be read, so a change counts for two polls.
        self._file_states.append(self._worker.storage.file_state())
        return len(set(self._file_states)) > 1

    def _step(self) -> None:
        name = next(iter(self._sweeps))
        sweep = self._sweeps.pop(name)
        if (step := next(sweep, None)) is not None:
            self._sweeps[name] = sweep
            for failure in [each for each in step if isinstance(each.new, str)][:1]:
                log.warning(
                    "plugin %r failed on the record %r: %s",
                    *(failure.plugin, failure.record_id, failure.new),
                    extra={"namespace": name},
                )

    def _sweep(self, name: str) -> Iterator[list[Redone]]:
        worker = self._worker
        sweep = Sweep(worker.storage, worker.pipeline, name, self.plugins, STEP_SECONDS)
        yield from sweep.steps(Executor(worker.pipeline))
        with worker.storage.reading(name) as tables:
            taggers = [n for v in sweep.versions(tables) for n in tables.registry.equivalents(v)]
            if retry_at := tables.derivations.next_retry(taggers):
                due = max(retry_at / 1e6, time.time() + POLL_SECONDS)
                self.survey_at = min(self.survey_at, due)
