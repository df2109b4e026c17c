"""Keeping `tw_fields` in step with the records' tags."""

from collections.abc import Iterable

import msgspec

from tagwell.contracts.derivations import StoredField, Tags
from tagwell_engine.store.indexes.fields.keys import key_of, name_key
from tagwell_engine.store.indexes.fields.rows import RowWriter, Values
from tagwell_engine.store.records.current import Live


class FieldWriter(RowWriter):
    NAME = "field"
    TABLES = ("tw_fields",)
    FIELDS = ("fields",)

    def rows(self, live: Live, tags: Tags) -> Iterable[Values]:
        distinct: dict[Values, StoredField] = {}
        for field in tags.fields:
            distinct.setdefault((name_key(field.label), key_of(field), name_key(field.unit)), field)
        return [(*key, _shown(field)) for key, field in distinct.items()]


def _shown(field: StoredField) -> str:
    return msgspec.json.encode(msgspec.structs.replace(field, start=0, end=None)).decode()
