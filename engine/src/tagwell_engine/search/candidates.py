"""The best records by keyword score, for rescorers to add to and reorder."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.hits import Contribution
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell_engine.search.scoring import Scorer
from tagwell_engine.search.top_k import best_first, top_k
from tagwell_engine.store.indexes.terms.postings import Ints, Mask, distinct
from tagwell_engine.store.indexes.vectors.index import Match
from tagwell_engine.store.tables import Tables


class Candidates:
    """`docs`, `scores` and `keyword_scores` are parallel arrays, always ranked best first."""

    def __init__(
        self,
        tables: Tables,
        pipeline: Pipeline,
        query: Query,
        scorer: Scorer,
        passing: Mask,
        matches: Mask,
        depth: int,
        *,
        exact: bool,
    ) -> None:
        self.tables, self.view, self.pipeline = tables, scorer.view, pipeline
        self.query, self.scorer, self.depth = query, scorer, depth
        self.passing = passing
        """By doc, the records that pass the filters."""
        self.matches = matches
        """Those of them that match without their thread's help. A rescorer may mark more."""
        self.allowed = matches if exact else passing
        self.nearest: dict[int, Match] = {}
        """By doc, how near in meaning, for the records that were compared."""
        self.docs, self.keyword_scores = top_k(scorer, self.allowed, depth)
        self.scores = self.keyword_scores.astype(np.float64)
        self.contributions: dict[int, list[Contribution]] = {}
        """By doc, what rescorers have added to its keyword score."""
        self._best = 0.0

    @property
    def best(self) -> float:
        """The query's best keyword score with no filter given, or 1: a unit for other signals."""
        if not self._best:
            scores, unfiltered = self.keyword_scores, self.view.columns.current(self.view.now)
            if not np.array_equal(self.allowed, unfiltered):
                scores = top_k(self.scorer, unfiltered, 1)[1]
            self._best = float(scores.max(initial=0)) or 1.0
        return self._best

    def include(self, docs: Ints) -> None:
        """Add those of `docs` that the filters allow, with their keyword scores, which may be 0."""
        docs = distinct(docs[self.allowed[docs]])
        docs = docs[np.isin(docs, self.docs, assume_unique=True, invert=True)]
        scores = self.scorer.scores_of(docs)
        self.docs = np.append(self.docs, docs)
        self.keyword_scores = np.append(self.keyword_scores, scores)
        self.scores = np.append(self.scores, scores)
        self._rank()

    def add(
        self,
        signal: str,
        gains: NDArray[Any],
        tag: str | None = None,
        plugin: str | None = None,
        plugin_version: str | None = None,
    ) -> None:
        """Add `gains`, one for each of `docs`, to the scores and the explanations."""
        changed = np.flatnonzero(gains)
        for doc, gain in zip(self.docs[changed].tolist(), gains[changed].tolist(), strict=True):
            part = Contribution(signal, gain, tag, plugin, plugin_version)
            self.contributions.setdefault(doc, []).append(part)
        self.scores = self.scores + gains
        self._rank()

    def _rank(self) -> None:
        order = best_first(self.view.columns, self.docs, self.scores)
        self.docs, self.scores = self.docs[order], self.scores[order]
        self.keyword_scores = self.keyword_scores[order]
