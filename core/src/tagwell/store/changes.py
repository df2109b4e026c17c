"""The changes of one transaction: versions, derivations and index entries, saved together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagwell.contracts.derivations import NO_TAGS, Outcome
from tagwell.contracts.rows import PURGED, Row, live_version
from tagwell.contracts.times import now, to_micros
from tagwell.store.derivations import Derivation, Failure
from tagwell.store.indexer import Indexer
from tagwell.store.records import Live
from tagwell.store.registry import Tagger
from tagwell.store.tables import Tables

FIRST_RETRY_MICROS = 2_000_000
LONGEST_RETRY_MICROS = 6 * 3600 * 1_000_000
DOCS_WORTH_NEW_STATISTICS = 1024


class Revision(NamedTuple):
    """The latest versions of one id, as they were read and as they are to be."""

    live: Live | None
    before: Sequence[Row]
    after: Sequence[Row]

    @property
    def current(self) -> Row | None:
        return live_version(self.after)


class Changes:
    """Give it the existing docs that may change, and the plugins if only their tags will."""

    def __init__(
        self, tables: Tables, docs: Sequence[int], plugins: list[int] | None = None
    ) -> None:
        self._tables = tables
        self._indexer = Indexer(tables)
        self._first_new_doc = tables.namespace.next_doc
        self._threads: dict[str | None, int] = {None: 0}
        self.purges = False
        self._held: dict[int, dict[int, Derivation]] = {}
        self._failed: dict[int, dict[int, Failure]] = {}
        if docs:
            for derivation in tables.derivations.of(docs, plugins):
                self._held.setdefault(derivation.doc, {})[derivation.plugin] = derivation
            for failure in tables.derivations.failures_of(docs):
                self._failed.setdefault(failure.doc, {})[failure.plugin] = failure
        # Each pair is what to remove and what to add.
        self._records: tuple[list[Live], list[Live]] = [], []
        self._history: tuple[list[Row], list[Row]] = [], []
        self._derivations: tuple[list[Derivation], list[Derivation]] = [], []
        self._failures: tuple[list[Failure], list[Failure]] = [], []

    def revise(self, revision: Revision, outcomes: Iterable[tuple[Tagger, int, Outcome]]) -> None:
        """Store a record's new versions, with the (maker, source, outcome) of its new state."""
        old, row = revision.live, revision.current
        new = self._place(old, row) if row else None
        if revision.before or not row or len(revision.after) > 1:
            self._revise_history(revision)
        if old == new:
            return
        self._tables.namespace.records += bool(new) - bool(old)
        self._indexer.replace_record(old, new)
        if new:
            self._records[1].append(new)
            for maker, source, outcome in outcomes:
                self.derive(new, maker, source, outcome)
        if old:
            self._records[0].append(old)
            self._drop_outdated(old, row)

    def derive(self, live: Live, maker: Tagger, source: int, outcome: Outcome) -> None:
        """Store a plugin's tags, or its failure. A failure leaves tags that still hold."""
        held = self._held.get(live.doc)
        old = held.get(maker.plugin) if held else None
        failed = (
            self._failed[live.doc].pop(maker.plugin, None) if live.doc in self._failed else None
        )
        if failed:
            self._failures[0].append(failed)
        if isinstance(outcome, str):
            if not (old and (old.maker, old.source) == (maker.number, source)):
                self._fail(live.doc, maker, outcome, failed)
            return
        if held and old:
            self._derivations[0].append(held.pop(maker.plugin))
        self._derivations[1].append(
            Derivation(live.doc, maker.plugin, maker.number, source, outcome)
        )
        self._indexer.replace_tags(live, maker.plugin, old.tags if old else NO_TAGS, outcome)

    def drop(self, live: Live, plugin: int) -> None:
        """Remove all that a plugin made of a record."""
        if old := self._held.get(live.doc, {}).pop(plugin, None):
            self._derivations[0].append(old)
            self._indexer.replace_tags(live, plugin, old.tags, NO_TAGS)
        if failed := self._failed.get(live.doc, {}).pop(plugin, None):
            self._failures[0].append(failed)

    def tags_of(self, doc: int, plugin: int) -> bytes:
        held = self._held.get(doc, {}).get(plugin)
        return held.tags if held else NO_TAGS

    def save(self) -> None:
        tables = self._tables
        tables.records.replace_live(*self._records)
        tables.records.replace_history(*self._history)
        tables.derivations.replace(*self._derivations)
        tables.derivations.replace_failures(*self._failures)
        self._indexer.save(purge=self.purges)
        docs = tables.namespace.next_doc
        doubled = docs.bit_length() > self._first_new_doc.bit_length()
        if doubled and docs >= DOCS_WORTH_NEW_STATISTICS:
            tables.session.note_growth()

    def _place(self, old: Live | None, row: Row) -> Live:
        namespace = self._tables.namespace
        if row.thread is not None and row.thread not in self._threads:
            number = self._tables.records.thread_number(row.thread)
            if number is None:
                number = namespace.last_thread = namespace.last_thread + 1
            self._threads[row.thread] = number
        if old:
            return Live(old.doc, self._threads[row.thread], row)
        namespace.next_doc += 1
        return Live(namespace.next_doc - 1, self._threads[row.thread], row)

    def _revise_history(self, revision: Revision) -> None:
        before = set(revision.before[:-1] if revision.live else revision.before)
        after = set(revision.after[:-1] if revision.current else revision.after)
        self._history[0].extend(before - after)
        self._history[1].extend(after - before)
        if revision.before and any(row.action == PURGED for row in after - before):
            self.purges = True

    def _drop_outdated(self, old: Live, row: Row | None) -> None:
        """No tag outlives what it was made from, even if its plugin is not here to run again."""
        makers = self._tables.registry.taggers
        for derivation in list(self._held.get(old.doc, {}).values()):
            if not row or row.source(makers[derivation.maker].version) != derivation.source:
                self.drop(old, derivation.plugin)
        self._failures[0].extend(self._failed.pop(old.doc, {}).values())

    def _fail(self, doc: int, maker: Tagger, error: str, earlier: Failure | None) -> None:
        attempts = earlier.attempts + 1 if earlier and earlier.maker == maker.number else 1
        wait = min(FIRST_RETRY_MICROS << min(attempts - 1, 20), LONGEST_RETRY_MICROS)
        retry_at = to_micros(now()) + wait
        self._failures[1].append(
            Failure(doc, maker.plugin, maker.number, attempts, retry_at, error)
        )
