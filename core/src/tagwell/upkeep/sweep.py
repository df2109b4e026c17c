"""One pass over a namespace, newest records first, deriving what some plugins have yet to tag.

Nothing records the pass's progress but the derivations themselves, so a kill loses one batch.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.times import now, to_micros
from tagwell.pipeline.executors import Executor
from tagwell.pipeline.host import LoadedPlugin
from tagwell.pipeline.pipeline import Job, Pipeline, Results
from tagwell.store.changes import Changes
from tagwell.store.records import BATCH_RECORDS, Live
from tagwell.store.registry import Tagger
from tagwell.store.storage import Storage
from tagwell.store.tables import Tables
from tagwell.upkeep.adoption import outranked

DOCS_PER_SCAN = 10_000
# A deferred plugin is usually slow because it waits, and waits as well for several records.
SMALLEST_DEFERRED_BATCH = 8
ANY_TIME = 2**62


class Redone(NamedTuple):
    """One plugin's new outcome for one record, beside the tags that it had."""

    doc: int
    record_id: str
    plugin: str
    old: bytes
    new: Outcome


def groups(pipeline: Pipeline) -> list[list[LoadedPlugin]]:
    """Inline plugins are swept together; each deferred one alone, so that it delays no other."""
    return [pipeline.inline, *([plugin] for plugin in pipeline.plugins if plugin.deferred)]


def count_wanting(tables: Tables, versions: Sequence[PluginVersion], due_at: int) -> int:
    """The records left for the plugin that has most left, without failures not yet due."""
    tallies, counts = tables.derivations.tallies(), [0]
    for maker in map(tables.registry.find, versions):
        wanting = tables.namespace.records - (tallies[maker.number] if maker else 0)
        if wanting and maker:
            wanting -= tables.derivations.count_failed(maker, due_at)
        counts.append(wanting)
    return max(counts)


@dataclass
class Sweep:
    store: Storage
    namespace: str
    plugins: Sequence[LoadedPlugin]
    step_seconds: float
    """Batches grow or shrink to take about this long."""
    due_at: int = field(default_factory=lambda: to_micros(now()))
    force: bool = False
    dry_run: bool = False

    def versions(self, tables: Tables) -> list[PluginVersion]:
        """Those of the plugins that may re-derive now."""
        versions = [plugin.version for plugin in self.plugins]
        if self.dry_run:
            return [v for v in versions if self.force or not outranked(tables.registry, v)]
        return [version for version in versions if tables.registry.leading(version)]

    def size(self, tables: Tables) -> int:
        versions = self.versions(tables)
        if self.force and versions:
            return tables.namespace.records
        return count_wanting(tables, versions, self.due_at)

    def steps(self, executor: Executor) -> Iterator[list[Redone]]:
        """Commit a batch for each step. The caller may pause or stop between steps."""
        smallest = SMALLEST_DEFERRED_BATCH if any(p.deferred for p in self.plugins) else 1
        self._batch_size = smallest
        started = time.monotonic()
        for (batch, job), results in executor.map(self._jobs()):
            redone = self._settle(batch, job, results) if results else []
            if batch:
                fitting = len(batch) * self.step_seconds / max(time.monotonic() - started, 1e-6)
                self._batch_size = max(smallest, min(int(fitting), 8 * len(batch), BATCH_RECORDS))
            yield redone
            started = time.monotonic()

    def _jobs(self) -> Iterator[tuple[tuple[list[Live], Job], Job]]:
        below = None
        while below != 0:
            with self.store.reading(self.namespace) as tables:
                if not (left := self.size(tables)):
                    return
                below = tables.namespace.next_doc if below is None else below
                docs = range(max(0, below - DOCS_PER_SCAN), below)
                makers = {v.name: tables.registry.find(v) for v in self.versions(tables)}
                numbers = [maker.number if maker else 0 for maker in makers.values()]
                # Asking for more than are left would search the whole range, after every write.
                limit = min(self._batch_size, left)
                sized = tables.derivations.wanting(
                    None if self.force else numbers, docs, self.due_at, limit
                )
                batch = tables.records.first_that_fit(sized)
                wanted = self._wanted(tables, batch, makers)
            below = batch[-1].doc if batch else docs.start
            job = Job([live.row for live in batch], wanted)
            yield (batch, job), job

    def _wanted(
        self, tables: Tables, batch: list[Live], makers: dict[str, Tagger | None]
    ) -> dict[str, list[int]]:
        done = set()
        if batch and not self.force and len(makers) > 1:
            done = tables.derivations.settled([live.doc for live in batch], self.due_at)
        wanted = {
            name: [
                i
                for i, live in enumerate(batch)
                if not maker or (live.doc, maker.number) not in done
            ]
            for name, maker in makers.items()
        }
        return {name: places for name, places in wanted.items() if places}

    def _settle(self, batch: list[Live], job: Job, results: Results) -> list[Redone]:
        redone = []
        transaction = self.store.reading if self.dry_run else self.store.writing
        with transaction(self.namespace) as tables:
            docs = [live.doc for live in batch]
            current = tables.records.by_doc(docs)
            names = [version.name for version in self.versions(tables)]
            changes = Changes(tables, docs, tables.registry.numbers(results))
            for plugin in self.plugins:
                if plugin.name not in results or plugin.name not in names:
                    continue
                lead = tables.registry.leads.get(plugin.name)
                for place, outcome in zip(
                    job.wanted[plugin.name], results[plugin.name], strict=True
                ):
                    read, live = batch[place], current.get(batch[place].doc)
                    source = read.row.source(plugin.version)
                    # The record may have changed or gone while the plugin was reading it.
                    if not live or (live != read and live.row.source(plugin.version) != source):
                        continue
                    old = changes.tags_of(live.doc, lead.plugin) if lead else NO_TAGS
                    redone.append(Redone(live.doc, live.row.id, plugin.name, old, outcome))
                    if lead and not self.dry_run:
                        changes.derive(live, lead, source, outcome)
            if redone and not self.dry_run:
                changes.save()
        return redone
