"""What a plugin is: a base class, the hooks it may implement, and the identity of its version."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

import pluggy

from tagwell.contracts.hits import Hit
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Field, Interval, Link, Tag, Term

ENTRY_POINT_GROUP = "tagwell.plugins"

hookimpl = pluggy.HookimplMarker("tagwell")
hookspec = pluggy.HookspecMarker("tagwell")


class Plugin:
    """Base class of every plugin. One instance serves all threads.

    Args:
        settings: The profile's settings, as an instance of `Settings`; by default, its defaults.
    """

    Settings: ClassVar[type[Any] | None] = None
    """A nested pydantic model or dataclass for the profile's `settings`."""

    kinds: ClassVar[tuple[type[Tag], ...]] = (Term, Interval, Link, Field)
    """The kinds that it makes. Only a plugin that makes terms or intervals is shown properties."""

    needs: ClassVar[Sequence[str]] = ()
    """The names of the plugins whose tags it is given, as the argument `tags` of `extract`."""

    deterministic: ClassVar[bool] = True
    """False if the same content can give different tags."""

    output_version: ClassVar[str | int | None] = None
    """If set, tags go stale when this changes, and not with each release of the distribution."""

    search_defaults: ClassVar[Mapping[str, Any]] = {}
    """Values for keys of the profile's `search` section that it leaves unset."""

    settings: Any = None
    """The validated `Settings`. None for a plugin without them, whatever its `__init__` does."""

    def __init__(self, settings: Any = None) -> None:
        if settings is None and self.Settings is not None:
            settings = self.Settings()
        self.settings = settings

    @property
    def reads_written_at(self) -> bool:
        """True if tags depend on `written_at` as well as on content."""
        return False

    def fingerprint(self) -> str:
        """Name whatever else decides the tags, such as a data file's hash or a model."""
        return ""


class Hooks:
    """The hook specifications. A plugin needs `extract`, `rerank` or both."""

    @hookspec(firstresult=True)
    def extract(self, record: Record, tags: Sequence[Tag]) -> Iterable[Tag] | None:
        """Derive the tags of one record's content. `tags` are from the plugins that it `needs`."""

    @hookspec(firstresult=True)
    def extract_batch(
        self, records: Sequence[Record], tags: Sequence[Sequence[Tag]]
    ) -> Sequence[Sequence[Tag] | Exception] | None:
        """Derive many records' tags, in order. An exception in a place fails that record."""

    @hookspec(firstresult=True)
    def rank_features(self, record: Record) -> Mapping[str, float] | None:
        """Features of a record, each from 0 to 1, that a profile can weigh by their names."""

    @hookspec(firstresult=True)
    def rank_features_batch(
        self, records: Sequence[Record]
    ) -> Sequence[Mapping[str, float] | None] | None:
        """Many records' features, in order, in place of a call of `rank_features` for each."""

    @hookspec(firstresult=True)
    def read_query(self, text: str, now: datetime) -> Iterable[Tag] | None:
        """Read a query, in place of `extract`. A term that is only related weighs less than 1."""

    @hookspec(firstresult=True)
    def related_terms(self, term: str) -> Mapping[str, float] | None:
        """Other terms on the topic of a query's term, each with its nearness from 0 to 1.

        They match below the term itself.
        """

    @hookspec(firstresult=True)
    def read_when(self, text: str, now: datetime) -> Interval | None:
        """Read the whole of `text` as one time, return None, or raise InputError with a reason."""

    @hookspec(firstresult=True)
    def read_moment(self, text: str, now: datetime) -> datetime | None:
        """The instant that `text` names, where that is not the start of `read_when`'s interval."""

    @hookspec(firstresult=True)
    def rerank(self, query: str, hits: Sequence[Hit]) -> Iterable[float] | None:
        """Give a new score to each of the best hits, in order."""


@dataclass(frozen=True, slots=True)
class PluginVersion:
    """Which code made a derivation, and what it read besides content."""

    name: str
    version: str
    """The distribution's."""
    fingerprint: str
    reads_written_at: bool
    reads_properties: bool
    output_version: str
    """The plugin's own, or else the distribution's."""

    @property
    def output(self) -> tuple[object, ...]:
        """Versions that are equal in this make the same tags."""
        reads = self.reads_written_at, self.reads_properties
        return self.name, self.output_version, self.fingerprint, reads
