"""Edits are tagged in batches, and batches of new records share a transaction."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.rows import Row
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.pipeline.pipeline import Job, Results
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records.current import BATCH_RECORDS
from tagwell_engine.writing.edits import Edit, Put


class Size(NamedTuple):
    """A batch ends at whichever of these it reaches first."""

    records: int
    characters: int


FULL = Size(BATCH_RECORDS, 600_000)
# A few hundredths of a second's work, for when other threads' calls may be waiting.
SMALL = Size(64, 10_000)
# Larger transactions write fewer index pages and segments, but keep other writers waiting.
BATCHES_PER_COMMIT = 4
CHARACTERS_PER_COMMIT = 2_000_000
SECONDS_PER_COMMIT = 1.0

# For each id: the state that was tagged, and what each tagger made of it.
Tagged = dict[str, tuple[Row, list[tuple[Tagger, Outcome]]]]


@dataclass
class Batch:
    """Edits, the docs that they may change, and the tagging of their expected states."""

    edits: list[Edit]
    docs: list[int]
    job: Job
    results: Results = field(default_factory=dict)

    @cached_property
    def only_adds(self) -> bool:
        """Whether each edit is a record that was not there, supersedes none and has its tags."""
        return (
            not self.docs
            and len(self.edits) == len(self.job.rows)
            and set(map(type, self.edits)) == {Put}
            and not any(row.supersedes for row in self.job.rows)
            and all(str not in map(type, outcomes) for outcomes in self.results.values())
        )

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """One for several that only add, and have no id in common."""
        if len(batches) == 1:
            return batches[0]
        rows = list(chain(*(batch.job.rows for batch in batches)))
        names = batches[0].results
        return cls(
            list(chain(*(batch.edits for batch in batches))),
            [],
            Job(rows, dict.fromkeys(names, range(len(rows)))),
            {name: list(chain(*(batch.results[name] for batch in batches))) for name in names},
        )


def batch_size(*, shared: bool = False) -> Size:
    return SMALL if shared else FULL


def in_batches(
    edits: Iterable[Edit], refusals: list[Exception], size: Callable[[], Size] = batch_size
) -> Iterator[list[Edit]]:
    """If `edits` raises, the batches end and the exception is put in `refusals`."""
    batch: list[Edit] = []
    records, room = size()
    try:
        for edit in edits:
            batch.append(edit)
            room -= edit.size
            if len(batch) >= records or room <= 0:
                yield batch
                batch, (records, room) = [], size()
    except Exception as refusal:
        refusals.append(refusal)
    if batch:
        yield batch


def in_transactions(plans: Iterable[tuple[Batch, Job]], executor: Executor) -> Iterator[Batch]:
    """Run each batch's job, and join batches that only add records.

    After an error or Ctrl-C, the batches that were finished are still given.
    """
    held: list[Batch] = []
    ids: set[str] = set()
    size, due = 0, time.monotonic() + SECONDS_PER_COMMIT

    def release() -> Iterator[Batch]:
        nonlocal held, ids, size, due
        ready, held, ids, size = held, [], set(), 0
        if ready:
            yield Batch.joined(ready)
            due = time.monotonic() + SECONDS_PER_COMMIT

    try:
        for batch, results in executor.map(plans):
            batch.results, own = results, [edit.id for edit in batch.edits]
            if not (batch.only_adds and ids.isdisjoint(own)):
                yield from release()
            held.append(batch)
            ids.update(own)
            size += sum([edit.size for edit in batch.edits])
            is_full = len(held) >= BATCHES_PER_COMMIT or size >= CHARACTERS_PER_COMMIT
            # Unless the executor reads ahead, the next batch may be a long time coming.
            may_wait = executor.depth > 1 and time.monotonic() < due
            if is_full or not (may_wait and batch.only_adds):
                yield from release()
    except (Exception, KeyboardInterrupt, SystemExit):
        yield from release()
        raise
    yield from release()


def tags_by_id(taggers: Sequence[Tagger], job: Job, results: Results) -> Tagged:
    outcomes: list[list[tuple[Tagger, Outcome]]] = [[] for _ in job.rows]
    for tagger in taggers:
        name = tagger.version.name
        for place, outcome in zip(job.wanted.get(name, ()), results.get(name, ()), strict=True):
            outcomes[place].append((tagger, outcome))
    return {row.id: (row, made) for row, made in zip(job.rows, outcomes, strict=True)}
