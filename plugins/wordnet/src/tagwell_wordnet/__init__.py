"""Tagwell's `wordnet` plugin: each content word in its dictionary form."""

from tagwell_wordnet.plugin import WordNet

__all__ = ["WordNet"]
