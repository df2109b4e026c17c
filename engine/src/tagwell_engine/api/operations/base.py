"""What all operations share: the namespace, and the ways to write to it and search it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tagwell.contracts.filters import Filters
from tagwell_engine.api.runtime import Runtime
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.state import State
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.traffic import Kind
from tagwell_engine.writing.writer import Writer


class Operations:
    def __init__(self, runtime: Runtime, namespace: str) -> None:
        self.namespace = namespace
        self._runtime = runtime
        self._storage, self._pipeline = runtime.storage, runtime.pipeline
        self._worker = runtime.worker

    def state(self, scope: str) -> State:
        """Your own bookkeeping for this namespace.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return State(self._storage, self.namespace, scope, owner=self)

    def _call(self, kind: Kind = "short") -> AbstractContextManager[None]:
        """Mark a call as under way, so that bulk and background work pause for it."""
        self._worker.survey_if_due()
        return self._runtime.traffic.call(kind)

    @contextmanager
    def _writer(self, namespace: str | None = None, kind: Kind = "short") -> Iterator[Writer]:
        name, traffic = namespace or self.namespace, self._runtime.traffic
        with self._call(kind):
            yield Writer(self._storage, name, self._pipeline, traffic, self._worker.notify)

    @contextmanager
    def _searching(self, namespace: str | None = None) -> Iterator[tuple[Tables, IndexView]]:
        name = namespace or self.namespace
        with self._call():
            with self._storage.searching(name, self._pipeline.names) as snapshot:
                yield snapshot
            self._runtime.drift.check(name)

    def _filter(self, filters: Filters) -> RecordFilter:
        return RecordFilter.of(filters, self._pipeline.parser)
