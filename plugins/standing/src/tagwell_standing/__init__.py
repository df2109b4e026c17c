"""Tagwell's `standing` plugin: lasting preferences, constraints and instructions."""

from tagwell_standing.plugin import Standing

__all__ = ["Standing"]
