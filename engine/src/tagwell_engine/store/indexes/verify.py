"""Checking a namespace's indexes against its records, and building them again."""

from collections import Counter
from collections.abc import Callable

from tagwell.contracts.derivations import NO_TAGS
from tagwell_engine.store.indexes.derivations import Derivation
from tagwell_engine.store.indexes.indexer import WRITERS, Indexer
from tagwell_engine.store.namespaces import new_epoch
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables


def find_problems(tables: Tables) -> list[str]:
    """Work out what the indexes should hold and compare sums, so that memory stays small."""
    indexer = Indexer(tables)
    tallies: Counter[int] = Counter()
    records = unsound = 0
    for batch in tables.records.batches():
        sound, bad = _show(indexer, tables, batch)
        indexer.tally()
        records += len(batch)
        unsound += len(bad)
        tallies.update(derivation.tagger for derivation in sound)
    orphans = tables.derivations.count_orphans()
    findings = {
        f"{unsound:,} records' derivations are damaged": unsound,
        f"{orphans:,} derivations belong to no record": orphans,
        "the count of records is wrong": records != tables.namespace.records,
        "the counts of tagged records are wrong": tallies != tables.derivations.tallies(),
    }
    return [*indexer.problems(), *(problem for problem, found in findings.items() if found)]


def rebuild(tables: Tables, advance: Callable[[int], None] = lambda records: None) -> None:
    """A derivation that does not match its record is dropped, which queues it to be redone."""
    namespace = tables.namespace
    for table in (table for writer in WRITERS for table in writer.TABLES):
        tables.session.execute(f"DELETE FROM {table} WHERE ns = ?", namespace.ns)
    namespace.epoch = new_epoch()
    namespace.tail_size = namespace.records = 0
    for batch in tables.records.batches():
        indexer = Indexer(tables)
        _, bad = _show(indexer, tables, batch)
        namespace.records += len(batch)
        tables.derivations.drop_blocks(bad)
        indexer.save()
        advance(len(batch))
    tables.derivations.drop_orphans_and_recount()


def _show(indexer: Indexer, tables: Tables, batch: list[Live]) -> tuple[list[Derivation], set[int]]:
    """Index records as if new. Gives their sound derivations, and the docs with damaged ones."""
    by_doc = {live.doc: live for live in batch}
    for live in batch:
        indexer.replace_record(None, live)
    bad = tables.derivations.damaged(by_doc)
    sound = tables.derivations.of(by_doc.keys() - bad)
    for derivation in sound:
        indexer.replace_tags(by_doc[derivation.doc], derivation.plugin, NO_TAGS, derivation.tags)
    return sound, bad
