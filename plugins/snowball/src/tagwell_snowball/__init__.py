"""Tagwell's `snowball` plugin: each word's stem, in the languages that a profile names."""

from tagwell_snowball.plugin import Snowball

__all__ = ["Snowball"]
