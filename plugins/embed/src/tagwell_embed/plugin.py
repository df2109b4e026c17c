"""The plugin: a vector for each passage of a record, and one for a query."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta

import tagwell
from tagwell_embed.endpoint import Endpoint
from tagwell_embed.passages import passages
from tagwell_embed.transformer import Floats, Transformer


class Embed(tagwell.Plugin):
    """Vectors for search by meaning, from a local model or an OpenAI-compatible endpoint."""

    @dataclass(frozen=True)
    class Settings:
        model: Annotated[str, Meta(min_length=1)] = "Xenova/all-MiniLM-L6-v2"
        revision: str = "main"
        provider: Literal["local", "openai"] = "local"
        pooling: Literal["mean", "cls"] = "mean"
        query_prefix: str = ""
        passage_prefix: str = ""
        passage_length: Annotated[int, Meta(ge=100, le=30_000)] = 800
        max_passages: Annotated[int, Meta(ge=1, le=10_000)] = 200

    kinds = (tagwell.Vector,)
    output_version = 1
    settings: Settings

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._transformer = Transformer(self.settings.model, self.settings.revision)
        self._endpoint = Endpoint(self.settings.model)

    def fingerprint(self) -> str:
        return self._space

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        return self.extract_batch([record])[0]

    @tagwell.hookimpl
    def extract_batch(self, records: Sequence[tagwell.Record]) -> list[list[tagwell.Tag]]:
        prefix, length = self.settings.passage_prefix, self.settings.passage_length
        spans = [
            list(islice(passages(record.content, length), self.settings.max_passages))
            for record in records
        ]
        texts = [
            prefix + record.content[start:end]
            for record, each in zip(records, spans, strict=True)
            for start, end in each
        ]
        vectors = iter(self._embed(texts))
        return [
            [tagwell.Vector(next(vectors), model=self._space, start=s, end=e) for s, e in each]
            for each in spans
        ]

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Tag]:
        if not (text := text.strip()[: self.settings.passage_length]):
            return []
        try:
            (values,) = self._embed([self.settings.query_prefix + text])
        except tagwell.UnavailableError:
            return []
        return [tagwell.Vector(values, model=self._space)]

    @cached_property
    def _space(self) -> str:
        """Vectors are comparable only if this is the same."""
        chosen = self.settings
        identity = [chosen.provider, chosen.model, chosen.revision, chosen.pooling]
        identity += [chosen.passage_prefix, self._transformer.files.digest()]
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:12]

    def _embed(self, texts: list[str]) -> list[list[float]]:
        if self.settings.provider == "openai":
            return self._endpoint.embed(texts)
        return [vector.tolist() for vector in self._transformer.run(texts, self._pooled)]

    def _pooled(self, output: Floats) -> Floats:
        if output.ndim == 1:
            return output  # The model has pooled its tokens itself.
        pooled: Floats = output[0] if self.settings.pooling == "cls" else output.mean(axis=0)
        return pooled
