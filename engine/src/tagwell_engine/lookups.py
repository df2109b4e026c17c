"""Reading one record: as it was, its history, and its tags."""

from collections.abc import Sequence
from datetime import datetime

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.records import Record, Version
from tagwell.contracts.rows import WRITTEN
from tagwell.contracts.tags import DerivedTag
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import iso, to_micros
from tagwell_engine.store.records.current import missing
from tagwell_engine.store.tables import Tables


def record_at(tables: Tables, record_id: str, moment: datetime) -> Record:
    """The record as it stood just before `moment`."""
    time = to_micros(moment)
    live = tables.records.by_id([checked_name(record_id, "id")]).get(record_id)
    row = (
        live.row if live and live.row.changed_at < time else tables.history.before(record_id, time)
    )
    if not row or row.action != WRITTEN:
        raise NotFoundError(f"there was no record with the id {record_id!r} at {iso(moment)}")
    successor = tables.supersessions.successor_before(record_id, time)
    return row._replace(superseded_by=successor).to_record()


def versions_of(tables: Tables, record_id: str) -> list[Version]:
    rows = [live.row for live in tables.records.by_id([checked_name(record_id, "id")]).values()]
    rows += tables.history.newest_first(record_id)
    if not rows:
        raise missing(record_id)
    return [row.to_version() for row in reversed(rows)]


def tags_of(tables: Tables, record_id: str, plugin_names: Sequence[str]) -> list[DerivedTag]:
    """In the order of the plugins."""
    plugins = tables.registry.numbers(plugin_names)
    derivations = tables.derivations.of([tables.records.get(record_id).doc], plugins)
    return [
        DerivedTag(tag, version.name, version.version)
        for derivation in sorted(derivations, key=lambda each: plugins.index(each.plugin))
        for version in [tables.registry.taggers[derivation.tagger].version]
        for tag in Tags.unpack(derivation.tags).of_content()
    ]
