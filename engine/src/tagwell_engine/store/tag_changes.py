"""The new derivations of one transaction, saved together with their index entries."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.indexes.derivations import Derivation, Failure
from tagwell_engine.store.indexes.indexer import Indexer
from tagwell_engine.store.indexes.registry import Tagger
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

FIRST_RETRY_MICROS = 2_000_000
LONGEST_RETRY_MICROS = 6 * 3600 * 1_000_000


class TagChanges:
    """New tags for records that stay as they are. `load` the existing docs that may change."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._indexer = Indexer(tables)
        # Both are by doc, then plugin.
        self._derivations: dict[int, dict[int, Derivation]] = {}
        self._failures: dict[int, dict[int, Failure]] = {}
        self._changed_docs: dict[int, None] = {}
        self._tally_gains: Counter[int] = Counter()
        self._old_failures: list[Failure] = []
        self._new_failures: list[Failure] = []
        self._asked_docs: set[int] = set()
        self._asked_blocks: list[Iterator[tuple[int, list[Derivation]]]] = []
        self._asked_failures: list[Iterator[Failure]] = []

    def ask(self, docs: Iterable[int]) -> None:
        """Queue what `load` will read of these docs, to share a round trip with other reads."""
        if new := set(docs) - self._asked_docs:
            self._asked_docs |= new
            self._tables.ask_registry()
            self._asked_blocks.append(self._tables.derivations.ask_blocks(new))
            self._asked_failures.append(self._tables.derivations.ask_failures(new))

    def load(self, docs: Sequence[int]) -> None:
        self.ask(docs)
        for doc, derivations in chain(*self._asked_blocks):
            self._derivations[doc] = {each.plugin: each for each in derivations}
        for failure in chain(*self._asked_failures):
            self._failures.setdefault(failure.doc, {})[failure.plugin] = failure

    def tags_of(self, doc: int, plugin: int) -> bytes:
        derivation = self._derivations.get(doc, {}).get(plugin)
        return derivation.tags if derivation else NO_TAGS

    def derive(self, live: Live, outcomes: Iterable[tuple[Tagger, Outcome]]) -> None:
        """Store each tagger's tags, or its failure. A failure leaves the old tags in place."""
        doc = live.doc
        held = self._derivations.setdefault(doc, {})
        for (number, plugin, version), outcome in outcomes:
            old = held.get(plugin)
            failure = self._clear_failure(doc, plugin) if self._failures else None
            if isinstance(outcome, bytes):
                held[plugin] = Derivation(plugin, number, outcome)
                self._changed_docs[doc] = None
                self._tally_gains[number] += 1
                if old:
                    self._tally_gains[old.tagger] -= 1
                self._indexer.replace_tags(live, plugin, old.tags if old else NO_TAGS, outcome)
            elif not (old and old.tagger in self._tables.registry.equivalents(version)):
                attempts = failure.attempts + 1 if failure and failure.tagger == number else 1
                wait = min(FIRST_RETRY_MICROS << min(attempts - 1, 20), LONGEST_RETRY_MICROS)
                retry_at = to_micros(now()) + wait
                self._new_failures.append(Failure(doc, plugin, number, attempts, retry_at, outcome))

    def drop(self, live: Live, plugin: int) -> None:
        """Remove all that a plugin made of a record."""
        self._clear_failure(live.doc, plugin)
        if old := self._derivations.get(live.doc, {}).pop(plugin, None):
            self._changed_docs[live.doc] = None
            self._tally_gains[old.tagger] -= 1
            self._indexer.replace_tags(live, plugin, old.tags, NO_TAGS)

    def save(self, *, purge: bool = False) -> None:
        derivations = self._tables.derivations
        derivations.write_blocks(self._changed_docs, self._derivations)
        derivations.add_to_tallies(self._tally_gains)
        derivations.replace_failures(self._old_failures, self._new_failures)
        self._indexer.save(purge=purge)

    def _clear_failure(self, doc: int, plugin: int) -> Failure | None:
        if failure := self._failures.get(doc, {}).pop(plugin, None):
            self._old_failures.append(failure)
        return failure
