"""Passes each change of a record or its tags to every index."""

from collections.abc import Iterator, Sequence
from itertools import compress

from tagwell.contracts.derivations import NO_TAGS, Tags
from tagwell_engine.store.indexes.fields.writing import FieldWriter
from tagwell_engine.store.indexes.graph.upkeep import LinkWriter
from tagwell_engine.store.indexes.intervals import IntervalWriter
from tagwell_engine.store.indexes.terms.base import IndexWriter
from tagwell_engine.store.indexes.terms.writer import TermWriter
from tagwell_engine.store.indexes.vectors.table import VectorWriter
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

# One for each kind of tag.
WRITERS: tuple[type[IndexWriter], ...] = (
    TermWriter,
    IntervalWriter,
    LinkWriter,
    VectorWriter,
    FieldWriter,
)
# So few tags stay in the processor's cache while they are indexed, and die before a collection.
UNPACKED_AT_ONCE = 64


class Indexer:
    """One transaction's changes. `IndexWriter` says how a write, a rebuild and a check use it."""

    def __init__(self, tables: Tables) -> None:
        self._namespace = tables.namespace
        self._writers = [writer(tables) for writer in WRITERS]

    def replace_record(self, old: Live | None, new: Live | None) -> None:
        for writer in self._writers:
            writer.replace_record(old, new)

    def replace_tags(self, live: Live, plugin: int, old: bytes, new: bytes) -> None:
        if old != new:
            before = None if old == NO_TAGS else Tags.unpack(old)
            after = None if new == NO_TAGS else Tags.unpack(new)
            for writer in self._writers:
                writer.replace_tags(live, plugin, before, after)

    def add_records(self, lives: Sequence[Live]) -> None:
        for writer in self._writers:
            writer.add_records(lives)

    def add_tags(self, lives: Sequence[Live], plugin: int, packed: Sequence[bytes]) -> None:
        """The first tags that `plugin` gives to each of `lives`."""
        tagged = [each != NO_TAGS for each in packed]
        lives, packed = list(compress(lives, tagged)), list(compress(packed, tagged))
        for start in range(0, len(lives), UNPACKED_AT_ONCE):
            part = slice(start, start + UNPACKED_AT_ONCE)
            tags = list(map(Tags.unpack, packed[part]))
            for writer in self._writers:
                writer.add_tags(lives[part], plugin, tags)

    def save(self, *, purge: bool = False) -> None:
        self._namespace.stamp += 1
        for writer in self._writers:
            writer.save(purge=purge)

    def tally(self) -> None:
        for writer in self._writers:
            writer.tally()

    def problems(self) -> Iterator[str]:
        for writer in self._writers:
            yield from writer.problems()
