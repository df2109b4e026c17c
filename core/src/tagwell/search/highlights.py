"""Which words, phrases and dates a hit's snippet should show."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, islice

import numpy as np

from tagwell.contracts.hits import Snippet, deferred
from tagwell.pipeline.query_parser import Query, QueryParser
from tagwell.search.explain import derived_tags, overlapping
from tagwell.search.phrases import phrase_pattern
from tagwell.search.scoring import Scorer
from tagwell.search.snippets import SHORT, snippet
from tagwell.store.index.postings import Ints
from tagwell.store.index.terms import Lookup, TermRange
from tagwell.store.records import Live
from tagwell.store.tables import Tables

PREFIXED_WORDS = 50


def snippet_maker(
    tables: Tables, scorer: Scorer, parser: QueryParser, query: Query, docs: Ints
) -> Callable[[Live], Snippet]:
    """Reads what the snippets of `docs` need of the store. Each is cut only if it is read."""
    clauses = [clause for clause in scorer.clauses if clause.bm25]
    words = [(clause.forms, clause.weight) for clause in clauses]
    dated = any(clause.signal == "mentioned" for clause in scorer.clauses)
    derived = derived_tags(tables, scorer.view.plugins, docs.tolist()) if dated else {}

    def snippet_of(live: Live) -> Snippet:
        content, held, dates = live.row.content, words, []
        if len(content) > SHORT:  # Looking for a word that it lacks would read all of it.
            doc = np.array([live.doc])
            held = list(compress(words, (clause.postings.tf_of(doc)[0] for clause in clauses)))
        for _, tags in derived.get(live.doc, ()):
            dates += [text for date in query.dates for text in overlapping(tags.intervals, date)]
        return deferred(partial(query_snippet, content, parser, query, held, dates))

    return snippet_of


def query_snippet(
    content: str,
    parser: QueryParser,
    query: Query,
    words: list[tuple[tuple[Lookup, ...], float]],
    marked: list[str],
) -> Snippet:
    """Around the `words`, each given as its forms and its weight, the phrases, and `marked`."""
    weights: dict[str, float] = {}
    for forms, weight in words:
        for place, form in enumerate(forms):
            if isinstance(form, str):
                weights.setdefault(form, weight / 2 if place else weight)
        if ranges := [form for form in forms if not isinstance(form, str)]:
            weights |= dict.fromkeys(_terms_starting(content, parser, ranges), weight)
    patterns = (re.compile(phrase_pattern(each).pattern, re.IGNORECASE) for each in query.phrases)
    phrases = [match[0] for pattern in patterns if (match := pattern.search(content))]
    return snippet(content, parser.terms_of, weights, phrases + marked)


def _terms_starting(content: str, parser: QueryParser, prefixes: list[TermRange]) -> Iterator[str]:
    spellings = "|".join(re.escape(prefix.low) for prefix in prefixes)
    words = re.finditer(rf"(?<![^\W_])(?:{spellings})\S{{0,200}}", content, re.IGNORECASE)
    terms = (term for word in islice(words, PREFIXED_WORDS) for term in parser.terms_of(word[0]))
    return (term for term in terms if any(prefix.holds(term) for prefix in prefixes))
