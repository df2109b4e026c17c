"""The `meaning` signal: the cosine of the query's vector with each record's, fused by score."""

import math
import re

import numpy as np

from tagwell.contracts.tags import Vector
from tagwell.contracts.times import now
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.store.indexes.terms.postings import Floats
from tagwell_engine.store.indexes.vectors.index import Space, VectorIndex

# A word is left out of the embedded query if this share of records hold it, and this many.
COMMON_SHARE, COMMON_RECORDS = 0.1, 20
WORD = re.compile(r"(\w+)(?:['’]s\b)?")
# A smaller sample of cosines is filled up with those of unrelated texts, which are about ±0.1.
MIN_SAMPLE = 30
UNRELATED = (0.1, -0.1)
MIN_DEVIATION = 0.001
COSINE_PER_TENFOLD = 0.035
# A score of 0 means "no match", so a match by meaning has at least this z-score.
MIN_Z_SCORE = 0.01


def add_meaning(candidates: Candidates) -> None:
    """Add the nearest records, and to each score a share of the best for its cosine's z-score."""
    ranking, parser = candidates.scorer.ranking, candidates.pipeline.parser
    if not (parser.vector_plugins and ranking.meaning):
        return
    threshold = min_cosine(candidates)
    for plugin, vector in parser.vectors(_without_common_words(candidates), now()):
        if not (index := _index_for(candidates, plugin.name, vector)):
            continue
        query = (np.array(vector.values) / np.linalg.norm(vector.values)).astype(np.float32)
        nearest = index.nearest(query, candidates.passing, candidates.depth, candidates.docs)
        near = [doc for doc, match in nearest.items() if match.cosine >= threshold]
        candidates.matches[near] = True
        docs = np.fromiter(nearest, np.int64)
        candidates.include(docs[candidates.matches[docs]])
        candidates.nearest |= nearest
        mean, deviation = _ordinary(np.einsum("ij,j->i", index.sample, query))
        cosines = np.array([nearest.get(doc, (-1,))[0] for doc in candidates.docs.tolist()])
        least = MIN_Z_SCORE * np.isin(candidates.docs, near)
        gains = ranking.meaning * candidates.best * np.maximum((cosines - mean) / deviation, least)
        candidates.add("meaning", gains, None, plugin.name, plugin.version.version)


def min_cosine(candidates: Candidates) -> float:
    """The more records there are, the nearer one comes by chance."""
    tenfolds = math.log10(max(candidates.view.records, 1))
    return candidates.scorer.ranking.min_cosine + COSINE_PER_TENFOLD * tenfolds


def _without_common_words(candidates: Candidates) -> str:
    """A speaker's name swamps a small model, and the keyword score has weighed it already."""
    most = max(COMMON_SHARE * candidates.view.records, COMMON_RECORDS)
    common = {c.forms[0] for c in candidates.scorer.clauses if c.bm25 and c.postings.df > most}
    text, terms_of = candidates.query.text, candidates.pipeline.parser.terms_of
    if not common or common >= {term.term for term in candidates.query.terms if term.weight >= 1}:
        return text
    return WORD.sub(lambda word: word[0] if common.isdisjoint(terms_of(word[1])) else "", text)


def _index_for(candidates: Candidates, plugin: str, vector: Vector) -> VectorIndex | None:
    tables, view = candidates.tables, candidates.view
    key = view.ns, view.epoch, "vectors", plugin, vector.model, len(vector.values)
    index: VectorIndex | None = view.cache.get(key)
    if index is None:
        if not (numbers := tables.registry.numbers([plugin])):
            return None
        index = VectorIndex(Space(numbers[0], vector.model, len(vector.values)))
    # Another thread may have moved it past this snapshot. That is better than reading it all again.
    if index.stamp < view.stamp:
        index = index.refreshed(tables.session, view.namespace)
        view.cache.put(key, index, index.nbytes)
    return index


def _ordinary(cosines: Floats) -> tuple[float, float]:
    """The mean and the standard deviation."""
    filled = np.append(cosines, np.resize(UNRELATED, max(MIN_SAMPLE - len(cosines), 0)))
    return float(filled.mean()), max(float(filled.std()), MIN_DEVIATION)
