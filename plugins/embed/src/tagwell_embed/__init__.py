"""Tagwell plugin: search by meaning, with a local model or an OpenAI-compatible endpoint."""

from tagwell_embed.plugin import Embed
from tagwell_embed.transformer import Transformer

__all__ = ["Embed", "Transformer"]
