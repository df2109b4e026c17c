"""The plugin: its settings, and its hooks for content and queries."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import pydantic

import tagwell
from tagwell import Term
from tagwell_wordnet import lexicon
from tagwell_wordnet.lemmas import lemma
from tagwell_wordnet.related import INFLECTED, SYNONYM, related_forms
from tagwell_wordnet.spelling import simplify
from tagwell_wordnet.stop_words import NAMES, STOP_WORDS
from tagwell_wordnet.synonyms import Synonyms
from tagwell_wordnet.tokens import WORD_LENGTH, words

_LONG_TEXT = 20_000
_CACHE_SIZE = 100_000
_CACHED_CHUNK_LENGTH = 200  # Most URLs fit.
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
        # These two are excluded from the plugin's version: they change no record's tags.
        synonyms: bool = pydantic.Field(default=False, exclude=True)
        """Whether a query also reaches synonyms. Needs nltk and `wordnet_folder`."""
        wordnet_folder: Path = pydantic.Field(default=Path("/usr/share/wordnet"), exclude=True)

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
        self._term = lru_cache(maxsize=_CACHE_SIZE)(self._term_of)
        self._related = lru_cache(maxsize=_CACHE_SIZE)(self._related_to)
        self._chunks: dict[str, tuple[Term, ...]] = {}
        folder = self.settings.wordnet_folder.expanduser()
        self._synonyms = Synonyms(folder) if self.settings.synonyms else None

    def fingerprint(self) -> str:
        return lexicon.digest()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[Term]:
        text = record.content
        if "Will " in text or "May " in text:
            text = _without_questions(text)
        if len(text) > _LONG_TEXT:
            return self._counted(text)
        terms: list[Term] = []
        known = self._chunks
        for chunk in text.split():  # Most recur, so most cost one look-up.
            try:
                terms += known[chunk]
            except KeyError:
                terms += self._learn(chunk)
        return terms

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        chunks = _without_questions(text).split()
        # People type keywords in lower case: "will smith" names someone.
        names = _NAMES_IN_LOWER_CASE if len(chunks) <= _KEYWORD_QUERY_WORDS else {}
        asked: dict[Term, str] = {}
        for chunk in chunks:
            for word in words(chunk):
                if term := self._term(names.get(word, word)):
                    asked.setdefault(term, word.casefold())
        terms = []
        for term, word in asked.items():
            related = self._related(word, term.term)
            terms += [term, *(form for form in related if Term(form.term) not in asked)]
        return terms

    def _learn(self, chunk: str) -> tuple[Term, ...]:
        terms = tuple(self._terms(chunk))
        if len(chunk) <= _CACHED_CHUNK_LENGTH:
            if len(self._chunks) >= _CACHE_SIZE:
                self._chunks.clear()
            self._chunks[chunk] = terms
        return terms

    def _counted(self, text: str) -> list[Term]:
        """Sum repeats on the way, so that memory follows the vocabulary and not the length."""
        counts: Counter[str] = Counter()
        for chunk, repeats in Counter(match[0] for match in _CHUNK.finditer(text)).items():
            for term in self._terms(chunk):
                counts[term.term] += repeats
        return [Term(term, count) for term, count in counts.items()]

    def _terms(self, chunk: str) -> Iterator[Term]:
        return filter(None, map(self._term, words(chunk)))

    def _term_of(self, word: str) -> Term | None:
        if len(word) < self.settings.min_length:
            return None
        folded = word.casefold()
        if _ACRONYM_PLURAL.fullmatch(word):
            term = lemma(folded[:-1])
        elif folded in self._stop_words and word not in self._names:
            return None
        else:
            term = lemma(folded)
        return None if term in self._stop_lemmas else Term(term)

    def _related_to(self, word: str, term: str) -> tuple[Term, ...]:
        # Only capitals tell "PRs" from "prs", which is tagged as it stands.
        weights = related_forms(word) if lemma(word) == term else {lemma(word): INFLECTED}
        if self._synonyms:
            for synonym in self._synonyms.of(term):
                weights.setdefault(lemma(synonym), SYNONYM)
        return tuple(
            Term(form, weight=weight)
            for form, weight in weights.items()
            if form not in self._stop_words
        )


def _without_questions(text: str) -> str:
    """Keep the "Will" of "Will you" from being read as a name."""
    return _ASKING.sub(lambda modal: modal[0].lower(), text)


def _fold(word: str) -> str:
    return simplify(word).strip().casefold()
