"""What bulk writes and upkeep tell their caller."""

from dataclasses import dataclass, field
from typing import Any

from tagwell.contracts.serializable import Serializable


@dataclass
class Imported(Serializable):
    """Counts of records, by what a bulk write did to them."""

    added: int = 0
    updated: int = 0
    deleted: int = 0
    unchanged: int = 0


@dataclass
class Exported(Serializable):
    records: int = 0
    versions: int = 0


@dataclass
class TagsHeld(Serializable):
    """How many records carry the tags of one version and configuration of a plugin."""

    name: str
    version: str
    fingerprint: str
    records: int


@dataclass
class Failed(Serializable):
    id: str
    error: str
    attempts: int


@dataclass
class PluginStatus(Serializable):
    """Every record is current, stale or failed for each plugin of the profile."""

    name: str
    version: str
    current: int
    stale: int
    failed: int
    deferred: bool
    versions: list[TagsHeld]
    failures: list[Failed]
    """A few of the latest."""


@dataclass
class Status(Serializable):
    store: str
    format: int
    namespace: str
    profile: str
    records: int
    plugins: list[PluginStatus]
    retired: list[TagsHeld]
    """Tags of plugins that have left the profile. They match nothing, and can be pruned."""


@dataclass
class TagChange(Serializable):
    id: str
    plugin: str
    added: list[dict[str, Any]]
    removed: list[dict[str, Any]]


@dataclass
class Retagged(Serializable):
    """Counts of records."""

    derived: int = 0
    changed: int = 0
    failed: int = 0
    pruned: int = 0
    left: int = 0
    """Still stale or failed, for the plugin that has most left in each namespace."""
    samples: list[TagChange] = field(default_factory=list)


@dataclass
class Compacted(Serializable):
    """The store's size on disk."""

    bytes_before: int
    bytes_after: int


@dataclass
class Checked(Serializable):
    records: int = 0
    problems: list[str] = field(default_factory=list)
    repaired: bool = False

    @property
    def ok(self) -> bool:
        return self.repaired or not self.problems

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **super().to_json()}


@dataclass
class TableCount(Serializable):
    table: str
    before: int | None
    """None for a table that the migration added."""
    after: int


@dataclass
class Migrated(Serializable):
    from_format: int
    to_format: int
    tables: list[TableCount]
