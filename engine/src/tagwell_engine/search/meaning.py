"""The `meaning` signal: the cosine of the query's vector with each record's, as a z-score."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tagwell.contracts.tags import Vector
from tagwell.contracts.times import now
from tagwell.pipeline.host import LoadedPlugin
from tagwell_engine.pipeline.query_parser import Query, QueryParser
from tagwell_engine.search.corpus import Corpus
from tagwell_engine.search.scoring import Doubles, Scorer
from tagwell_engine.store.indexes.terms.postings import Floats, Mask
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.indexes.vectors.index import Space, VectorIndex
from tagwell_engine.store.tables import Tables

# A name is left out of the embedded query if this share of records hold it, and this many.
COMMON_SHARE, COMMON_RECORDS = 0.1, 20
WORD = re.compile(r"(\w+)(?:['’]s\b)?")
# A smaller sample of cosines is filled up with those of unrelated texts, which are about ±0.1.
MIN_SAMPLE = 30
UNRELATED = (0.1, -0.1)
MIN_DEVIATION = 0.001
MAX_Z_SCORE = 8
COSINE_PER_TENFOLD = 0.035
# A record with a vector counts as if it held this share of the query's words, besides its own.
BASE_SHARE = 0.04
# A person's turn often makes sense only with its neighbours, which its vector knows nothing of.
PERSON_SHARE = 0.5


class Meaning(NamedTuple):
    """A query's vector, and what an ordinary cosine with it is."""

    plugin: LoadedPlugin
    vector: Floats
    indexes: list[VectorIndex | None]
    """For each namespace."""
    mean: float
    deviation: float

    def multipliers(self, cosines: Doubles, gain: float, is_person: Mask) -> Doubles:
        z_scores = np.clip((cosines - self.mean) / self.deviation, -MAX_Z_SCORE, MAX_Z_SCORE)
        return np.exp(z_scores * math.log1p(gain) * np.where(is_person, PERSON_SHARE, 1))


def meanings(scorers: Sequence[Scorer], parser: QueryParser, query: Query) -> Iterator[Meaning]:
    """One for each plugin that gives the query a vector."""
    corpus = scorers[0].corpus
    if not (parser.vector_plugins and corpus.ranking.meaning):
        return
    for plugin, vector in parser.vectors(_without_common_names(scorers, parser, query), now()):
        indexes = [_index_for(*snapshot, plugin.name, vector) for snapshot in corpus.snapshots]
        unit = (np.array(vector.values) / np.linalg.norm(vector.values)).astype(np.float32)
        sample = [np.einsum("ij,j->i", index.sample, unit) for index in indexes if index]
        missing = max(MIN_SAMPLE - sum(map(len, sample)), 0)
        cosines = np.concatenate([*sample, np.resize(UNRELATED, missing)])
        deviation = max(float(cosines.std()), MIN_DEVIATION)
        yield Meaning(plugin, unit, indexes, float(cosines.mean()), deviation)


def min_cosine(corpus: Corpus) -> float:
    """The more records there are, the nearer one comes by chance."""
    return corpus.ranking.min_cosine + COSINE_PER_TENFOLD * math.log10(max(corpus.records, 1))


def _without_common_names(scorers: Sequence[Scorer], parser: QueryParser, query: Query) -> str:
    """A speaker's name swamps a small model, and the keyword score has weighed it already."""
    df = Counter[object]()
    for scorer in scorers:
        df.update({clause.forms[0]: len(clause.postings.docs) for clause in scorer.words})
    most = max(COMMON_SHARE * scorers[0].corpus.records, COMMON_RECORDS)
    named = {word for word in query.text.split() if not word.islower()}
    common = {t for word in named for t in parser.terms_of(word) if df[t] > most}
    if not common or common >= {term.term for term in query.terms if term.weight >= 1}:
        return query.text
    terms_of = parser.terms_of
    return WORD.sub(
        lambda word: word[0] if common.isdisjoint(terms_of(word[1])) else "", query.text
    )


def _index_for(tables: Tables, view: IndexView, plugin: str, vector: Vector) -> VectorIndex | None:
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
