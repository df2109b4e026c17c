"""What all operations share: the namespace, and the ways to write to it and search it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tagwell.contracts.filters import Filters
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.state import State
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.writer import Writer

if TYPE_CHECKING:
    from tagwell_engine.api.store import Store


class Operations:
    def __init__(self, store: "Store", namespace: str, *, owns_store: bool = False) -> None:
        self.store = store
        self.namespace = namespace
        self._owns_store = owns_store
        self._storage, self._pipeline, self._worker = store._storage, store._pipeline, store._worker

    def state(self, scope: str) -> State:
        """Your own bookkeeping for this namespace.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return State(self._storage, self.namespace, scope, owner=self)

    @contextmanager
    def _writer(self, namespace: str | None = None) -> Iterator[Writer]:
        with self._worker.giving_way():
            name = namespace or self.namespace
            yield Writer(self._storage, name, self._pipeline, self._worker.notify)

    @contextmanager
    def _searching(self) -> Iterator[tuple[Tables, IndexView]]:
        with (
            self._worker.giving_way(),
            self._storage.searching(self.namespace, self._pipeline.names) as snapshot,
        ):
            yield snapshot

    def _filter(self, filters: Filters) -> RecordFilter:
        return RecordFilter.of(filters, self._pipeline.parser)
