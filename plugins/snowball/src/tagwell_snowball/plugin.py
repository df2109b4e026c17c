"""The plugin: its settings, and its hooks for content and queries."""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import Stemmer

import tagwell

# Letters, and the marks that Arabic and the Indic scripts write inside a word.
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0b82-\u0bcd]){3,}+")
_LONGEST_WORD = 64
_CACHE_SIZE = 100_000
_OTHER_STEM_WEIGHT = 0.8


class Snowball(tagwell.Plugin):
    """Each word's stem in each of the chosen languages."""

    kinds = (tagwell.Term,)
    output_version = "0.2.0"

    @dataclass(frozen=True)
    class Settings:
        languages: Sequence[str] = ("english",)
        """Snowball's names, such as `german`, or ISO 639 codes, such as `de`."""

        def __post_init__(self) -> None:
            if not self.languages or isinstance(self.languages, str):
                raise ValueError("languages must be a list of at least one, such as [german]")
            for language in self.languages:
                _stemmer(language)

    settings: Settings

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._stemmers = [_stemmer(language) for language in self.settings.languages]
        self._lock = threading.Lock()  # A stemmer keeps state while it works.
        self._stems = lru_cache(maxsize=_CACHE_SIZE)(self._stems_of)

    def fingerprint(self) -> str:
        return f"PyStemmer {Stemmer.version()}"

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Term]:
        counts: Counter[str] = Counter()
        for word, count in _words(record.content).items():
            for stem in self._stems(word):
                counts[stem] += count
        return [tagwell.Term(stem, count) for stem, count in counts.items()]

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Term]:
        terms = []
        for word in _words(text):
            # A word counts once, however many languages stem it differently.
            shortest, *others = self._stems(word)
            terms.append(tagwell.Term(shortest))
            terms += (tagwell.Term(stem, weight=_OTHER_STEM_WEIGHT) for stem in others)
        return terms

    def _stems_of(self, word: str) -> list[str]:
        """Every language stems every word: a record is often too short to show its language."""
        with self._lock:
            stems = dict.fromkeys(stemmer.stemWord(word) or word for stemmer in self._stemmers)
        return sorted(stems, key=len)


def _words(text: str) -> Counter[str]:
    # Folding turns Turkish İ into an i with a second dot.
    folded = tagwell.fold(text).replace("i\u0307", "i")
    return Counter(match[0][:_LONGEST_WORD] for match in _WORD.finditer(folded))


def _stemmer(language: str) -> Stemmer.Stemmer:
    try:
        return Stemmer.Stemmer(language.lower(), maxCacheSize=0)
    except (KeyError, UnicodeError):
        choices = ", ".join(Stemmer.algorithms())
        raise ValueError(f"no stemmer for {language!r}; languages are: {choices}") from None
