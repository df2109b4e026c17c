"""Reading short texts (queries, cues, words, times) through the profile's plugins."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError, TagwellWarning
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Interval, Term, Vector
from tagwell.contracts.times import EPOCH
from tagwell.pipeline.host import LoadedPlugin, describe


@dataclass(frozen=True, slots=True)
class Query:
    """A query's tags, in the order that the plugins gave them."""

    text: str
    terms: list[Term]
    intervals: list[Interval]
    vectors: list[Vector] = field(default_factory=list)


class QueryParser:
    def __init__(self, plugins: Sequence[LoadedPlugin]) -> None:
        self.plugins = plugins
        self.term_plugins = [p for p in plugins if Term in p.instance.kinds and not p.deferred]
        """Those that are quick enough to be asked about single words."""
        self.terms_of = lru_cache(maxsize=50_000)(self._terms_of)

    def query(self, text: str, now: datetime) -> Query:
        text = readable(text, "the query")
        query = Query(text, [], [])
        for plugin in self.plugins:
            try:
                tags = plugin.read_query(text, now)
            except Exception as error:
                _skip(plugin, "the query", error)
                continue
            for tag in tags:
                if isinstance(tag, Term) and len(tag.term) > limits.TAG_LENGTH:
                    query.terms.append(Term(tag.term[: limits.TAG_LENGTH], tag.count, tag.weight))
                elif isinstance(tag, Term):
                    query.terms.append(tag)
                elif isinstance(tag, Interval):
                    query.intervals.append(tag)
                elif isinstance(tag, Vector):
                    query.vectors.append(tag)
        return query

    def times(self, text: str, now: datetime) -> Iterator[Interval]:
        """Each plugin's reading of the whole of `text` as a time."""
        for plugin in self.plugins:
            try:
                interval = plugin.read_when(text, now)
            except InputError:
                raise
            except Exception as error:
                _skip(plugin, "a time", error)
                continue
            if interval:
                yield interval

    def _terms_of(self, word: str) -> tuple[str, ...]:
        """The terms that `word` would get in content, in the order of the plugins."""
        record = Record(content=word, written_at=EPOCH)
        terms: list[str] = []
        for plugin in self.term_plugins:
            try:
                terms += [tag.term for tag in plugin.extract(record) if isinstance(tag, Term)]
            except Exception as error:
                _skip(plugin, "a word", error)
        return tuple(terms)


def readable(text: str, what: str) -> str:
    """Any string may be asked for: what no record can hold is simply not looked for."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > limits.QUERY_LENGTH:
        raise InputError(f"{what} is longer than the limit of {limits.QUERY_LENGTH:,} characters")
    return text.encode(errors="ignore").decode().replace("\0", " ")


def _skip(plugin: LoadedPlugin, what: str, error: Exception) -> None:
    message = f"plugin {plugin.name!r} failed on {what} and was skipped: {describe(error)}"
    warnings.warn(message, TagwellWarning, stacklevel=2)
