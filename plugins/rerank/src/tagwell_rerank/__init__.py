"""Tagwell plugin: reorder the best hits with a cross-encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

import tagwell
from tagwell_embed import Transformer

__all__ = ["Rerank"]

# A longer record is judged by this much of the text around its snippet.
PASSAGE_LENGTH = 1000


class Rerank(tagwell.Plugin):
    """Reorders the best hits with a cross-encoder, which reads the query and each hit together."""

    @dataclass(frozen=True)
    class Settings:
        model: Annotated[str, Meta(min_length=1)] = "cross-encoder/ms-marco-MiniLM-L6-v2"
        revision: str = "main"
        weight: Annotated[float, Meta(gt=0, le=100)] = 0.04

    kinds = ()
    settings: Settings

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._transformer = Transformer(self.settings.model, self.settings.revision)

    @tagwell.hookimpl
    def rerank(self, query: str, hits: Sequence[tagwell.Hit]) -> list[float]:
        """Add the model's logit to each score. Alone it ranks worse than the search does."""
        pairs = [(query[:PASSAGE_LENGTH], _passage(hit)) for hit in hits]
        try:
            logits = [float(each[-1]) for each in self._transformer.run(pairs, lambda x: x)]
        except tagwell.UnavailableError:
            return [hit.score for hit in hits]
        scale = self.settings.weight * max((hit.score for hit in hits), default=0)
        return [hit.score + scale * logit for hit, logit in zip(hits, logits, strict=True)]


def _passage(hit: tagwell.Hit) -> str:
    content = hit.record.content
    if len(content) <= PASSAGE_LENGTH:
        return content
    start = max(content.find(hit.snippet.text.strip("…")) - PASSAGE_LENGTH // 4, 0)
    return content[start : start + PASSAGE_LENGTH]
