"""Near spellings of a query's word, for when no record holds the word itself."""

import re
from collections.abc import Iterable, Iterator

from tagwell_engine.pipeline.query_parser import Query, QueryParser
from tagwell_engine.store.indexes.terms.view import IndexView

MAX_TYPOS = 8
# The shortest words that may have one edit and two. Shorter ones have too many real neighbours.
ONE_EDIT, TWO_EDITS = 5, 8
LONGEST_WORD = 40

# Letters, hyphens and apostrophes only: with a digit, "_", "@" or "/" it is a code.
_PLAIN_WORD = re.compile(r"[^\w@/]*+([^\W\d_]++(?:['’-][^\W\d_]++)*+)[^\w@/]*+")


def correctable_terms(parser: QueryParser, query: Query) -> Iterator[str]:
    """The terms of the query's plain words. A word in capitals is taken for a code."""
    for chunk in query.text.split():
        if len(chunk) >= ONE_EDIT and (word := _PLAIN_WORD.fullmatch(chunk)):
            terms = () if word[1].isupper() else parser.terms_of(word[1])
            yield from (t for t in terms if ONE_EDIT <= len(t) <= LONGEST_WORD and t.isalpha())


def near_spellings(views: Iterable[IndexView], term: str) -> list[list[str]]:
    """The dictionary's words by distance, nearest first. Swapping two letters is one edit."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    edits = 2 if len(term) >= TWO_EDITS else 1
    by_distance: dict[float, set[str]] = {}
    lengths = range(len(term) - edits, len(term) + edits + 1)
    for words in (words for view in views for words in view.words(lengths)):
        near = extract(term, words, scorer=OSA.distance, score_cutoff=edits, limit=None)
        for word, distance, _ in near:
            if distance and word.isalpha():
                by_distance.setdefault(distance, set()).add(word)
    return [sorted(by_distance[distance]) for distance in sorted(by_distance)]
