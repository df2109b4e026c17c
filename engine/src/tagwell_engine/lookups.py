"""Reading one record: as it was, and its tags."""

from collections.abc import Sequence
from datetime import datetime

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.records import Record
from tagwell.contracts.rows import WRITTEN
from tagwell.contracts.tags import DerivedTag
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import iso, to_micros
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


def tags_of(tables: Tables, record_id: str, plugin_names: Sequence[str]) -> list[DerivedTag]:
    """In the order of the plugins."""
    plugins = tables.registry.numbers(plugin_names)
    derivations = tables.derivations.of([tables.records.get(record_id).doc], plugins)
    tags: list[DerivedTag] = []
    for derivation in sorted(derivations, key=lambda each: plugins.index(each.plugin)):
        made_by = tables.registry.taggers[derivation.tagger].version
        made = Tags.unpack(derivation.tags).of_content()
        tags += [DerivedTag(tag, made_by.name, made_by.version) for tag in made]
    return tags
