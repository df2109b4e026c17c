"""A three-way merge of a note: what its file gave last time, what it gives now, and its record."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

import msgspec
from msgspec.structs import replace
from xxhash import xxh32_intdigest

from tagwell import Draft, Memory, Record, limits

FIELDS = ("content", "thread", "data", "supersedes", "expires_at")
# A record has these from its file alone, unless someone set out to add them.
DERIVED_LABELS = {"link", "period", "page", "section", "folder"}


class Base(msgspec.Struct, array_like=True):
    """What a file gave. Hashes are enough to tell which side has changed a value."""

    fields: dict[str, int]
    properties: list[int]
    written_at: datetime | None

    @classmethod
    def of(cls, given: Draft | Record, properties: Sequence[str] | None = None) -> Self:
        fields = {name: _hash(getattr(given, name)) for name in FIELDS}
        kept = given.properties if properties is None else properties
        return cls(fields, [_hash(each) for each in kept], given.written_at)

    def differs(self, other: Draft | Record, name: str) -> bool:
        return self.fields[name] != _hash(getattr(other, name))


def merged(base: Base, new: Draft, stored: Record) -> Draft:
    """`new`, with what was changed in Tagwell. Where both sides changed a field, the file wins."""
    kept = {name: getattr(stored, name) for name in FIELDS if not base.differs(new, name)}
    if new.written_at == base.written_at:
        kept["written_at"] = stored.written_at
    before = set(base.properties)
    removed = before - {_hash(each) for each in stored.properties}
    properties = [each for each in new.properties if _hash(each) not in removed]
    added = [each for each in stored.properties if _hash(each) not in before]
    together = list(dict.fromkeys([*properties, *added]))[-limits.PROPERTIES_PER_RECORD :]
    return replace(new, properties=together, **kept)


def likely_base(memory: Memory, new: Draft, stored: Record) -> Base:
    """For a record that sync takes over, such as one that was restored from an archive."""
    versions = memory.history(stored.id) if stored.version > 1 else [stored]
    # The first version with the file's text is what the file gave, before any edit in Tagwell.
    then = next((each for each in versions if each.content == new.content), stored)
    labels = DERIVED_LABELS | {each.partition(":")[0] for each in new.properties}
    base = Base.of(then, [each for each in then.properties if each.partition(":")[0] in labels])
    for name in FIELDS:
        if not getattr(new, name):
            base.fields[name] = _hash(getattr(new, name))
    return base


def _hash(value: object) -> int:
    return xxh32_intdigest(msgspec.json.encode(value))
