"""Tagwell: a memory store that derives its own tags. This module is the whole public API."""

from tagwell.contracts.errors import (
    InputError,
    NotFoundError,
    PluginError,
    ProfileError,
    StoreError,
    TagwellError,
    TagwellWarning,
)
from tagwell.contracts.plugin import Plugin, hookimpl
from tagwell.contracts.records import Record, Version
from tagwell.contracts.tags import DerivedTag, Interval, Link, Tag, Term

__all__ = [
    "DerivedTag",
    "InputError",
    "Interval",
    "Link",
    "NotFoundError",
    "Plugin",
    "PluginError",
    "ProfileError",
    "Record",
    "StoreError",
    "Tag",
    "TagwellError",
    "TagwellWarning",
    "Term",
    "Version",
    "hookimpl",
]
