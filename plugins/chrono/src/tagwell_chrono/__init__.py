"""Tagwell's date plugin: each date, time or range in a text as a precise interval."""

from tagwell_chrono.plugin import Chrono

__all__ = ["Chrono"]
