"""Migrating an older store and rebuilding its indexes, in one transaction."""

import re
from collections.abc import Callable

from tagwell.contracts.graph import CueNaming
from tagwell.contracts.reports import Migrated
from tagwell_engine.store import indexes, migrations
from tagwell_engine.store.databases.database import Database, Session
from tagwell_engine.store.formats import FORMAT, INDEX_SCHEMAS, identify, is_current
from tagwell_engine.store.indexes.verify import rebuild
from tagwell_engine.store.meta import drop_meta, write_meta
from tagwell_engine.store.namespaces import all_namespaces, save_namespace
from tagwell_engine.store.tables import Tables

# Index tables that an earlier version had, whether or not today's has them.
EARLIER_INDEX_TABLES = {"tw_tail", "tw_segments", "tw_blocks", "tw_tombstones", "tw_columns"}


def upgrade(
    database: Database, cues: CueNaming, progress: Callable[[int, int], None] | None
) -> Migrated | None:
    """None if only the indexes were old, or if another process came first."""
    with database.writing() as session:
        meta = identify(session, database.label)
        if meta is None or is_current(meta):
            return None
        start, before = int(meta["format"]), migrations.count_rows(session)
        done, total = 0, before["tw_records"] * (2 if start < FORMAT else 1)

        def advance(records: int) -> None:
            nonlocal done
            done += records
            if progress:
                progress(done, total)

        migrations.migrate(session, start, FORMAT, advance)
        _rebuild_indexes(session, cues, advance)
        report = migrations.verified(start, FORMAT, before, migrations.count_rows(session))
    return report if start < FORMAT else None


def _rebuild_indexes(session: Session, cues: CueNaming, advance: migrations.Advance) -> None:
    names = (re.findall(r"CREATE TABLE (\w+)", path.read_text("utf-8")) for path in INDEX_SCHEMAS)
    for table in sorted(EARLIER_INDEX_TABLES.union(*names)):
        session.execute(f"DROP TABLE IF EXISTS {table}")
    for script in INDEX_SCHEMAS:
        session.run_script(script)
    for namespace in all_namespaces(session):
        rebuild(Tables(session, namespace, cues), advance)
        save_namespace(session, namespace)
    write_meta(session, index=indexes.VERSION)
    # No plugin is loaded yet, so the cues are left for whoever loads them to number.
    drop_meta(session, "cue_naming")
