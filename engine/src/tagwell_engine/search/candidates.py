"""The second of search's two stages: one namespace's shortlist, with full scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagwell.contracts.hits import Contribution
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.query_parser import Query
from tagwell_engine.search.meaning import BASE_SHARE, Meaning, min_cosine
from tagwell_engine.search.scoring import Doubles, Scorer
from tagwell_engine.search.shortlist import best_first, shortlist
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Ints, Mask, distinct
from tagwell_engine.store.indexes.vectors.index import Match

# Whatever the limit, this many of the nearest by meaning get a full score.
NEAREST = 100
# Where something matches, a record this share as near as a match is still a hit, with a low score.
FAINT = 0.5


class Candidates:
    """`docs`, `scores` and `keyword_scores` are parallel arrays, always ranked best first."""

    def __init__(
        self,
        pipeline: Pipeline,
        query: Query,
        scorer: Scorer,
        meanings: Sequence[Meaning],
        passing: Mask,
        matches: Mask,
        *,
        exact: bool,
    ) -> None:
        self.tables, self.view = scorer.corpus.snapshots[scorer.source]
        self.pipeline, self.query, self.scorer = pipeline, query, scorer
        self.passing = passing
        """By doc, the records that pass the filters."""
        self.matches = matches
        """Those of them that match by word, date or meaning."""
        self.allowed = matches if exact else passing
        self.nearest: dict[int, Match] = {}
        """By doc, how near in meaning, for the records that were compared."""
        self.docs, self.scores, self.keyword_scores = NO_INTS, np.zeros(0), np.zeros(0)
        self._indexes = [
            (m, i, dict[int, Match]()) for m in meanings if (i := m.indexes[scorer.source])
        ]
        self._added: list[tuple[Contribution, Ints, Doubles]] = []

    def find(self, depth: int) -> None:
        """Take in the best `depth` records, and those that are nearest in meaning."""
        docs = shortlist(self.scorer, self.allowed, depth)
        near = self._near_in_meaning(docs, max(depth, NEAREST)) if self._indexes else NO_INTS
        docs = distinct(np.append(docs, near))
        keyword_scores, scores = self._scores(docs)
        found = keyword_scores > 0
        found[docs.searchsorted(near)] = True
        if np.count_nonzero(found) > depth:
            found &= scores >= np.partition(scores[found], -depth)[-depth]
        self._extend(docs[found], keyword_scores[found], scores[found])

    def include(self, docs: Ints) -> None:
        """Add those of `docs` that the filters allow, with their scores, which may be 0."""
        docs = distinct(docs[self.allowed[docs]])
        docs = docs[np.isin(docs, self.docs, assume_unique=True, invert=True)]
        self._extend(docs, *self._scores(docs))

    def scores_of(self, docs: Ints) -> Doubles:
        """What any live records score by words, topics and meaning, however faintly."""
        return self._scores(docs)[1]

    def add(
        self,
        signal: str,
        gains: NDArray[Any],
        tag: str | None = None,
        plugin: str | None = None,
        plugin_version: str | None = None,
    ) -> None:
        """Add `gains`, one for each of `docs`, to the scores and the explanations."""
        self._added.append((Contribution(signal, 0, tag, plugin, plugin_version), self.docs, gains))
        self.scores = self.scores + gains
        self._rank()

    def contributions(self, docs: Ints) -> dict[int, list[Contribution]]:
        """By doc, what was added to its keyword score."""
        by_meaning = self._meaning_gains(docs, *self.scorer.score(docs))
        parts: dict[int, list[Contribution]] = {doc: [] for doc in docs.tolist()}
        for part, changed, gains in by_meaning + self._added:
            for doc, gain in zip(changed.tolist(), gains.tolist(), strict=True):
                if gain and doc in parts:
                    parts[doc].append(replace(part, score=gain))
        return parts

    def _near_in_meaning(self, compared: Ints, count: int) -> Ints:
        """Marks the matches by meaning, and gives them with the fainter likenesses."""
        for meaning, index, nearest in self._indexes:
            nearest |= index.nearest(meaning.vector, self.passing, count, compared)
            self.nearest |= nearest
        docs = np.fromiter(self.nearest, np.int64)
        cosines = np.array([match.cosine for match in self.nearest.values()])
        threshold = min_cosine(self.scorer.corpus)
        self.matches[docs[cosines >= threshold]] = True
        if not self.matches.any():
            return NO_INTS
        near: Ints = docs[(cosines >= FAINT * threshold) & self.allowed[docs]]
        return near

    def _scores(self, docs: Ints) -> tuple[Doubles, Doubles]:
        """By keywords, and with meaning too."""
        keyword_scores, priors = self.scorer.score(docs)
        gains = [gains for _, _, gains in self._meaning_gains(docs, keyword_scores, priors)]
        return keyword_scores, sum(gains, keyword_scores)

    def _meaning_gains(
        self, docs: Ints, scores: Doubles, priors: Doubles
    ) -> list[tuple[Contribution, Ints, Doubles]]:
        parts, base = [], BASE_SHARE * (self.scorer.query_weight or 1) * priors
        gain, is_person = self.scorer.ranking.meaning, self.scorer.kinds.person.take(docs)
        for meaning, index, nearest in self._indexes:
            if unseen := [doc for doc in docs.tolist() if doc not in nearest]:
                nearest |= index.nearest(meaning.vector, self.passing, 0, np.array(unseen))
                self.nearest |= nearest
            cosines = np.array(
                [nearest[d].cosine if d in nearest else np.nan for d in docs.tolist()]
            )
            fused = (scores + base) * meaning.multipliers(cosines, gain, is_person)
            gains = np.where(np.isnan(cosines), 0, fused - scores)
            plugin = meaning.plugin
            parts.append(
                (Contribution("meaning", 0, None, plugin.name, plugin.version.version), docs, gains)
            )
            scores = scores + gains
        return parts

    def _extend(self, docs: Ints, keyword_scores: Doubles, scores: Doubles) -> None:
        self.docs, self.scores = np.append(self.docs, docs), np.append(self.scores, scores)
        self.keyword_scores = np.append(self.keyword_scores, keyword_scores)
        self._rank()

    def _rank(self) -> None:
        order = best_first(self.view.columns, self.docs, self.scores)
        self.docs, self.scores = self.docs[order], self.scores[order]
        self.keyword_scores = self.keyword_scores[order]


def merged(ranked: Sequence[Candidates], count: int) -> list[tuple[int, int]]:
    """The best of several namespaces, each as its namespace's place and its own place there.

    Of equal scores, the one in the earlier namespace comes first.
    """
    scores = [each.scores[:count].tolist() for each in ranked]
    places = [(source, at) for source, own in enumerate(scores) for at in range(len(own))]
    return sorted(places, key=lambda place: -scores[place[0]][place[1]])[:count]
