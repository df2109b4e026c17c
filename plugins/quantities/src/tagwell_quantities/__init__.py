"""Tagwell's `quantities` plugin: money, percentages, measures, durations and sizes."""

from tagwell_quantities.plugin import Quantities

__all__ = ["Quantities"]
