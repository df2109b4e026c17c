"""The plugin: its settings, and its hooks for content and queries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import tagwell
from tagwell import Term
from tagwell_wordnet import lexicon
from tagwell_wordnet.lemmas import lemma, readings
from tagwell_wordnet.questions import SEARCH_DEFAULTS
from tagwell_wordnet.related import INFLECTED, PARTICLES, RESPELLED, SYNONYM, related_forms
from tagwell_wordnet.spelling import simplify, write_out_umlauts
from tagwell_wordnet.stop_words import NAMES, STOP_WORDS
from tagwell_wordnet.synonyms import Synonyms
from tagwell_wordnet.tokens import WORD_LENGTH, words
from tagwell_wordnet.topics import topic_words

_LONG_TEXT = 20_000
_CACHE_SIZE = 100_000
_QUERY_CACHE_SIZE = 8192
_CACHED_CHUNK_LENGTH = 200  # Most URLs fit.
_KEYWORD_QUERY_WORDS = 3
_CHUNK = re.compile(r"\S+")
_NUMBER = re.compile(r"[A-Za-z#$(]?[0-9]{4}[-0-9.,:)]*+")
_JOINER = re.compile("[-_.]")
_ACRONYM_PLURAL = re.compile(r"[A-Z]{2,}s")
_ASKING = re.compile(r"\b(?:Will|May)(?= (?:I|you|he|she|it|we|they|there|this|that|the|be|do)\b)")
# I, Im, Ive, my, mine, we, our. With the first letter apart, the regex engine skips other text.
_FIRST_PERSON = re.compile(
    r"[IiMmWwOo](?<!\w.)(?:(?<=[Ii])(?:m|ve)?|(?<=[Mm])(?:y|ine)|(?<=[Ww])e|(?<=[Oo])ur)\b"
)
_IN_FIRST_PERSON = {"first_person": 1.0}
# Further into a turn, "i" is as likely to be in pasted code.
_OPENING = 300
_NAMES_IN_LOWER_CASE = {name.lower(): name for name in NAMES}


class WordNet(tagwell.Plugin):
    """Each content word as its lower-case lemma."""

    kinds = (Term,)
    search_defaults = SEARCH_DEFAULTS
    output_version = "0.3.0"

    @dataclass(frozen=True, kw_only=True)
    class Settings:
        stop_words: list[str] | None = None
        """Words to leave untagged, in place of the English list."""
        extra_stop_words: list[str] = field(default_factory=list)
        """Words to leave untagged in any of their forms, besides those."""
        min_length: int = 3
        """The fewest letters that a word needs, as it is written."""
        # These two are excluded from the plugin's version: they change no record's tags.
        synonyms: bool = field(default=False, metadata={"exclude": True})
        """Whether a query also reaches synonyms. Needs nltk and `wordnet_folder`."""
        wordnet_folder: Path = field(default=Path("/usr/share/wordnet"), metadata={"exclude": True})

        def __post_init__(self) -> None:
            object.__setattr__(self, "wordnet_folder", Path(self.wordnet_folder))
            if not 1 <= self.min_length <= WORD_LENGTH:
                raise ValueError(f"min_length must be from 1 to {WORD_LENGTH}")
            if self.synonyms and find_spec("nltk") is None:
                raise ValueError(f"synonyms need nltk; {tagwell.install_advice('nltk')}")
            if self.synonyms and not (self.wordnet_folder.expanduser() / "data.noun").is_file():
                raise ValueError(
                    f"synonyms need WordNet's files, and {self.wordnet_folder} holds no data.noun: "
                    "install Debian's wordnet-base, or set wordnet_folder"
                )

    settings: Settings

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        chosen = self.settings.stop_words
        self._stop_words = STOP_WORDS if chosen is None else frozenset(map(_fold, chosen))
        self._names = NAMES if chosen is None else frozenset()
        self._stop_lemmas = {lemma(_fold(word)) for word in self.settings.extra_stop_words}
        self._term = lru_cache(maxsize=_CACHE_SIZE)(self._term_of)
        self._chunks: dict[str, tuple[Term, ...]] = {}
        self._query_chunk = lru_cache(maxsize=_QUERY_CACHE_SIZE)(self._read_chunk)
        self._query_pair = lru_cache(maxsize=_QUERY_CACHE_SIZE)(self._read_pair)
        folder = self.settings.wordnet_folder.expanduser()
        self._synonyms = Synonyms(folder) if self.settings.synonyms else None

    def fingerprint(self) -> str:
        return lexicon.digest()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[Term]:
        text = _prepared(record.content)
        if len(text) > _LONG_TEXT:
            return self._counted(text)
        terms: list[Term] = []
        known = self._chunks
        for chunk in text.split():  # Most recur, so most cost one look-up.
            try:
                if found := known[chunk]:
                    terms += found
            except KeyError:
                terms += self._learn(chunk)
        return terms

    @tagwell.hookimpl
    def extract_batch(self, records: Sequence[tagwell.Record]) -> list[list[Term]]:
        return list(map(self.extract, records))

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        chunks = _prepared(text).split()
        are_keywords = len(chunks) <= _KEYWORD_QUERY_WORDS
        asked: dict[str, dict[str, Term]] = {}
        for chunk in chunks:
            for term, related in self._query_chunk(chunk, are_keywords):
                asked.setdefault(term, related.copy())
        for first, second in pairwise(chunks):
            for term, closed in self._query_pair(first, second, are_keywords):
                asked.get(term, {}).setdefault(closed.term, closed)
        terms = []
        for term, related in asked.items():
            terms += [Term(term), *(tag for form, tag in related.items() if form not in asked)]
        return terms

    @tagwell.hookimpl
    def related_terms(self, term: str) -> dict[str, float]:
        return topic_words(term)

    @tagwell.hookimpl
    def rank_features(self, record: tagwell.Record) -> dict[str, float] | None:
        return _IN_FIRST_PERSON if _FIRST_PERSON.search(record.content, 0, _OPENING) else None

    @tagwell.hookimpl
    def rank_features_batch(
        self, records: Sequence[tagwell.Record]
    ) -> list[dict[str, float] | None]:
        return list(map(self.rank_features, records))

    def _read_chunk(self, chunk: str, are_keywords: bool) -> list[tuple[str, dict[str, Term]]]:
        """Return each term of a query's chunk, with its related terms."""
        # People type keywords in lower case: "will smith" names someone.
        names = _NAMES_IN_LOWER_CASE if are_keywords else {}
        found = list(words(chunk))
        others = [] if chunk.isascii() else list(words(write_out_umlauts(chunk)))
        terms = []
        for place, word in enumerate(found):
            if term := self._term(names.get(word, word)):
                weights = self._related_to(word, term.term)
                if len(others) == len(found):
                    weights[lemma(others[place])] = RESPELLED
                if len(found) == 2 and all(part.isalpha() for part in _JOINER.split(chunk)):
                    weights.setdefault(lemma("".join(found).casefold()), RESPELLED)
                related = {form: Term(form, weight=weight) for form, weight in weights.items()}
                terms.append((term.term, related))
        return terms

    def _read_pair(self, first: str, second: str, are_keywords: bool) -> list[tuple[str, Term]]:
        """Relate each of two adjacent words to the two written as one: "health care"."""
        pair = first.casefold(), second.rstrip(".,;!?").casefold()
        stop_words = self._stop_words.intersection(pair)
        if not (pair[0].isalpha() and pair[1].isalpha() and stop_words <= PARTICLES):
            return []
        closed = "".join(pair)[:WORD_LENGTH]
        if not (readings(closed) or (are_keywords and pair[0] not in stop_words)):
            return []
        related = Term(lemma(closed), weight=INFLECTED)
        return [(term.term, related) for term in map(self._term, pair) if term]

    def _learn(self, chunk: str) -> tuple[Term, ...]:
        if self.settings.min_length > 1 and _NUMBER.fullmatch(chunk):
            return ()  # These are too many to be worth remembering.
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

    def _related_to(self, as_typed: str, term: str) -> dict[str, float]:
        word = as_typed.casefold()
        # Only capitals tell "PRs" from "prs", which is tagged as it stands.
        if lemma(word) != term:
            return {lemma(word): INFLECTED}
        weights = related_forms(word, may_be_name=as_typed.istitle())
        if self._synonyms:
            for synonym in self._synonyms.of(term):
                weights.setdefault(lemma(synonym), SYNONYM)
        return {form: weight for form, weight in weights.items() if form not in self._stop_words}


def _prepared(text: str) -> str:
    """Decode escapes, and keep the "Will" of "Will you" from being read as a name."""
    if "\\" in text:
        from tagwell_wordnet.escapes import unescape

        text = unescape(text)
    if "Will " in text or "May " in text:
        text = _ASKING.sub(lambda modal: modal[0].lower(), text)
    return text


def _fold(word: str) -> str:
    return simplify(word).strip().casefold()
