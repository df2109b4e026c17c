"""`Memory`: one namespace of a store. Most of its methods are in `operations/`."""

from typing import Self

from tagwell.contracts.reports import Migrated
from tagwell_engine.api.operations.contexts import ContextOperations
from tagwell_engine.api.operations.files import FileOperations
from tagwell_engine.api.operations.listing import ListingOperations
from tagwell_engine.api.operations.records import RecordOperations
from tagwell_engine.api.operations.transfer import TransferOperations
from tagwell_engine.api.operations.upkeep import UpkeepOperations
from tagwell_engine.graph.operators import Graph


class Memory(
    RecordOperations,
    ContextOperations,
    ListingOperations,
    UpkeepOperations,
    TransferOperations,
    FileOperations,
):
    """One namespace of a store, from `Store.namespace` or `tagwell.open`. Threads may share it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.namespace!r} in {self.store.label}>"

    def close(self) -> None:
        """Close the store if it came from `tagwell.open`. A shared `Store` stays open."""
        if self._owns_store:
            self.store.close()

    @property
    def graph(self) -> Graph:
        """The cue-tag-content graph of this namespace."""
        return Graph(self._storage, self.namespace, self._pipeline, self.search)

    @property
    def migrated(self) -> Migrated | None:
        """What opening did to a store of an older format, if it was one."""
        return self.store.migrated
