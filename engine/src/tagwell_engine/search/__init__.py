"""Ranked search over tags and properties."""
