"""The plugin: a vector for each passage of a record, and one for a query."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

import tagwell
from tagwell_embed.files import DEFAULT_MODEL
from tagwell_embed.passages import SHORTEST_SPLIT, halves, passages
from tagwell_embed.pooling import pooled, pooling_of
from tagwell_embed.transformer import Transformer

if TYPE_CHECKING:
    from tagwell_embed.endpoint import Remote

Span = tuple[int, int]
# Paging, and the counts beside a page of hits, ask the same query again.
CACHED_QUERIES = 64


class Embed(tagwell.Plugin):
    """Vectors for search by meaning, from a local model or an OpenAI-compatible endpoint."""

    @dataclass(frozen=True)
    class Settings:
        model: Annotated[str, Meta(min_length=1)] = DEFAULT_MODEL
        revision: str | None = None
        provider: Literal["local", "openai"] = "local"
        pooling: Literal["mean", "cls"] | None = None
        query_prefix: str = ""
        passage_prefix: str = ""
        passage_length: Annotated[int, Meta(ge=100, le=30_000)] = 800
        max_passages: Annotated[int, Meta(ge=1, le=10_000)] = 200

    kinds = (tagwell.Vector,)
    output_version = 2
    settings: Settings

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._transformer = Transformer(self.settings.model, self.settings.revision)
        self._query_vector = lru_cache(CACHED_QUERIES)(self._embed_query)
        self._is_local = self.settings.provider == "local"
        if not self._is_local and find_spec("tagwell_llm") is None:
            raise tagwell.ProfileError(
                f"provider: openai needs tagwell-llm; {tagwell.install_advice('llm')}"
            )

    def fingerprint(self) -> str:
        return self._space

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        (result,) = self.extract_batch([record])
        if isinstance(result, Exception):
            raise result
        return result

    @tagwell.hookimpl
    def extract_batch(
        self, records: Sequence[tagwell.Record]
    ) -> list[list[tagwell.Tag] | Exception]:
        spans = [self._spans(record.content) for record in records]
        texts = [
            record.content[start:end]
            for record, each in zip(records, spans, strict=True)
            for start, end in each
        ]
        prefix = self.settings.passage_prefix
        results = iter(
            self._embed_locally([prefix + text for text in texts])
            if self._is_local
            else self._remote.embed_passages(prefix, texts)
        )
        return [self._vectors(each, list(islice(results, len(each)))) for each in spans]

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Tag]:
        if not (text := text.strip()[: self.settings.passage_length]):
            return []
        try:
            return [self._query_vector(self.settings.query_prefix + text)]
        except tagwell.UnavailableError:
            return []

    def _embed_query(self, text: str) -> tagwell.Vector:
        values = (
            self._embed_locally([text])[0] if self._is_local else self._remote.embed_query(text)
        )
        return tagwell.Vector(values, model=self._space)

    @cached_property
    def _space(self) -> str:
        """Vectors are comparable only if this is the same."""
        chosen = self.settings
        identity = [chosen.provider, chosen.model, chosen.revision or "main", self._pooling]
        files = self._transformer.files.identity() if self._is_local else ""
        return hashlib.sha256(repr([*identity, chosen.passage_prefix, files]).encode()).hexdigest()[
            :12
        ]

    @cached_property
    def _pooling(self) -> str:
        config = self._transformer.files.config if self._is_local else {}
        return self.settings.pooling or pooling_of(config)

    @cached_property
    def _remote(self) -> "Remote":
        from tagwell_embed.endpoint import Remote

        return Remote(self.settings.model)

    def _spans(self, content: str) -> list[Span]:
        whole = passages(content, self.settings.passage_length)
        fitting = (part for span in whole for part in self._fitted(content, *span))
        return list(islice(fitting, self.settings.max_passages))

    def _fitted(self, content: str, start: int, end: int) -> Iterator[Span]:
        """The passage, or its parts if a local model would not read it to its end."""
        text = self.settings.passage_prefix + content[start:end]
        if (
            not self._is_local
            or end - start < SHORTEST_SPLIT
            or self._transformer.reads_whole(text)
        ):
            yield start, end
        else:
            for part in halves(content, start, end):
                yield from self._fitted(content, *part)

    def _embed_locally(self, texts: list[str]) -> list[list[float]]:
        vectors = self._transformer.run(texts, lambda output: pooled(output, self._pooling))
        return [vector.tolist() for vector in vectors]

    def _vectors(
        self, spans: list[Span], results: Sequence[list[float] | Exception]
    ) -> list[tagwell.Tag] | Exception:
        vectors: list[tagwell.Tag] = []
        for (start, end), values in zip(spans, results, strict=True):
            if isinstance(values, Exception):
                return values
            vectors.append(tagwell.Vector(values, model=self._space, start=start, end=end))
        return vectors
