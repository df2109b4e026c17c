"""Tagwell plugin: cue-tag links from a language model."""

from tagwell_llm.plugin import Llm

__all__ = ["Llm"]
