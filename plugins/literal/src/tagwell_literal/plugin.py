"""The plugin's hooks. Longer words are left to a dictionary plugin, so that none counts twice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import filterfalse
from typing import NamedTuple

from tagwell import Field, Plugin, Record, Term, hookimpl
from tagwell_literal import arabic, prefixes, unspaced
from tagwell_literal.contacts import contact_fields
from tagwell_literal.features import turn_features
from tagwell_literal.spelling import simplify, unescape
from tagwell_literal.tokens import FUNCTION_WORDS, TERM_LENGTH, spaced_terms

_LONG_TEXT = 20_000
_CACHE_SIZE = 100_000
_CACHED_CHUNK_TERMS = 6
_KEYWORD_QUERY_WORDS = 3
_RESPELLED_WEIGHT = 0.8

_PLAIN_WORD = re.compile(r'[*`"(]*+[A-Za-z][a-z]{2,}+[*`"):;,.!?]*+')
_NUMBER_START = re.compile("(?<![0-9A-Za-z])[0-9]")
_CHUNK = re.compile(r"\S+")


class Literal(Plugin):
    """Numbers, codes, short words and unspaced scripts; e-mail addresses, phones and URLs."""

    kinds = (Term, Field)
    output_version = "0.3.0"

    @hookimpl
    def extract(self, record: Record) -> list[Term | Field]:
        text = unescape(record.content) if "\\" in record.content else record.content
        terms: list[Term] = []
        has_number = False
        if len(text) > _LONG_TEXT:
            terms, has_number = _counted(text), True
        else:
            # Most chunks recur and have no terms, so they cost one look-up and no Python code.
            for piece in filterfalse(_termless.__contains__, text.split()):
                chunk = _known_chunks.get(piece) or _learn(piece)
                terms += chunk.terms
                has_number |= chunk.has_number
        if has_number:
            terms += map(Term, _respelled_numbers(text))
        if _is_shouted(text):
            terms = [term for term in terms if term.term not in FUNCTION_WORDS]
        return [*terms, *contact_fields(record.content, has_number=has_number)]

    @hookimpl
    def extract_batch(self, records: Sequence[Record]) -> list[list[Term | Field]]:
        # Most records take less time than a call through the host does.
        return list(map(self.extract, records))

    @hookimpl
    def rank_features(self, record: Record) -> dict[str, float]:
        return turn_features(record.content)

    @hookimpl
    def rank_features_batch(self, records: Sequence[Record]) -> list[dict[str, float]]:
        return list(map(self.rank_features, records))

    @hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        text = unescape(text) if "\\" in text else text
        chunks = text.split()
        # People type keywords in lower case: "us visa" means the US, "tell us about it" does not.
        if len(chunks) <= _KEYWORD_QUERY_WORDS:
            chunks = [chunk.upper() if chunk in FUNCTION_WORDS else chunk for chunk in chunks]
        elif _is_shouted(text):
            chunks = [chunk.lower() for chunk in chunks]
        terms: list[Term] = []
        for chunk in filterfalse(_PLAIN_WORD.fullmatch, chunks):
            terms += _query_terms(chunk)
        if _NUMBER_START.search(text):
            for number in _respelled_numbers(text):
                terms += _with_other_spellings(number)
        return terms


class _Chunk(NamedTuple):
    terms: tuple[Term, ...]
    has_number: bool


_known_chunks: dict[str, _Chunk] = {}
_termless: set[str] = set()


def _learn(text: str) -> _Chunk:
    terms = tuple(map(Term, _content_terms(text)))
    chunk = _Chunk(terms, bool(terms and _NUMBER_START.search(text)))
    if len(text) <= TERM_LENGTH and len(terms) <= _CACHED_CHUNK_TERMS:
        if len(_known_chunks) + len(_termless) >= _CACHE_SIZE:
            _known_chunks.clear()
            _termless.clear()
        if terms:
            _known_chunks[text] = chunk
        else:
            _termless.add(text)
    return chunk


def _counted(text: str) -> list[Term]:
    """Sum repeats on the way, so that memory follows the vocabulary and not the length."""
    counts: Counter[str] = Counter()
    for chunk, repeats in Counter(match[0] for match in _CHUNK.finditer(text)).items():
        for term in _content_terms(chunk):
            counts[term] += repeats
    return [Term(term, count) for term, count in counts.items()]


def _is_shouted(text: str) -> bool:
    return text.isupper() and len(text.split(maxsplit=_KEYWORD_QUERY_WORDS)) > _KEYWORD_QUERY_WORDS


def _content_terms(chunk: str) -> Iterator[str]:
    if _PLAIN_WORD.fullmatch(chunk):  # Most text, which is a dictionary's to tag.
        return
    chunk = simplify(chunk)
    for term in spaced_terms(chunk):
        yield term
        yield from prefixes.in_content(term)
    if not chunk.isascii():
        yield from unspaced.content_terms(chunk)
        yield from arabic.without_article(chunk)


def _query_terms(chunk: str) -> Iterator[Term]:
    chunk = simplify(chunk)
    for term in spaced_terms(chunk):
        yield from _with_other_spellings(term)
    if not chunk.isascii():
        yield from unspaced.query_terms(chunk)
        yield from map(Term, arabic.without_article(chunk))


def _with_other_spellings(term: str) -> list[Term]:
    if term.isdigit():
        from tagwell_literal.numbers import dialled_otherwise

        others = dialled_otherwise(term)
    else:
        others = prefixes.in_query(term)
    return [Term(term), *(Term(other, weight=_RESPELLED_WEIGHT) for other in others)]


def _respelled_numbers(text: str) -> Iterator[str]:
    # Imported here, so that a query without a number does not wait for its patterns to compile.
    from tagwell_literal.numbers import respelled

    return respelled(text)
