"""Which words, phrases and dates a hit's snippet should show."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, islice

from tagwell.contracts.hits import Snippet
from tagwell.contracts.rows import Row
from tagwell_engine.pipeline.query_parser import Query, QueryParser
from tagwell_engine.search.clauses import frequencies
from tagwell_engine.search.explain import derived_tags, overlapping
from tagwell_engine.search.phrases import phrase_pattern
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.search.snippets import snippet
from tagwell_engine.store.indexes.terms.postings import Ints
from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

PREFIXED_WORDS = 50
SHORT_VALUE = 100

# Each word's forms, and its weight.
Words = list[tuple[tuple[Lookup, ...], float]]


def snippet_maker(
    tables: Tables, scorer: Scorer, parser: QueryParser, query: Query, docs: Ints
) -> Callable[[Live], Snippet]:
    """Reads what the snippets of `docs` need of the store, so that each can be cut later."""
    clauses = [clause for clause in scorer.clauses if clause.bm25]
    words = [(clause.forms, clause.weight) for clause in clauses]
    # Looked up now, so that a hit that is kept does not keep the posting lists.
    by_doc = dict(zip(docs.tolist(), frequencies(clauses, docs).T.tolist(), strict=True))
    mentioning = [clause for clause in scorer.clauses if clause.signal == "mentioned"]
    dated = docs[frequencies(mentioning, docs).any(axis=0)].tolist() if mentioning else []
    derived = derived_tags(tables, scorer.view.plugins, dated) if dated else {}

    def snippet_of(live: Live) -> Snippet:
        dates = [
            text
            for _, tags in derived.get(live.doc, ())
            for date in query.dates
            for text in overlapping(tags.intervals, date)
        ]
        return _hit_snippet(live.row, parser, query, words, by_doc[live.doc], dates)

    return snippet_of


def _hit_snippet(
    row: Row, parser: QueryParser, query: Query, words: Words, tf: Sequence[float], dates: list[str]
) -> Snippet:
    held = list(compress(words, tf))
    # The frequencies count properties too. Subtracting too few only means a slower reading.
    values = [text.partition(":")[2] for text in row.property_list() if len(text) <= SHORT_VALUE]
    in_properties = [term for value in values for term in set(parser.terms_of(value))]
    occurrences = sum(map(math.ceil, tf)) - sum(
        term == forms[0] for forms, _ in held for term in in_properties
    )
    return query_snippet(row.content, parser, query, held, dates, occurrences)


def query_snippet(
    content: str,
    parser: QueryParser,
    query: Query,
    words: Words,
    marked: list[str],
    occurrences: float = math.inf,
) -> Snippet:
    """Around the `words`, the query's phrases, and the texts in `marked`."""
    weights: dict[str, float] = {}
    for forms, weight in words:
        for place, form in enumerate(forms):
            if isinstance(form, str):
                weights.setdefault(form, weight / 2 if place else weight)
        if ranges := [form for form in forms if not isinstance(form, str)]:
            weights |= dict.fromkeys(_terms_starting(content, parser, ranges), weight)
    patterns = (re.compile(phrase_pattern(each).pattern, re.IGNORECASE) for each in query.phrases)
    phrases = [match[0] for pattern in patterns if (match := pattern.search(content))]
    return snippet(content, parser.terms_of, weights, phrases + marked, occurrences)


def _terms_starting(content: str, parser: QueryParser, prefixes: list[TermRange]) -> Iterator[str]:
    spellings = "|".join(re.escape(prefix.low) for prefix in prefixes)
    words = re.finditer(rf"(?<![^\W_])(?:{spellings})\S{{0,200}}", content, re.IGNORECASE)
    terms = (term for word in islice(words, PREFIXED_WORDS) for term in parser.terms_of(word[0]))
    return (term for term in terms if any(prefix.holds(term) for prefix in prefixes))
