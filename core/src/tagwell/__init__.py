"""Tagwell: a memory store that derives its own tags. This module is the whole public API."""

from typing import TYPE_CHECKING, Any

from tagwell.contracts import limits
from tagwell.contracts.errors import (
    InputError,
    NotFoundError,
    PluginError,
    ProfileError,
    StoreError,
    TagwellError,
    TagwellWarning,
)
from tagwell.contracts.graph import AssociativeTag, TagNode, Walk
from tagwell.contracts.hits import Contribution, Hit, PropertyCount, Snippet
from tagwell.contracts.importing import (
    Folder,
    Importer,
    ImportOptions,
    ImportReport,
    Problem,
    Skipped,
    Source,
)
from tagwell.contracts.pages import Page
from tagwell.contracts.plugin import Plugin, hookimpl
from tagwell.contracts.records import Record, Version
from tagwell.contracts.reports import Checked, Exported, Imported, Migrated, Retagged, Status
from tagwell.contracts.tags import DerivedTag, Interval, Link, Tag, Term
from tagwell.contracts.text import fold
from tagwell.contracts.timeline import Bucket, TimelineEntry

if TYPE_CHECKING:
    from tagwell.contracts.drafts import Draft
    from tagwell.files import read_files
    from tagwell.memory import Memory, open

__all__ = [
    "AssociativeTag",
    "Bucket",
    "Checked",
    "Contribution",
    "DerivedTag",
    "Draft",
    "Exported",
    "Folder",
    "Hit",
    "ImportOptions",
    "ImportReport",
    "Imported",
    "Importer",
    "InputError",
    "Interval",
    "Link",
    "Memory",
    "Migrated",
    "NotFoundError",
    "Page",
    "Plugin",
    "PluginError",
    "Problem",
    "ProfileError",
    "PropertyCount",
    "Record",
    "Retagged",
    "Skipped",
    "Snippet",
    "Source",
    "Status",
    "StoreError",
    "Tag",
    "TagNode",
    "TagwellError",
    "TagwellWarning",
    "Term",
    "TimelineEntry",
    "Version",
    "Walk",
    "fold",
    "hookimpl",
    "limits",
    "open",
    "read_files",
]


def __getattr__(name: str) -> Any:
    # A plugin, or a worker that only runs plugins, need not load the store and numpy.
    if name in ("Memory", "open"):
        from tagwell import memory

        return getattr(memory, name)
    if name in ("Draft", "read_files"):
        from tagwell import files

        return getattr(files, name)
    raise AttributeError(f"module 'tagwell' has no attribute {name!r}")
