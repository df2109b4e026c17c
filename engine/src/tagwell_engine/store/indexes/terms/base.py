"""What each index implements to follow records and their tags."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar

from tagwell.contracts.derivations import Tags
from tagwell_engine.store.records.current import Live

if TYPE_CHECKING:
    from tagwell_engine.store.tables import Tables


class IndexWriter(ABC):
    """Gathers one transaction's changes to one index.

    A write or a rebuild shows it changes and calls `save`. A check shows it every record as if
    new, calls `tally` in place of `save` after each batch, and at the end asks for `problems`.
    """

    TABLES: ClassVar[tuple[str, ...]]
    """A rebuild empties these of the namespace's rows."""
    FIELDS: ClassVar[tuple[str, ...]]
    """The fields of `Tags` that it reads. `add_tags` passes over tags that have none of them."""

    def __init__(self, tables: "Tables") -> None:
        self.tables = tables

    @abstractmethod
    def replace_record(self, old: Live | None, new: Live | None) -> None: ...

    @abstractmethod
    def replace_tags(self, live: Live, plugin: int, old: Tags | None, new: Tags | None) -> None: ...

    def add_records(self, lives: Sequence[Live]) -> None:
        for live in lives:
            self.replace_record(None, live)

    def add_tags(self, lives: Sequence[Live], plugin: int, tags: Sequence[Tags]) -> None:
        fields = zip(*(map(attrgetter(name), tags) for name in self.FIELDS), strict=True)
        for live, new in compress(zip(lives, tags, strict=True), map(any, fields)):
            self.replace_tags(live, plugin, None, new)

    @abstractmethod
    def save(self, *, purge: bool) -> None:
        """Store what was gathered. With `purge`, leave no trace of anything removed."""

    @abstractmethod
    def tally(self) -> None:
        """Note what was gathered, in little memory, and forget it."""

    @abstractmethod
    def problems(self) -> Iterator[str]:
        """How the stored index differs from all that was tallied."""
