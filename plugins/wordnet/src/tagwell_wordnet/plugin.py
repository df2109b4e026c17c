"""The plugin: its settings, and its hooks for content and queries."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pydantic

import tagwell
from tagwell import Term
from tagwell_wordnet import lexicon
from tagwell_wordnet.lemmas import lemma
from tagwell_wordnet.related import INFLECTED, SYNONYM, related_forms
from tagwell_wordnet.spelling import simplify, unescape
from tagwell_wordnet.stop_words import NAMES, STOP_WORDS
from tagwell_wordnet.synonyms import Synonyms
from tagwell_wordnet.tokens import WORD_LENGTH, words

_LONG_TEXT = 20_000
_CACHED_CHUNKS = 100_000
_KEYWORD_QUERY_WORDS = 3
_CHUNK = re.compile(r"\S+")
_ACRONYM_PLURAL = re.compile(r"[A-Z]{2,}s")
_ASKING = re.compile(r"\b(?:Will|May)(?= (?:I|you|he|she|it|we|they|there|this|that|the|be|do)\b)")
_NAMES_IN_LOWER_CASE = {name.lower(): name for name in NAMES}


class WordNet(tagwell.Plugin):
    """Each content word as its lower-case lemma."""

    kinds = (Term,)

    class Settings(pydantic.BaseModel):
        model_config = pydantic.ConfigDict(extra="forbid")

        stop_words: list[str] | None = None
        """Words to leave untagged, in place of the English list."""
        extra_stop_words: list[str] = []
        """Words to leave untagged in any of their forms, besides those."""
        min_length: int = pydantic.Field(default=3, ge=1, le=WORD_LENGTH)
        """The fewest letters that a word needs, as it is written."""
        synonyms: bool = False
        """Whether a query also reaches synonyms. Needs nltk and `wordnet_folder`."""
        wordnet_folder: Path = Path("/usr/share/wordnet")

        @pydantic.model_validator(mode="after")
        def _synonyms_can_be_read(self) -> Self:
            if self.synonyms and find_spec("nltk") is None:
                raise ValueError("synonyms need nltk: install Tagwell with its `nltk` extra")
            if self.synonyms and not (self.wordnet_folder.expanduser() / "data.noun").is_file():
                raise ValueError(
                    f"synonyms need WordNet's files, and {self.wordnet_folder} holds no data.noun: "
                    "install Debian's wordnet-base, or set wordnet_folder"
                )
            return self

    def __init__(self, settings: Any = None) -> None:
        super().__init__(settings)
        chosen = self.settings.stop_words
        self._stop_words = STOP_WORDS if chosen is None else frozenset(map(_fold, chosen))
        self._names = NAMES if chosen is None else frozenset()
        self._stop_lemmas = {lemma(_fold(word)) for word in self.settings.extra_stop_words}
        self._terms = _ChunkTerms(self._lemmas)
        folder = self.settings.wordnet_folder.expanduser()
        self._synonyms = Synonyms(folder) if self.settings.synonyms else None

    def fingerprint(self) -> str:
        return lexicon.digest()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[Term]:
        text = _prepared(record.content)
        if len(text) <= _LONG_TEXT:
            return list(chain.from_iterable(map(self._terms.__getitem__, text.split())))
        # Repeats are summed on the way, so that memory follows the vocabulary and not the length.
        chunks = Counter(match[0] for match in _CHUNK.finditer(text))
        counts: Counter[str] = Counter()
        for chunk, repeats in chunks.items():
            for term in self._lemmas(chunk):
                counts[term] += repeats
        return [Term(term, count) for term, count in counts.items()]

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        text = _prepared(text)
        # People type keywords in lower case: "will smith" names someone.
        is_keywords = len(text.split()) <= _KEYWORD_QUERY_WORDS
        asked: dict[str, str] = {}
        for word in words(text):
            term = self._lemma(_NAMES_IN_LOWER_CASE.get(word, word) if is_keywords else word)
            if term:
                asked.setdefault(term, word.casefold())
        terms = []
        for term, word in asked.items():
            terms.append(Term(term))
            related = self._related(word, term).items()
            terms += [Term(form, weight=weight) for form, weight in related if form not in asked]
        return terms

    def _lemmas(self, chunk: str) -> Iterator[str]:
        return filter(None, map(self._lemma, words(chunk)))

    def _lemma(self, word: str) -> str | None:
        if len(word) < self.settings.min_length:
            return None
        folded = word.casefold()
        if _ACRONYM_PLURAL.fullmatch(word):
            term = lemma(folded[:-1])
        elif folded in self._stop_words and word not in self._names:
            return None
        else:
            term = lemma(folded)
        return None if term in self._stop_lemmas else term

    def _related(self, word: str, term: str) -> dict[str, float]:
        weights = related_forms(word if lemma(word) == term else term)
        weights.setdefault(lemma(word), INFLECTED)
        if self._synonyms:
            for synonym in self._synonyms.of(term):
                weights.setdefault(lemma(synonym), SYNONYM)
        return {form: weight for form, weight in weights.items() if form not in self._stop_words}


class _ChunkTerms(dict[str, tuple[Term, ...]]):
    """The terms of each stretch between spaces. Most recur, so most cost one look-up."""

    def __init__(self, read: Callable[[str], Iterator[str]]) -> None:
        self._read = read

    def __missing__(self, chunk: str) -> tuple[Term, ...]:
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        terms = tuple(map(Term, self._read(chunk)))
        if len(chunk) <= WORD_LENGTH:
            self[chunk] = terms
        return terms


def _prepared(text: str) -> str:
    """Decode escapes, and keep the "Will" of "Will you" from being read as a name."""
    text = unescape(text)
    if "Will " in text or "May " in text:
        return _ASKING.sub(lambda modal: modal[0].lower(), text)
    return text


def _fold(word: str) -> str:
    return simplify(word).strip().casefold()
