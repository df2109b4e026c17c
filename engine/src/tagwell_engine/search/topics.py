"""Matches by topic: a record that lacks a query's word, and holds words that are near it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tagwell_engine.pipeline.query_parser import QueryParser
from tagwell_engine.search.clauses import Clause, PostingList
from tagwell_engine.search.corpus import Corpus, idf
from tagwell_engine.search.words import Occurrences, Word, occurrences_of
from tagwell_engine.store.indexes.terms.postings import MAX_PLUGIN
from tagwell_engine.store.indexes.terms.terms import Lookup
from tagwell_engine.store.indexes.terms.view import IndexView

# A word that more records hold than this has matches enough without its topic.
MAX_HOLDERS = 50
# Of a longer query, only the first this many such words are looked for by topic.
MAX_WORDS = 12
# Below the share of a word itself, which is 1.
MAX_NEARNESS = 0.99

# A word, its weight before idf, and where it occurs in each namespace.
Weighted = tuple[Word, float, list[Occurrences | None]]


def topic_clauses(
    corpus: Corpus, parser: QueryParser, words: Sequence[Weighted]
) -> Iterator[tuple[int, Clause]]:
    """Each with the place of its namespace."""
    asked = {form for word, _, _ in words for form in word.forms}
    scarce = [each for each in words if _holders(each[2]) <= MAX_HOLDERS][:MAX_WORDS]
    topics = [parser.topics_of(str(word.forms[0])) for word, _, _ in scarce]
    by_view = [_find(view, topics, asked, corpus.ranking.topic) for view in corpus.views]
    for (_, weight, found), *near in zip(scarce, *by_view, strict=True):
        lists = {
            source: (word, postings)
            for source, ((word, by_topic), by_word) in enumerate(zip(near, found, strict=True))
            if by_topic and len((postings := _without(by_topic.postings, by_word)).docs)
        }
        # Counting the word's own holders too keeps the idf below the word's.
        df = _holders(found) + sum(len(postings.docs) for _, postings in lists.values())
        own_idf = corpus.word_idf(each.postings for each in found if each)
        weight *= min(idf(df, corpus.records), own_idf)
        for source, (word, postings) in lists.items():
            yield source, Clause("topic", weight, postings, word.forms, bm25=True)


def _holders(found: list[Occurrences | None]) -> int:
    return sum(len(each.postings.docs) for each in found if each)


def _find(
    view: IndexView, topics: list[Mapping[str, float]], asked: set[Lookup], scale: float
) -> list[tuple[Word, Occurrences | None]]:
    """Each topic's words that the namespace holds, nearest first, and where they occur."""
    words = []
    for nearness in topics:
        known = (
            [term for term in view.known(nearness.keys()) if term not in asked] if nearness else []
        )
        known = sorted(known, key=nearness.__getitem__, reverse=True)[:MAX_PLUGIN]
        shares = (min(scale * nearness[term], MAX_NEARNESS) for term in known)
        words.append(Word(tuple(known), tuple(shares)))
    found = occurrences_of(view, [word for word in words if word.forms])
    return [(word, found.get(word)) for word in words]


def _without(postings: PostingList, others: Occurrences | None) -> PostingList:
    if not others:
        return postings
    held = others.postings.docs
    kept = held.take(np.searchsorted(held, postings.docs), mode="clip") != postings.docs
    return PostingList(postings.docs[kept], postings.tf[kept], 0, 0)
