"""Tagwell plugin: cue-tag links from clauses, with no model."""

from tagwell_links.plugin import Links

__all__ = ["Links"]
