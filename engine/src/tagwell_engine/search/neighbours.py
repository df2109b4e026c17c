"""What a record gains from its neighbours and from the rest of its thread."""

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, Mask
from tagwell_engine.store.indexes.terms.terms import feature_term
from tagwell_engine.store.indexes.terms.view import IndexView

QUESTION = feature_term("question")


def follows_a_question(view: IndexView, docs: Ints, places: Ints) -> Mask:
    """`places` are the places of `docs` in their threads."""
    return np.logical_and(places, view.counts(QUESTION).take(view.threads.previous(docs)))


class ThreadBatch:
    """Whole threads laid end to end, so that a record's neighbours are a slice away."""

    def __init__(self, view: IndexView, ranking: Ranking, threads: Ints) -> None:
        self.docs, self.places = view.threads.members(threads)
        self._sizes = view.threads.sizes[threads]
        # Slices of receivers and of their sources, and the share that passes: 0 across threads.
        self._flows: list[tuple[slice, slice, Floats]] = []
        before, after = ranking.before or (0.0,), ranking.after
        for distance in range(1, max(len(before), len(after)) + 1):
            later, earlier = slice(distance, None), slice(None, -distance)
            same_thread = (self.places[later] >= distance).astype(np.float32)
            if distance <= len(before):
                shares = same_thread * before[distance - 1]
                if distance == 1 and ranking.question:
                    replies = follows_a_question(view, self.docs, self.places)[later]
                    shares += replies * np.float32(ranking.question)
                self._flows.append((later, earlier, shares))
            if distance <= len(after):
                self._flows.append((earlier, later, same_thread * after[distance - 1]))
        if len(view.columns.ending):
            # A record that is no longer true brings no neighbour into the results.
            past = view.columns.past_at.take(self.docs) <= view.now
            for _, sources, shares in self._flows:
                shares[past[sources]] = 0

    def with_neighbours(self, tf: Floats) -> Floats:
        """Each record's frequencies, plus its shares of its neighbours'."""
        blended = tf.copy()
        for receivers, sources, shares in self._flows:
            blended[:, receivers] += tf[:, sources] * shares
        return blended

    def main_source(self, tf: Floats, column: int) -> int:
        """The neighbour that gives most of one clause to the record in `column`."""
        given = [
            (shares[index] * tf[sources][index], int(self.docs[sources][index]))
            for receivers, sources, shares in self._flows
            if 0 <= (index := column - (receivers.start or 0)) < len(shares)
        ]
        return max(given)[1]

    def best_of_neighbours(self, scores: Floats) -> Floats:
        """For each record, the best score among those that it gives a share to."""
        best = np.zeros(len(scores), np.float32)
        for receivers, sources, shares in self._flows:
            np.maximum(best[sources], scores[receivers] * (shares > 0), out=best[sources])
        return best

    def best_of_thread(self, scores: Floats) -> Floats:
        return np.maximum.reduceat(scores, self._sizes.cumsum() - self._sizes).repeat(self._sizes)
