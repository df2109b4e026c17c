"""Moving records in and out of a store as archives."""

import os
from collections.abc import Callable
from functools import partial
from typing import IO

from tagwell.contracts.reports import Exported, Imported
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.pipeline.executors import executor_for
from tagwell_engine.writing.arguments import checked_flag


class TransferOperations(Operations):
    def export(
        self,
        archive: str | os.PathLike[str] | IO[bytes],
        *,
        all_namespaces: bool = False,
        overwrite: bool = False,
    ) -> Exported:
        """Write records and their history, without tags, from one snapshot.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Cover the whole store.
            overwrite: Replace even a file that is no archive, or one that covers more than this.
        """
        from tagwell_engine.archive.export import export

        namespace = None if checked_flag(all_namespaces, "all_namespaces") else self.namespace
        overwrite = checked_flag(overwrite, "overwrite")
        return export(self._storage, namespace, archive, overwrite=overwrite)

    def restore(
        self,
        archive: str | os.PathLike[str] | IO[bytes],
        *,
        all_namespaces: bool = False,
        restore_purged: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Imported:
        """Restore an archive into this namespace, or merge it with what is here.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Put each record in the namespace that it was exported from.
            restore_purged: With `all_namespaces`, restore those that were erased, too.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Called with the number of records read so far.
        """
        from tagwell_engine.archive.restore import restore

        namespace = None if checked_flag(all_namespaces, "all_namespaces") else self.namespace
        asked = checked_flag(restore_purged, "restore_purged")
        writer_for = partial(self._writer, kind="bulk")
        with executor_for(self._pipeline, jobs, dask) as executor:
            return restore(
                archive,
                namespace,
                writer_for,
                executor,
                progress,
                self._storage,
                restore_purged=asked,
            )
