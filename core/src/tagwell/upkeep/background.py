"""Re-tagging in the background, giving way to the calls that somebody is waiting for."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tagwell.pipeline.executors import Executor
from tagwell.pipeline.host import LoadedPlugin
from tagwell.pipeline.pipeline import Pipeline
from tagwell.store.namespaces import all_namespaces
from tagwell.store.registry import Registry
from tagwell.store.storage import Storage
from tagwell.upkeep.sweep import ANY_TIME, Sweep, count_wanting, groups

POLL_SECONDS = 1.0
STEP_SECONDS = 0.03
# Threads share one interpreter, so a step waits for a lull in calls, though not for ever.
LULL_SECONDS = 0.005
LONGEST_WAIT_SECONDS = 0.25
CLOSING_SECONDS = 0.5

log = logging.getLogger("tagwell")


class Background:
    def __init__(
        self, store: Storage, pipeline: Pipeline, first_namespace: str, *, others: bool = True
    ) -> None:
        self._store = store
        self._pipeline = pipeline
        self._first_namespace = first_namespace
        self._others = others
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []
        self._wakers: list[threading.Event] = []
        self._calls: list[bool] = []
        self._last_call = 0.0

    def start(self) -> None:
        for plugins in filter(None, groups(self._pipeline)):
            waker = threading.Event()
            if plugins[0].deferred:
                self._wakers.append(waker)
            # A daemon, so that a plugin that hangs cannot keep the process alive.
            thread = threading.Thread(
                target=self._serve, args=(plugins, waker), name="tagwell-retag", daemon=True
            )
            self._threads.append(thread)
            thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self.wake()
        deadline = time.monotonic() + CLOSING_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def wake(self) -> None:
        """Tell the deferred plugins that there are new records."""
        for waker in self._wakers:
            waker.set()

    @contextmanager
    def giving_way(self, *, wholly: bool = False) -> Iterator[None]:
        """Mark a foreground call. `wholly` is for one that does this same work itself."""
        self._calls.append(wholly)
        try:
            yield
        finally:
            self._last_call = time.monotonic()
            self._calls.remove(wholly)

    def _serve(self, plugins: Sequence[LoadedPlugin], waker: threading.Event) -> None:
        finished: dict[str, object] = {}
        complaint = None
        while self._wait_for_turn():
            waker.clear()
            try:
                self._catch_up(plugins, finished)
                complaint = None
            except Exception as error:  # A damaged index, say, which a repair can mend meanwhile.
                if str(error) != complaint and not self._stopped.is_set():
                    log.warning("re-tagging has paused, and will go on: %s", error)
                complaint = str(error)
            (waker if plugins[0].deferred else self._stopped).wait(POLL_SECONDS)

    def _catch_up(self, plugins: Sequence[LoadedPlugin], finished: dict[str, object]) -> None:
        """`finished` notes the state in which each namespace was last found to need nothing."""
        with self._store.surveying() as session:
            registry = Registry(session)
            versions = [plugin.version for plugin in plugins if registry.leading(plugin.version)]
            namespaces = all_namespaces(session) if versions else []
        if not self._others:
            namespaces = [each for each in namespaces if each.name == self._first_namespace]
        namespaces.sort(key=lambda namespace: namespace.name != self._first_namespace)
        for namespace in namespaces:
            state = namespace.stamp, versions
            if finished.get(namespace.name) == state:
                continue
            sweep = Sweep(self._store, namespace.name, plugins, STEP_SECONDS)
            for step in sweep.steps(Executor(self._pipeline)):
                for failure in [each for each in step if isinstance(each.new, str)][:1]:
                    log.warning(
                        "plugin %r failed on the record %r: %s",
                        *(failure.plugin, failure.record_id, failure.new),
                        extra={"namespace": namespace.name},
                    )
                if not self._wait_for_turn():
                    return
            with self._store.reading(namespace.name) as tables:
                if not count_wanting(tables, versions, ANY_TIME):
                    finished[namespace.name] = state

    def _wait_for_turn(self) -> bool:
        """False once stopped."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        # Even when idle here, pause long enough for another process to take the write lock.
        while not self._stopped.wait(LULL_SECONDS):
            now = time.monotonic()
            lull = not self._calls and now - self._last_call >= LULL_SECONDS
            if lull or (now >= deadline and True not in self._calls):
                return True
        return False
