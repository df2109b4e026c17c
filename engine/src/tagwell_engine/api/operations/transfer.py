"""Moving records in and out of a store as archives."""

import os
from collections.abc import Callable
from typing import IO

from tagwell.contracts.reports import Exported, Imported
from tagwell.pipeline.executors import executor_for
from tagwell_engine.api.operations.base import Operations


class TransferOperations(Operations):
    def export(
        self, archive: str | os.PathLike[str] | IO[bytes], *, all_namespaces: bool = False
    ) -> Exported:
        """Write records and their history, without tags, from one snapshot.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Cover the whole store.
        """
        from tagwell_engine.archive.export import export

        return export(self._storage, None if all_namespaces else self.namespace, archive)

    def restore(
        self,
        archive: str | os.PathLike[str] | IO[bytes],
        *,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Imported:
        """Restore an archive into this namespace, or merge it with what is here.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Put each record in the namespace that it was exported from.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Called with the number of records read so far.
        """
        from tagwell_engine.archive.restore import restore

        namespace = None if all_namespaces else self.namespace
        with executor_for(self._pipeline, jobs, dask) as executor:
            return restore(archive, namespace, self._writer, executor, progress)
