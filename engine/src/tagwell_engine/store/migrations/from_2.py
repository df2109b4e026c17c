"""From formats 1 and 2, which differ only in their indexes. Every table is rewritten: these had no
checksums, kept history and derivations uncompressed, and kept the ids of purged records.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from tagwell.contracts.derivations import StoredInterval, StoredLink, Tags
from tagwell.contracts.rows import PURGED, UNKNOWN_BIRTH, Row
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.formats import SCHEMA
from tagwell_engine.store.indexes.derivations import Derivation, Derivations
from tagwell_engine.store.records.current import BATCH_CHARACTERS, BATCH_RECORDS, Live, Records
from tagwell_engine.store.records.history import History
from tagwell_engine.store.records.purges import Marker, Purges, id_hash

COPIED = ("plugins", "failures", "tallies")
CONVERTED = ("namespaces", "makers", "records", "history", "derivations")
OLD_INDEXES = ("records_by_id", "records_by_time", "records_by_thread", "failures_by_maker")
# The fields of a Row, up to the last that format 2 had.
OLD_ROW = ", ".join(Row._fields[: Row._fields.index("written_at") + 1])


class OldTags(msgspec.Struct, array_like=True):
    terms: dict[str, int]
    intervals: list[StoredInterval]
    links: list[StoredLink]
    property_terms: dict[str, int]
    property_intervals: list[StoredInterval]


def migrate(session: Session, advance: Callable[[int], None]) -> None:
    for index in OLD_INDEXES:
        session.execute(f"DROP INDEX tw_{index}")
    for table in COPIED + CONVERTED:
        session.execute(f"ALTER TABLE tw_{table} RENAME TO tw_old_{table}")
    session.run_script(SCHEMA)
    for table in COPIED:
        session.execute(f"INSERT INTO tw_{table} SELECT * FROM tw_old_{table}")
    session.execute("INSERT INTO tw_namespaces SELECT *, 0, 0, 0 FROM tw_old_namespaces")
    session.execute("INSERT INTO tw_taggers SELECT *, version FROM tw_old_makers")
    for ns in session.column("SELECT ns FROM tw_namespaces"):
        _convert_records(session, ns, advance)
        _convert_history(session, ns)
    for table in COPIED + CONVERTED:
        session.execute(f"DROP TABLE tw_old_{table}")


def _convert_records(session: Session, ns: int, advance: Callable[[int], None]) -> None:
    sql = f"SELECT doc, thread_number, {OLD_ROW} FROM tw_old_records WHERE ns = ? ORDER BY doc"
    for batch in _batches(session.stream(sql, ns)):
        Records(session, ns).replace([], [Live(doc, n, Row(*row)) for doc, n, *row in batch])
        old = session.rows(
            "SELECT doc, plugin, maker, tags FROM tw_old_derivations "
            "WHERE ns = ? AND doc IN (?*) ORDER BY doc, plugin",
            *(ns, [row[0] for row in batch]),
        )
        derivations, by_doc = Derivations(session, ns), dict[int, dict[int, Derivation]]()
        # The batch before may have begun this one's first block.
        for doc, held in derivations.ask_blocks([batch[0][0]]):
            by_doc[doc] = {each.plugin: each for each in held}
        for doc, plugin, tagger, tags in old:
            # Damaged tags are left out, which queues them to be derived again.
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                by_doc.setdefault(doc, {})[plugin] = Derivation(plugin, tagger, _converted(tags))
        derivations.write_blocks(by_doc, by_doc)
        advance(len(batch))


def _converted(tags: bytes) -> bytes:
    return Tags(**msgspec.structs.asdict(msgspec.json.decode(tags, type=OldTags))).pack()


def _convert_history(session: Session, ns: int) -> None:
    sql = f"SELECT {OLD_ROW} FROM tw_old_history WHERE ns = ? ORDER BY id, changed_at"
    for batch in _batches(session.stream(sql, ns)):
        rows = [Row(*row) for row in batch]
        History(session, ns).add(row for row in rows if row.action != PURGED)
        purges = [row for row in rows if row.action == PURGED]
        Purges(session, ns).add(
            [Marker(id_hash(r.id), UNKNOWN_BIRTH, r.changed_at) for r in purges]
        )


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, str))
        if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
