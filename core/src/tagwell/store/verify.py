"""Checking a namespace's indexes against its records, and building them again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tagwell.contracts.derivations import NO_TAGS
from tagwell.store import graph, index
from tagwell.store.derivations import Derivation
from tagwell.store.graph.upkeep import GraphCheck
from tagwell.store.index.columns import CELL
from tagwell.store.index.postings import KEY, Entries
from tagwell.store.index.view import IndexView
from tagwell.store.indexer import Indexer
from tagwell.store.namespaces import new_epoch
from tagwell.store.records import Live
from tagwell.store.tables import Tables

MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_problems(tables: Tables) -> list[str]:
    """Work out what the indexes should hold and compare sums, so that memory stays small."""
    view, postings = _read_term_index(tables)
    intervals = -_sum_of_rows(tables.intervals.all_rows())
    graph_check = GraphCheck(tables)
    tallies: Counter[int] = Counter()
    records = unsound = misplaced = 0
    for batch, expected, sound, bad in _expected_index(tables):
        records += len(batch)
        unsound += len(bad)
        graph_check.visit(list({live.doc for live in batch} - bad))
        tallies.update(derivation.tagger for derivation in sound)
        postings += _sum_of_entries(expected.postings.build())
        intervals += _sum_of_rows(expected.intervals)
        misplaced += _count_wrong_cells(view, expected) if view else 0
    if view:
        misplaced += abs(int(np.count_nonzero(view.columns.length)) - records)
    orphans = tables.derivations.count_orphans()
    findings = {
        "the term index cannot be read": view is None,
        f"{unsound:,} records' derivations are damaged": unsound,
        f"{orphans:,} derivations belong to no record": orphans,
        "the term index does not match the records' tags": view and postings % 2**64,
        "the interval index does not match the records' tags": intervals,
        "the graph does not match the records' links": not graph_check.passes(),
        "the ranking columns do not match the records": misplaced,
        "the count of records is wrong": records != tables.namespace.records,
        "the counts of tagged records are wrong": tallies != tables.derivations.tallies(),
    }
    return [problem for problem, found in findings.items() if found]


def rebuild(tables: Tables, advance: Callable[[int], None] = lambda records: None) -> None:
    """A derivation that does not match its record is dropped, which queues it to be redone."""
    namespace = tables.namespace
    for table in (*index.TABLES, *graph.TABLES, "tw_intervals"):
        tables.session.execute(f"DELETE FROM {table} WHERE ns = ?", namespace.ns)
    namespace.epoch = new_epoch()
    namespace.tail_size = namespace.records = 0
    for batch, expected, _, bad in _expected_index(tables):
        namespace.records += len(batch)
        tables.derivations.drop_blocks(bad)
        expected.save()
        advance(len(batch))
    tables.derivations.drop_orphans_and_recount()


def _read_term_index(tables: Tables) -> tuple[IndexView | None, int]:
    view = IndexView([], tables.namespace.epoch)
    try:
        view.refresh(tables.session, tables.namespace)
        return view, -sum(map(_sum_of_entries, view.all_entries()))
    except (ValueError, IndexError, TypeError):
        return None, 0


def _expected_index(
    tables: Tables,
) -> Iterator[tuple[list[Live], Indexer, list[Derivation], set[int]]]:
    """For each batch of records: its index entries, its sound derivations, and the others."""
    for batch in tables.records.batches():
        indexer = Indexer(tables)
        by_doc = {live.doc: live for live in batch}
        for live in batch:
            indexer.replace_record(None, live)
        bad = tables.derivations.damaged(by_doc)
        sound = tables.derivations.of(by_doc.keys() - bad)
        for derivation in sound:
            indexer.replace_tags(
                by_doc[derivation.doc], derivation.plugin, NO_TAGS, derivation.tags
            )
        yield batch, indexer, sound, bad


def _sum_of_entries(entries: Entries) -> int:
    mixed = (entries.keys ^ entries.postings.view(KEY) * MIXER) * MIXER
    return int(((mixed ^ mixed >> np.uint64(29)) * MIXER).sum())


def _sum_of_rows(rows: Iterable[tuple[object, ...]]) -> int:
    return sum(hash(repr(row)) for row in rows)


def _count_wrong_cells(view: IndexView, expected: Indexer) -> int:
    docs = np.fromiter(expected.cells, np.int64)
    cells = np.array(list(expected.cells.values()), CELL)
    differs = [getattr(view.columns, name)[docs] != cells[name] for name in CELL.names or ()]
    return int(np.any(differs, axis=0).sum())
