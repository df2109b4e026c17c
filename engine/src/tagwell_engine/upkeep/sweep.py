"""One pass over a namespace, newest records first, deriving what some plugins have yet to tag.

Nothing records the pass's progress but the derivations themselves, so a kill loses one batch.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.times import now, to_micros
from tagwell.pipeline.host import LoadedPlugin
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.pipeline.pipeline import Job, Pipeline, Results
from tagwell_engine.store import attempts
from tagwell_engine.store.records.current import BATCH_RECORDS, Live
from tagwell_engine.store.storage import Storage
from tagwell_engine.store.tables import Tables
from tagwell_engine.store.tag_changes import TagChanges
from tagwell_engine.upkeep.adoption import outranked

DOCS_PER_SCAN = 4000
# A deferred plugin is usually slow because it waits, and waits as well for several records.
SMALLEST_DEFERRED_BATCH = 8
SUSPECTS_PER_STEP = 500
MARK_SECONDS = 0.3
ANY_TIME = 2**62


class Redone(NamedTuple):
    """One plugin's new outcome for one record, beside the tags that it had."""

    doc: int
    record_id: str
    plugin: str
    old: bytes
    new: Outcome


def count_pending(tables: Tables, versions: Sequence[PluginVersion], due_at: int) -> int:
    """The records left for the plugin that has most left, without failures not yet due."""
    tallies, counts = tables.derivations.tallies(), [0]
    for taggers in map(tables.registry.equivalents, versions):
        if pending := tables.namespace.records - sum(tallies[tagger] for tagger in taggers):
            counts.append(pending - tables.derivations.count_failed(taggers, due_at))
    return max(counts)


@dataclass
class Sweep:
    store: Storage
    pipeline: Pipeline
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
        return count_pending(tables, versions, self.due_at)

    def steps(self, executor: Executor) -> Iterator[list[Redone]]:
        """Commit a batch for each step. The caller may pause or stop between steps.

        A batch is marked while plugins read it. A mark that stays was left by a process that
        ended meanwhile, perhaps by a plugin's doing, so that record is tagged in a child process.
        """
        with self.store.reading(self.namespace) as tables:
            suspects = attempts.marked(tables, self._names)
        smallest = SMALLEST_DEFERRED_BATCH if any(p.deferred for p in self.plugins) else 1
        self._batch_size = smallest
        started = time.monotonic()
        for (batch, job), results in executor.map(self._jobs(suspects)):
            redone = self._commit(batch, job, results) if results else []
            if batch:
                fitting = len(batch) * self.step_seconds / max(time.monotonic() - started, 1e-6)
                self._batch_size = max(smallest, min(int(fitting), 8 * len(batch), BATCH_RECORDS))
            yield redone
            started = time.monotonic()
        yield from self._isolated_steps(self._abandoned(suspects))

    def _abandoned(self, suspects: set[int]) -> list[int]:
        """Those that stay marked. A process that is still running soon takes its marks away."""
        deadline = time.monotonic() + MARK_SECONDS
        while suspects:
            with self.store.reading(self.namespace) as tables:
                marked = suspects & attempts.marked(tables, self._names)
                suspects = set(self._pending(tables, list(tables.records.sizes(marked))))
            if not suspects or time.monotonic() > deadline:
                break
            time.sleep(MARK_SECONDS / 10)
        return sorted(suspects, reverse=True)

    @property
    def _names(self) -> list[str]:
        return [plugin.name for plugin in self.plugins]

    def _isolated_steps(self, docs: list[int]) -> Iterator[list[Redone]]:
        while docs:
            with self.store.reading(self.namespace) as tables:
                lives = tables.records.by_doc(docs[:SUSPECTS_PER_STEP])
                pending = self._pending(tables, list(lives))
                batch = [lives[doc] for doc in pending]
                job = self._job(tables, batch, pending)
            if batch:
                from tagwell_engine.upkeep.isolation import run_isolated

                yield self._commit(batch, job, run_isolated(self.pipeline, job), isolated=True)
            docs = docs[SUSPECTS_PER_STEP:]

    def _jobs(self, skipped: set[int]) -> Iterator[tuple[tuple[list[Live], Job], Job]]:
        below, scan = None, 0
        while below != 0:
            with self.store.reading(self.namespace) as tables:
                if not self.size(tables):
                    return
                below = tables.namespace.next_doc if below is None else below
                sizes = dict(tables.records.sizes_below(below, max(scan, self._batch_size)))
                pending = self._pending(tables, [doc for doc in sizes if doc not in skipped])
                docs = list(pending)[: self._batch_size]
                batch = tables.records.first_that_fit([(doc, sizes[doc]) for doc in docs])
                job = self._job(tables, batch, pending)
            below = batch[-1].doc if len(batch) < len(pending) else min(sizes, default=0)
            # Stale records are usually the newest, so the scan widens only if it finds none.
            scan = 0 if batch else min(8 * max(scan, self._batch_size), DOCS_PER_SCAN)
            if batch and not self.dry_run:
                with self.store.writing(self.namespace, create=False) as tables:
                    attempts.mark(tables, job.wanted, [live.doc for live in batch])
            yield (batch, job), job

    def _pending(self, tables: Tables, docs: list[int]) -> dict[int, list[str]]:
        taggers = {v.name: tables.registry.equivalents(v) for v in self.versions(tables)}
        if self.force:
            return {doc: list(taggers) for doc in docs if taggers}
        return tables.derivations.pending(taggers, docs, self.due_at)

    def _job(self, tables: Tables, batch: list[Live], pending: dict[int, list[str]]) -> Job:
        wanted: dict[str, list[int]] = {}
        for place, live in enumerate(batch):
            for name in pending[live.doc]:
                wanted.setdefault(name, []).append(place)
        return Job([live.row for live in batch], wanted, self._needed_tags(tables, batch))

    def _needed_tags(self, tables: Tables, batch: list[Live]) -> dict[str, dict[int, bytes]]:
        """By name and place, the current tags of the plugins that these ones need."""
        needs = [need.version for plugin in self.plugins for need in plugin.needs]
        names = {tagger: v.name for v in needs for tagger in tables.registry.equivalents(v)}
        places = {live.doc: place for place, live in enumerate(batch)}
        known: dict[str, dict[int, bytes]] = {}
        for each in tables.derivations.of(places) if names and not self.force else ():
            if each.tagger in names:
                known.setdefault(names[each.tagger], {})[places[each.doc]] = each.tags
        return known

    def _commit(
        self, batch: list[Live], job: Job, results: Results, *, isolated: bool = False
    ) -> list[Redone]:
        redone = []
        versions = [plugin.version for plugin in self.plugins if plugin.name in results]
        taggers = {} if self.dry_run else {t.version: t for t in self.store.taggers(versions)}
        transaction = (
            self.store.reading if self.dry_run else partial(self.store.writing, create=False)
        )
        with transaction(self.namespace) as tables:
            docs = [live.doc for live in batch]
            current = tables.records.by_doc(docs)
            changes = TagChanges(tables)
            changes.load(docs)
            for version in [each for each in self.versions(tables) if each in versions]:
                name = version.name
                lead = tables.registry.leads.get(name)
                for place, outcome in zip(job.wanted[name], results[name], strict=True):
                    live = current.get(docs[place])
                    # The record may have changed or gone while the plugin was reading it.
                    if not (live and live.row.reads_like(batch[place].row, version)):
                        continue
                    old = changes.tags_of(live.doc, lead.plugin) if lead else NO_TAGS
                    redone.append(Redone(live.doc, live.row.id, name, old, outcome))
                    if not self.dry_run:
                        changes.derive(live, [(taggers[version], outcome)])
            if redone and not self.dry_run:
                changes.save()
            if not self.dry_run:
                failed = {each.doc for each in redone if isolated and isinstance(each.new, str)}
                attempts.unmark(tables, self._names, set(docs) - failed)
        return redone
