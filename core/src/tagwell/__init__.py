"""Tagwell: a memory store that derives its own tags. This module is the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagwell.contracts import limits
from tagwell.contracts.context import Context, Excerpt, ResolvedDate
from tagwell.contracts.counts import FieldSummary, PropertyCount
from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import (
    ConflictError,
    InputError,
    NoStoreError,
    NotFoundError,
    PluginError,
    ProfileError,
    StoreError,
    TagwellError,
    TagwellWarning,
    UnavailableError,
)
from tagwell.contracts.extras import install_advice
from tagwell.contracts.filters import Filters
from tagwell.contracts.graph import AssociativeTag, CueCount, Cut, Reached, Step, TagNode, Walk
from tagwell.contracts.hits import Contribution, Hit, Snippet
from tagwell.contracts.importing import (
    Folder,
    Importer,
    ImportOptions,
    ImportReport,
    NoteFile,
    Problem,
    Skipped,
    Source,
)
from tagwell.contracts.pages import Page
from tagwell.contracts.passwords import without_passwords
from tagwell.contracts.plugin import Plugin, hookimpl
from tagwell.contracts.records import Record, Version
from tagwell.contracts.reports import (
    Checked,
    Compacted,
    Exported,
    Failed,
    Imported,
    Migrated,
    PluginStatus,
    Retagged,
    Status,
    TableCount,
    TagChange,
    TagsHeld,
)
from tagwell.contracts.tags import DerivedTag, Field, Interval, Link, Tag, Term, Vector, When
from tagwell.contracts.text import fold
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry

if TYPE_CHECKING:
    from tagwell.pipeline.bounded_yaml import check_yaml
    from tagwell_engine.api.asynchronous import AsyncGraph, AsyncMemory, AsyncState, AsyncStore
    from tagwell_engine.api.profiles import Extracted, InstalledPlugin, Profile
    from tagwell_engine.api.store import Memory, Store, default_store, open
    from tagwell_engine.files import read_files
    from tagwell_engine.graph.operators import Graph
    from tagwell_engine.store.state import State

    __version__: str

# Loaded on first use: a plugin needs only the core, and a short command no YAML.
_LAZY = {
    "tagwell.pipeline.bounded_yaml": ["check_yaml"],
    "tagwell_engine.api.asynchronous": ["AsyncGraph", "AsyncMemory", "AsyncState", "AsyncStore"],
    "tagwell_engine.api.profiles": ["Extracted", "InstalledPlugin", "Profile"],
    "tagwell_engine.api.store": ["Memory", "Store", "default_store", "open"],
    "tagwell_engine.files": ["read_files"],
    "tagwell_engine.graph.operators": ["Graph"],
    "tagwell_engine.store.state": ["State"],
}

__all__ = [
    "AssociativeTag",
    "AsyncGraph",
    "AsyncMemory",
    "AsyncState",
    "AsyncStore",
    "Bucket",
    "Checked",
    "Compacted",
    "ConflictError",
    "Context",
    "Contribution",
    "CueCount",
    "Cut",
    "DerivedTag",
    "Draft",
    "Excerpt",
    "Exported",
    "Extracted",
    "Failed",
    "Field",
    "FieldSummary",
    "Filters",
    "Folder",
    "Graph",
    "Hit",
    "ImportOptions",
    "ImportReport",
    "Imported",
    "Importer",
    "InputError",
    "InstalledPlugin",
    "Interval",
    "Link",
    "Memory",
    "Migrated",
    "NoStoreError",
    "NotFoundError",
    "NoteFile",
    "Order",
    "Page",
    "Plugin",
    "PluginError",
    "PluginStatus",
    "Problem",
    "Profile",
    "ProfileError",
    "PropertyCount",
    "Reached",
    "Record",
    "ResolvedDate",
    "Retagged",
    "Skipped",
    "Snippet",
    "Source",
    "State",
    "Status",
    "Step",
    "Store",
    "StoreError",
    "TableCount",
    "Tag",
    "TagChange",
    "TagNode",
    "TagsHeld",
    "TagwellError",
    "TagwellWarning",
    "Term",
    "TimelineEntry",
    "UnavailableError",
    "Vector",
    "Version",
    "Walk",
    "When",
    "check_yaml",
    "default_store",
    "fold",
    "hookimpl",
    "install_advice",
    "limits",
    "open",
    "read_files",
    "without_passwords",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("tagwell-core")
    for module, names in _LAZY.items():
        if name in names:
            try:
                return getattr(import_module(module), name)
            except ModuleNotFoundError as error:
                if error.name != "tagwell_engine":
                    raise
                raise ModuleNotFoundError(
                    f"tagwell.{name} needs Tagwell's engine, and only tagwell-core is installed, "
                    "which is enough to write and test a plugin; install the whole of Tagwell",
                    name=error.name,
                ) from None
    raise AttributeError(f"module 'tagwell' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
