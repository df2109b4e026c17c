"""Reading short texts (queries, cues, words, times) through the profile's plugins."""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError, TagwellWarning
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Interval, Term, Vector
from tagwell.contracts.text import fold, words_of
from tagwell.contracts.times import EPOCH
from tagwell.pipeline.discovery import describe
from tagwell.pipeline.host import LoadedPlugin

# Further dates, prefixes and phrases count as plain words.
MAX_DATES = MAX_PREFIXES = MAX_PHRASES = 16
MAX_PHRASE_LENGTH = 1000

# An opening quote follows no letter or digit, so the inches of `a 27" screen` open nothing.
_PHRASE = re.compile(r'(?<![0-9A-Za-z])["“„«]([^"“”„«»]++)["”“»]')
# A code is taken whole. Of "well-kno*" only the last part is, and of Markdown's *stress*, nothing.
_PREFIX = re.compile(
    r"(?<![\w*.-])((?:[^\W\d_]++-(?=[^\W\d_]++\*))?)(\w++(?:[-.]\w++)*+)\*(?![\w*])"
)
_ACCENT = re.compile("[\u0300-\u036f]")


class Prefix(NamedTuple):
    spellings: tuple[str, ...]
    """In lower case, with and without its accents."""
    terms: tuple[str, ...]
    """What the plugins make of it as a whole word."""


class Query(msgspec.Struct):
    """A query's parts. Tags are in the order that the plugins gave them."""

    text: str
    words: list[str] = []
    """Every run of letters and digits, in lower case."""
    terms: list[Term] = []
    dates: list[Interval] = []
    prefixes: list[Prefix] = []
    phrases: list[str] = []
    zone: tzinfo | None = None
    """In which its dates were read."""


class QueryParser:
    def __init__(self, plugins: Sequence[LoadedPlugin]) -> None:
        self.vector_plugins = [plugin for plugin in plugins if Vector in plugin.instance.kinds]
        """Those that may run a model. Only `vectors` asks them, as most lookups need no vector."""
        self.plugins = [p for p in plugins if p.reads_queries and {*p.instance.kinds} != {Vector}]
        self.term_plugins = [p for p in self.plugins if Term in p.instance.kinds and not p.deferred]
        """Those that are quick enough to be asked about single words."""
        self.terms_of = lru_cache(maxsize=50_000)(self._terms_of)
        self.topics_of = lru_cache(maxsize=2048)(self._topics_of)

    def query(self, text: str, now: datetime, *, terms_only: bool = False) -> Query:
        """`terms_only` spares the plugins that make no terms, such as chrono."""
        text = readable(text, "the query")
        query = Query(text, words_of(text), zone=now.tzinfo)
        quoted = (each.strip() for each in _PHRASE.findall(text) if len(each) <= MAX_PHRASE_LENGTH)
        query.phrases = list(dict.fromkeys(filter(words_of, quoted)))[:MAX_PHRASES]
        if "*" in text:
            starred = islice(_PREFIX.finditer(text), MAX_PREFIXES)
            query.prefixes = [self._prefix(match[2], now) for match in starred]
            text = _PREFIX.sub(r"\1", text, MAX_PREFIXES)
        dates: dict[tuple[datetime, datetime], Interval] = {}
        for tag in _tags(self.term_plugins if terms_only else self.plugins, text, now):
            if isinstance(tag, Term) and len(tag.term) > limits.TAG_LENGTH:
                query.terms.append(Term(tag.term[: limits.TAG_LENGTH], tag.count, tag.weight))
            elif isinstance(tag, Term):
                query.terms.append(tag)
            elif isinstance(tag, Interval):
                dates[tag.start, tag.end] = tag
        query.dates = list(dates.values())[:MAX_DATES]
        return query

    def _prefix(self, word: str, now: datetime) -> Prefix:
        # The parts of a code would each match far more than the code's start does.
        tags = _tags(self.term_plugins, f"{word}*", now) if word.isalpha() else ()
        terms = (tag.term for tag in tags if isinstance(tag, Term) and tag.weight >= 1)
        spellings = filter(None, dict.fromkeys([fold(word), without_accents(fold(word))]))
        return Prefix(tuple(spellings), tuple(dict.fromkeys(terms)))

    def vectors(self, text: str, now: datetime) -> Iterator[tuple[LoadedPlugin, Vector]]:
        """Each plugin's first vector for a query."""
        for plugin in self.vector_plugins:
            if found := [tag for tag in _tags([plugin], text, now) if isinstance(tag, Vector)]:
                yield plugin, found[0]

    def times(self, text: str, now: datetime) -> Iterator[Interval]:
        """Each plugin's reading of the whole of `text` as a time."""
        for plugin in self.plugins:
            try:
                interval = plugin.read_when(text, now)
            except InputError:
                raise
            except Exception as error:
                warn_skipped(plugin, "a time", error)
                continue
            if interval:
                yield interval

    def moment(self, text: str, now: datetime) -> datetime | None:
        """The first plugin's reading of `text` as an instant, such as "in 2 hours"."""
        for plugin in self.plugins:
            try:
                if moment := plugin.read_moment(text, now):
                    return moment
            except Exception as error:
                warn_skipped(plugin, "a time", error)
        return None

    def _terms_of(self, word: str) -> tuple[str, ...]:
        """The terms that `word` would get in content, in the order of the plugins."""
        record = Record(content=word, written_at=EPOCH)
        terms: list[str] = []
        for plugin in self.term_plugins:
            try:
                terms += [tag.term for tag in plugin.extract(record) if isinstance(tag, Term)]
            except Exception as error:
                warn_skipped(plugin, "a word", error)
        return tuple(terms)

    def _topics_of(self, term: str) -> Mapping[str, float]:
        """The terms related to a query's term, from the first plugin that knows any."""
        for plugin in self.term_plugins:
            try:
                if related := plugin.related_terms(term):
                    return related
            except Exception as error:
                warn_skipped(plugin, "a word", error)
        return {}


def _tags(plugins: Sequence[LoadedPlugin], text: str, now: datetime) -> Iterator[object]:
    for plugin in plugins:
        try:
            yield from plugin.read_query(text, now)
        except Exception as error:
            warn_skipped(plugin, "the query", error)


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def says(words: Sequence[str], phrases: tuple[str, ...]) -> bool:
    """Whether any of `phrases` occurs in `words`."""
    return bool(phrases and _any_of(phrases).search(f" {' '.join(words)} "))


@lru_cache(maxsize=32)
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f" (?:{'|'.join(' '.join(words_of(phrase)) for phrase in phrases)}) ")


def readable(text: str, what: str) -> str:
    """Any string may be asked for: what no record can hold is simply not looked for."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > limits.QUERY_LENGTH:
        raise InputError(f"{what} is longer than the limit of {limits.QUERY_LENGTH:,} characters")
    return text.encode(errors="ignore").decode().replace("\0", " ")


def warn_skipped(plugin: LoadedPlugin, what: str, error: Exception) -> None:
    message = f"plugin {plugin.name!r} failed on {what} and was skipped: {describe(error)}"
    warnings.warn(message, TagwellWarning, stacklevel=2)
