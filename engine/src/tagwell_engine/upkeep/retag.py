"""Re-tagging now, at the caller's request."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from tagwell.contracts.derivations import Tags
from tagwell.contracts.reports import Retagged, TagChange
from tagwell.contracts.times import now, to_micros
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.storage import Storage
from tagwell_engine.store.tag_changes import TagChanges
from tagwell_engine.upkeep.adoption import warn_if_outranked
from tagwell_engine.upkeep.sweep import ANY_TIME, Redone, Sweep, count_pending
from tagwell_engine.writing.writer import warn_of_failures

SAMPLES = 5
TAGS_PER_SAMPLE = 10
PRUNE_BATCH = 500


@dataclass
class Retag:
    store: Storage
    pipeline: Pipeline
    namespaces: Sequence[str]
    force: bool = False
    dry_run: bool = False

    def run(
        self,
        executor: Executor,
        progress: Callable[[int, int], None] | None = None,
        *,
        deferred: bool = True,
    ) -> Retagged:
        """Everything stale or failed, inline plugins first."""
        with self.store.reading_store() as session:
            registry = Registry(session)
        if not self.force:
            # The newer plugin may have come since the store was opened.
            warn_if_outranked(registry, [plugin.version for plugin in self.pipeline.plugins])
        sweeps = [
            Sweep(self.store, self.pipeline, name, group, 1.0, ANY_TIME, self.force, self.dry_run)
            for group in (self.pipeline.groups if deferred else [self.pipeline.inline])
            for name in self.namespaces
        ]
        total = sum(map(self._size, sweeps))
        report = Retagged()
        for done in accumulate(self._steps(sweeps, executor, report)):
            if progress:
                progress(done, max(total, done))
        report.left = self._count_left()
        return report

    def run_briefly(self, seconds: float) -> Retagged:
        """Inline plugins only, and failures only when due."""
        deadline, due_at = time.monotonic() + seconds, to_micros(now())
        inline = self.pipeline.inline
        sweeps = [
            Sweep(self.store, self.pipeline, name, inline, seconds / 10, due_at)
            for name in self.namespaces
        ]
        report = Retagged()
        steps = self._steps(sweeps, Executor(self.pipeline), report)
        while time.monotonic() < deadline and next(steps, None) is not None:
            pass
        report.left = self._count_left()
        return report

    def prune(self) -> int:
        """Drop the tags of plugins that are not in the profile. Counts the records that had any."""
        return sum(map(self._prune, filter(self._exists, self.namespaces)))

    def _steps(self, sweeps: list[Sweep], executor: Executor, report: Retagged) -> Iterator[int]:
        """Each step's number of records."""
        warned = set()
        counted: defaultdict[str, _Counted] = defaultdict(_Counted)
        for sweep in sweeps:
            for step in sweep.steps(executor):
                _count(step, report, counted[sweep.namespace])
                for _, record_id, plugin, _, new in step:
                    if isinstance(new, str) and plugin not in warned:
                        warned.add(plugin)
                        warn_of_failures(plugin, [(record_id, new)])
                yield len({each.doc for each in step})

    def _size(self, sweep: Sweep) -> int:
        with self.store.reading(sweep.namespace) as tables:
            return sweep.size(tables)

    def _count_left(self) -> int:
        versions = [plugin.version for plugin in self.pipeline.plugins]
        left = 0
        for name in self.namespaces:
            with self.store.reading(name) as tables:
                left += count_pending(tables, versions, ANY_TIME)
        return left

    def _exists(self, namespace: str) -> bool:
        with self.store.reading(namespace) as tables:
            return tables.namespace.next_doc > 0

    def _prune(self, namespace: str) -> int:
        transaction = (
            self.store.reading if self.dry_run else partial(self.store.writing, create=False)
        )
        own = {plugin.name for plugin in self.pipeline.plugins}
        pruned, last = 0, -1
        while True:
            with transaction(namespace) as tables:
                registry = tables.registry
                # A process whose profile was replaced must not prune the new profile's tags.
                kept = own if self.dry_run else own | registry.active
                retired = registry.numbers(registry.leads.keys() - kept)
                docs = (
                    tables.derivations.docs_touched_by(retired, last, PRUNE_BATCH)
                    if retired
                    else []
                )
                if not docs:
                    return pruned
                if not self.dry_run:
                    changes = TagChanges(tables)
                    changes.load(docs)
                    for live in tables.records.by_doc(docs).values():
                        for plugin in retired:
                            changes.drop(live, plugin)
                    changes.save()
            pruned, last = pruned + len(docs), docs[-1]


class _Counted:
    """Several sweeps may reach one record, which must count once. A set of them would be large."""

    def __init__(self) -> None:
        self._seen: defaultdict[str, bytearray] = defaultdict(bytearray)

    def newly(self, what: str, redone: Iterable[Redone]) -> int:
        seen, docs = self._seen[what], {each.doc for each in redone}
        seen += bytes(max(0, max(docs, default=0) + 1 - len(seen)))
        new = [doc for doc in docs if not seen[doc]]
        for doc in new:
            seen[doc] = True
        return len(new)


def _count(step: list[Redone], report: Retagged, counted: _Counted) -> None:
    changed = [each for each in step if isinstance(each.new, bytes) and each.new != each.old]
    report.derived += counted.newly("derived", step)
    report.failed += counted.newly("failed", (each for each in step if isinstance(each.new, str)))
    report.changed += counted.newly("changed", changed)
    for _, record_id, plugin, old, new in changed[: SAMPLES - len(report.samples)]:
        before, after = (
            dict.fromkeys(Tags.unpack(tags).of_content())
            for tags in (old, new)
            if isinstance(tags, bytes)
        )
        added = [tag.to_json() for tag in after if tag not in before][:TAGS_PER_SAMPLE]
        removed = [tag.to_json() for tag in before if tag not in after][:TAGS_PER_SAMPLE]
        report.samples.append(TagChange(record_id, plugin, added, removed))
