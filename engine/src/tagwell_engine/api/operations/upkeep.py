"""Keeping tags current and indexes sound."""

from collections.abc import Callable

from tagwell.contracts.reports import Checked, Retagged, Status
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.pipeline.executors import Executor, executor_for
from tagwell_engine.store import namespaces
from tagwell_engine.upkeep.adoption import adopt
from tagwell_engine.upkeep.retag import Retag
from tagwell_engine.upkeep.status import status
from tagwell_engine.writing.arguments import checked_flag


class UpkeepOperations(Operations):
    def status(self) -> Status:
        """How many records there are, and how current each plugin's tags are."""
        return status(self._storage, self.namespace, self._pipeline)

    def retag(
        self,
        *,
        force: bool = False,
        switch: bool = False,
        prune: bool = False,
        dry_run: bool = False,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Retagged:
        """Derive every stale or failed tag now, those of deferred plugins included.

        Args:
            force: Derive every tag again, even over a newer plugin's.
            switch: Make this profile the store's, even if it lacks some plugins or settings.
            prune: Switch, and drop the tags of the plugins that have left the profile.
            dry_run: Only report what would change.
            all_namespaces: Cover the whole store.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Called with the records done and their total.
        """
        for name, flag in {"force": force, "switch": switch, "prune": prune}.items():
            checked_flag(flag, name)
        if not dry_run:
            self._storage.require_writable()
            if force or switch or prune:
                chosen = self._runtime.chose_profile
                how = {"chosen": chosen, "force": force, "switch": switch or prune}
                adopt(self._storage, self._pipeline, **how)
        retag = Retag(self._storage, self._pipeline, self._covered(all_namespaces), force, dry_run)
        with (
            self._call("retag"),
            executor_for(self._pipeline, jobs, dask) as executor,
        ):
            report = retag.run(executor, progress)
            report.pruned = retag.prune() if prune else 0
        if report.left:
            self._worker.survey()
        return report

    def catch_up(self, seconds: float = 1.0) -> Retagged:
        """Derive some of the inline plugins' stale tags: for a process that ends soon.

        Args:
            seconds: About how long to spend.
        """
        self._storage.require_writable()
        with self._call("retag"):
            return Retag(self._storage, self._pipeline, [self.namespace]).run_briefly(seconds)

    def check(self, *, repair: bool = False, all_namespaces: bool = False) -> Checked:
        """Look for damage, and compare the indexes with the records.

        Args:
            repair: Build the indexes again.
            all_namespaces: Cover the whole store.
        """
        from tagwell_engine.upkeep.check import check

        report = check(self._storage, None if all_namespaces else self.namespace, repair=repair)
        if report.repaired:
            retag = Retag(self._storage, self._pipeline, self._covered(all_namespaces))
            retag.run(Executor(self._pipeline), deferred=False)
        return report

    def _covered(self, all_namespaces: bool) -> list[str]:
        if not all_namespaces:
            return [self.namespace]
        with self._storage.reading_store() as session:
            return [each.name for each in namespaces.all_namespaces(session)]
