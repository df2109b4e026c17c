"""Records that come before all others: those that hold a quoted phrase, or are titled as asked.

The index has no positions. It finds the records that hold a phrase's words, and the phrase
itself is looked for in their text.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tagwell.contracts.text import fold, words_of
from tagwell_engine.pipeline.query_parser import Query, QueryParser, without_accents
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.search.shortlist import best_first
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Ints, Mask
from tagwell_engine.store.indexes.terms.terms import title_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

# Records are checked best first, until enough hold the phrase or a query's budget is spent.
ENOUGH, MAX_CHECKED = 1000, 100_000
RECORDS_PER_READ = 1000
CHARACTERS_PER_READ = 4_000_000
# From Thai to Khmer, and from the CJK radicals on, scripts put no space between words.
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u2e80-\U0003ffff]"  # Slow to compile, so left until used.


class Precedence(NamedTuple):
    signal: str
    tag: str
    docs: Ints


def precedences(
    tables: Tables, scorer: Scorer, parser: QueryParser, query: Query, allowed: Mask, depth: int
) -> Iterator[Precedence]:
    """The `allowed` records that hold each phrase, and those whose title is the whole query."""
    view = scorer.view
    for phrase in query.phrases:
        docs = np.flatnonzero(_holding_its_words(view, parser, phrase) & allowed)
        if not len(docs):
            continue
        if len(docs) > ENOUGH:
            order = best_first(view.columns, docs, scorer.own_scores[docs])
            docs = docs[order[: MAX_CHECKED // len(query.phrases)]]
        holding = islice(_holding(tables, view, docs, phrase), max(ENOUGH, depth))
        yield Precedence("phrase", phrase, np.fromiter(holding, np.int64))
    # A title made of stop words, such as "To do", gives no clause.
    titled = not scorer.clauses or any(clause.signal == "title" for clause in scorer.clauses)
    if titled and scorer.ranking.title and query.words:
        docs = np.flatnonzero(view.holders(title_term(query.words)) & allowed)
        yield Precedence("exact_title", " ".join(query.words), docs)


def put_first(ranked: Sequence[Candidates], found: Sequence[list[Precedence]]) -> None:
    """Each precedence adds more than any two scores differ by, in any of the namespaces."""
    if not any(len(each.docs) for own in found for each in own):
        return
    for candidates, own in zip(ranked, found, strict=True):
        candidates.include(np.concatenate([NO_INTS, *(each.docs for each in own)]))
    lead = 2 * max(float(each.scores.max(initial=0)) for each in ranked) or 1
    for candidates, own in zip(ranked, found, strict=True):
        for signal, tag, docs in own:
            candidates.add(signal, lead * np.isin(candidates.docs, docs), tag)


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Matches the words in order, whatever spaces and punctuation lie between them."""
    words = words_of(phrase)
    first = re.escape(words[0])
    # The look-behind comes after the first word, which lets the search skip ahead to that word.
    start = first if re.match(_UNSPACED, words[0]) else rf"{first}(?<![^\W_]{first})"
    end = "" if re.match(_UNSPACED, words[-1][-1]) else r"(?![^\W_])"
    return re.compile(r"[\W_]++".join([start, *map(re.escape, words[1:])]) + end)


def _holding_its_words(view: IndexView, parser: QueryParser, phrase: str) -> Mask:
    holders = view.live
    for word in dict.fromkeys(phrase.split()):
        # "US" has a term, but "us" spells the same phrase and has none.
        if terms := parser.terms_of(word.lower()):
            holders = holders & view.holders(*dict.fromkeys(terms + parser.terms_of(word)))
    return holders


def _holding(tables: Tables, view: IndexView, docs: Ints, phrase: str) -> Iterator[int]:
    """Those of `docs` that hold the phrase, in the same order."""
    search = phrase_pattern(without_accents(phrase)).search
    costs = np.maximum(view.columns.length[docs], CHARACTERS_PER_READ // RECORDS_PER_READ)
    reads = costs.cumsum(dtype=np.int64) // CHARACTERS_PER_READ
    for part in np.split(docs, np.flatnonzero(np.diff(reads)) + 1):
        records = tables.records.by_doc(part.tolist())
        for doc in part.tolist():
            row = records[doc].row
            values = [text.partition(":")[2] for text in row.property_list()]
            if any(search(without_accents(fold(text))) for text in (row.content, *values)):
                yield doc
