"""The methods of `Memory` that look after a store."""

import os
from collections.abc import Callable
from typing import IO

from tagwell.archive.export import export, replacing
from tagwell.contracts.paths import expanded
from tagwell.contracts.reports import Checked, Exported, Retagged, Status
from tagwell.memory.opened import Opened
from tagwell.pipeline.executors import Executor, executor_for
from tagwell.store.namespaces import all_namespaces
from tagwell.upkeep.adoption import adopt
from tagwell.upkeep.retag import Retag
from tagwell.upkeep.status import check, status


class Upkeep(Opened):
    def status(self) -> Status:
        """How many records there are, and how current each plugin's tags are."""
        return status(self._store, self.namespace, self._pipeline)

    def namespaces(self) -> dict[str, int]:
        """Each namespace of the store, with its number of records."""
        with self._store.surveying() as session:
            return {namespace.name: namespace.records for namespace in all_namespaces(session)}

    def retag(
        self,
        *,
        force: bool = False,
        prune: bool = False,
        dry_run: bool = False,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Retagged:
        """Derive every stale or failed tag now, those of deferred plugins included.

        `force` derives all again, even over a newer plugin's. `prune` drops the tags of plugins
        that have left the profile. `progress` is given the records done and their total.
        """
        if not dry_run:
            self._store.require_writable()
            if force:
                adopt(self._store, self._pipeline, chosen=self._chose_profile, force=True)
        retag = Retag(self._store, self._pipeline, self._chosen(all_namespaces), force, dry_run)
        with (
            self._background.giving_way(wholly=True),
            executor_for(self._pipeline, jobs, dask) as executor,
        ):
            report = retag.run(executor, progress)
            report.pruned = retag.prune() if prune else 0
        return report

    def catch_up(self, seconds: float = 1.0) -> Retagged:
        """Spend about this long on inline plugins' stale tags: for a process that ends soon."""
        self._store.require_writable()
        with self._background.giving_way(wholly=True):
            return Retag(self._store, self._pipeline, [self.namespace]).run_briefly(seconds)

    def check(self, *, repair: bool = False, all_namespaces: bool = False) -> Checked:
        """Compare the indexes with the records. `repair` builds them again."""
        names = self._chosen(all_namespaces)
        report = check(self._store, names, repair=repair)
        if repair:
            Retag(self._store, self._pipeline, names).run(Executor(self._pipeline), deferred=False)
        return report

    def export(
        self, archive: str | os.PathLike[str] | IO[bytes], *, all_namespaces: bool = False
    ) -> Exported:
        """Write records and their history, without tags, from one snapshot."""
        namespace = None if all_namespaces else self.namespace
        if not isinstance(archive, str | os.PathLike):
            return export(self._store, namespace, archive)
        with replacing(expanded(archive), self._store) as file:
            return export(self._store, namespace, file)

    def _chosen(self, every: bool) -> list[str]:
        return [name for name in self.namespaces() if every or name == self.namespace]
